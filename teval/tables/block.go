package tables

import (
	"context"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var blockTable = definition{
	name: "block", measures: "disk requests",
	instance: "a request's last issue to its final completion",
	lacks:    "block_rq_issue and _complete", events: []string{"'block:*'"},
	awaits:    []string{"block_rq_issue", "block_rq_complete"},
	supported: has("block_rq_issue", "block_rq_complete"),
	judging: Judging{
		Nature: Transfer, Of: "disk requests", Says: "had a {op} on disk {dev} that took {}",
		Alike: []string{"dev", "op"}, Among: AllThreads,
	},
	plan: planBlock,
}

func planBlock(r *builder) (plan, error) {
	types := r.types("block_rq_insert", "block_rq_issue", "block_rq_requeue", "block_rq_complete", "block_rq_merge", "block_bio_frontmerge")
	d := &disks{
		Source:   r.Source,
		events:   kernel.NewDiskEvents(types),
		inFlight: newTracker[kernel.DiskRequest](r.Source, teval.FIFO, anyCPU),
		queued:   teval.NewPairer[kernel.DiskRequest, model.Thread](teval.FIFO),
		bytes:    scan.FieldOf(types, "bytes"),
		partRows: map[int32][]int32{},
	}
	return plan{[]scan.Need{scan.Consumer{Types: types, Step: d.follow, Gap: d.lose}}, d.finish}, nil
}

func (d *disks) lose(gap model.Gap) {
	d.inFlight.lose(gap)
	d.queued.Drop(nil)
}

func (d *disks) finish(context.Context) (*query.Set, error) {
	set := d.inFlight.fill(&query.Set{
		Keying: query.Keying{
			By:      []string{"dev", "op"},
			Keys:    append(d.keys(), d.sectorsKey()),
			Details: []string{"queue", "bytes", "start.sector", "start.rwbs", "stop.error"},
		},
		Ends:      query.Ends{Starts: d.types("block_rq_issue"), Stops: d.types("block_rq_complete")},
		Ownership: query.Ownership{Aside: "the request was with the device all this time; the parts are what its submitter did meanwhile"},
		Figures: query.Figures{Measures: []query.Measure{
			{Name: "queue", Unit: sheet.Duration, Of: d.ofIssue(func(i *issue) sheet.Cell { return i.queue })},
			{Name: "bytes", Unit: sheet.Bytes, Of: d.ofIssue(func(i *issue) sheet.Cell { return sheet.NumberCell(i.bytes) })},
		}},
	})
	if d.Schedule.System.HasDisks() {
		set.By = []string{"dev", "disk", "op"}
	}
	set.Steps = func(in *query.Instance) []int32 { return d.partRows[in.Item] }
	set.Pairing.Cancelled -= d.partial
	if d.again > 0 {
		set.Notes = []string{units.Plural(d.again, "empty completion") + " ended a flush sequence and not a request"}
	}
	return set, nil
}

// sectorsKey is the size at the issue. The completion has a field of that name too, which is of its last part alone.
func (d *disks) sectorsKey() query.Key {
	return d.eventKey("nr_sector", sheet.Unsigned, func(e model.Event) sheet.Cell { return sheet.Maybe(d.events.Sectors.Int(e)) })
}

func (d *disks) keys() []query.Key {
	device := d.eventKey("dev", sheet.Text, func(e model.Event) sheet.Cell {
		dev, known := d.events.Device.Int(e)
		if !known {
			return sheet.Cell{}
		}
		return sheet.TextCell(kernel.DeviceName(dev))
	})
	op := d.eventKey("op", sheet.Text, func(e model.Event) sheet.Cell {
		r, _ := d.events.Request(e)
		return sheet.TextCell(r.Operation)
	})
	name := query.TextKey("disk", func(in *query.Instance) string { return d.Schedule.System.Disk(device.Cell(in).Text) })
	name.Unlisted = !d.Schedule.System.HasDisks()
	return []query.Key{device, name, op}
}

func (d *disks) ofIssue(cell func(*issue) sheet.Cell) func(*query.Instance) sheet.Cell {
	return func(in *query.Instance) sheet.Cell {
		if in.Item == noItem {
			return sheet.Cell{}
		}
		return cell(&d.issues[in.Item])
	}
}

// An issue is one handing of a request to its device. An instance's Item is its index.
type issue struct {
	queuedAt  int64
	queue     sheet.Cell // empty if the request bypassed the queue
	bytes     int64
	remaining int64 // sectors
}

type disks struct {
	*Source
	events         kernel.DiskEvents
	inFlight       *tracker[kernel.DiskRequest]
	queued         *teval.Pairer[kernel.DiskRequest, model.Thread]
	issues         []issue
	partial, again int
	bytes          scan.Field
	// partRows has, by issue, the completions of its parts but the last.
	partRows map[int32][]int32
}

func (d *disks) follow(e model.Event) {
	r, sectors := d.events.Request(e)
	switch e.Type().Name() {
	case "block_rq_insert":
		// A requeued request is inserted again, but has been waiting since the first time.
		if _, _, waiting := d.queued.Peek(r); !waiting || sectors == 0 {
			d.queued.Start(r, e.Time(), e.Thread())
		}
	case "block_rq_merge":
		d.queued.Cancel(r)
	case "block_bio_frontmerge":
		behind := r.From(r.Sector + sectors)
		if since, submitter, waiting := d.queued.Peek(behind); waiting {
			d.queued.Cancel(behind)
			d.queued.Start(r, since, submitter)
		}
	case "block_rq_issue":
		d.issue(r, e, sectors)
	case "block_rq_requeue":
		if _, open, issued := d.inFlight.Peek(r); issued {
			d.inFlight.Cancel(r)
			d.queued.Start(r, d.issues[open.item].queuedAt, open.thread)
		}
	case "block_rq_complete":
		d.complete(r, e, sectors)
	}
}

func (d *disks) issue(r kernel.DiskRequest, e model.Event, sectors int64) {
	i := issue{queuedAt: e.Time(), bytes: sectors * kernel.SectorSize, remaining: sectors}
	if bytes, known := d.bytes.Int(e); known {
		i.bytes = bytes
	}
	// Whoever is current at the issue may only be running the queue.
	submitter := e.Thread()
	if wait, waited := d.queued.Stop(r, e.Time()); waited {
		i.queuedAt, i.queue, submitter = wait.Start, sheet.NumberCell(wait.Duration()), wait.Value
	}
	d.inFlight.start(r, e, submitter, int32(len(d.issues)))
	d.issues = append(d.issues, i)
}

func (d *disks) complete(r kernel.DiskRequest, e model.Event, sectors int64) {
	start, open, issued := d.inFlight.Peek(r)
	switch {
	case sectors == 0 && r.Operation == kernel.DiskWrite && (!issued || d.issues[open.item].remaining > 0):
		d.again++
	case issued && sectors > 0 && sectors < d.issues[open.item].remaining:
		d.issues[open.item].remaining -= sectors
		d.inFlight.Cancel(r)
		d.inFlight.Start(r.From(r.Sector+sectors), start, open)
		d.partRows[open.item] = append(d.partRows[open.item], int32(e.Row()))
		d.partial++
	case issued:
		d.inFlight.stop(r, e, model.NoThread)
	default:
		d.inFlight.stop(d.appendOf(r, sectors), e, model.NoThread)
	}
}

// appendOf returns the zone append in flight that a completion ends, or else the completion's own request.
func (d *disks) appendOf(completed kernel.DiskRequest, sectors int64) kernel.DiskRequest {
	for r := range completed.ZoneStarts() {
		if _, open, issued := d.inFlight.Peek(r); issued && sectors > 0 && d.issues[open.item].remaining > 0 {
			return r
		}
	}
	return completed
}
