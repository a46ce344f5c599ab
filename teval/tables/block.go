package tables

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval"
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
	plan:      planBlock,
}

func planBlock(r *builder) (plan, error) {
	types := r.types("block_rq_insert", "block_rq_issue", "block_rq_requeue", "block_rq_complete", "block_rq_merge", "block_bio_frontmerge")
	d := &disks{
		Source:   r.Source,
		inFlight: newTracker[diskRequest](r.Source, teval.FIFO, anyCPU),
		queued:   teval.NewPairer[diskRequest, model.Thread](teval.FIFO),
		dev:      scan.FieldOf(types, "dev"),
		sector:   scan.FieldOf(types, "sector"),
		sectors:  scan.FieldOf(types, "nr_sector"),
		rwbs:     scan.FieldOf(types, "rwbs"),
		bytes:    scan.FieldOf(types, "bytes"),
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
	set.Pairing.Cancelled -= d.partial
	if d.again > 0 {
		set.Notes = []string{units.Plural(d.again, "empty completion") + " ended a flush sequence and not a request"}
	}
	return set, nil
}

// sectorsKey is the size at the issue. The completion has a field of that name too, which is of its last part alone.
func (d *disks) sectorsKey() query.Key {
	return d.eventKey("nr_sector", sheet.Unsigned, func(e model.Event) sheet.Cell { return sheet.Maybe(d.sectors.Int(e)) })
}

func (d *disks) keys() []query.Key {
	device := d.eventKey("dev", sheet.Text, func(e model.Event) sheet.Cell {
		dev, known := d.dev.Int(e)
		if !known {
			return sheet.Cell{}
		}
		return sheet.TextCell(fmt.Sprintf("%d,%d", dev>>minorBits, dev&(1<<minorBits-1)))
	})
	op := d.eventKey("op", sheet.Text, func(e model.Event) sheet.Cell { return sheet.TextCell(operation(d.rwbs.Text(e))) })
	return []query.Key{device, op}
}

func (d *disks) ofIssue(cell func(*issue) sheet.Cell) func(*query.Instance) sheet.Cell {
	return func(in *query.Instance) sheet.Cell {
		if in.Item == noItem {
			return sheet.Cell{}
		}
		return cell(&d.issues[in.Item])
	}
}

const (
	minorBits  = 20
	sectorSize = 512
)

// A diskRequest is all that the events give to tell one from another: they carry no id.
type diskRequest struct {
	dev, sector int64
	op          string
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
	inFlight                          *tracker[diskRequest]
	queued                            *teval.Pairer[diskRequest, model.Thread]
	issues                            []issue
	partial, again                    int
	dev, sector, sectors, rwbs, bytes scan.Field
}

// operation reads rwbs, in which an F before the operation's letter asks for a flush first.
func operation(rwbs string) string {
	if len(rwbs) > 1 && rwbs[0] == 'F' && strings.ContainsRune("WRDFN", rune(rwbs[1])) {
		rwbs = rwbs[1:]
	}
	if i := slices.Index([]string{"R", "W", "D", "F"}, rwbs[:min(len(rwbs), 1)]); i >= 0 {
		return [...]string{"read", "write", "discard", "flush"}[i]
	}
	return "other"
}

func (d *disks) follow(e model.Event) {
	r := diskRequest{op: operation(d.rwbs.Text(e))}
	r.dev, _ = d.dev.Int(e)
	sectors, _ := d.sectors.Int(e)
	// A flush and a passthrough command are issued at sector 0, and complete at -1, the latter with the length of its data.
	r.sector, _ = d.sector.Int(e)
	if r.op == "flush" || r.sector == -1 || r.sector == 1<<32-1 && (sectors == 0 || r.op == "other") {
		r.sector = 0
	}
	switch e.Type().Name() {
	case "block_rq_insert":
		// A requeued request is inserted again, but has been waiting since the first time.
		if _, _, waiting := d.queued.Peek(r); !waiting || sectors == 0 {
			d.queued.Start(r, e.Time(), e.Thread())
		}
	case "block_rq_merge":
		d.queued.Cancel(r)
	case "block_bio_frontmerge":
		behind := diskRequest{r.dev, r.sector + sectors, r.op}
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

func (d *disks) issue(r diskRequest, e model.Event, sectors int64) {
	i := issue{queuedAt: e.Time(), bytes: sectors * sectorSize, remaining: sectors}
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

func (d *disks) complete(r diskRequest, e model.Event, sectors int64) {
	start, open, issued := d.inFlight.Peek(r)
	switch {
	case sectors == 0 && r.op == "write" && (!issued || d.issues[open.item].remaining > 0):
		d.again++
	case issued && sectors > 0 && sectors < d.issues[open.item].remaining:
		d.issues[open.item].remaining -= sectors
		d.inFlight.Cancel(r)
		d.inFlight.Start(diskRequest{r.dev, r.sector + sectors, r.op}, start, open)
		d.partial++
	default:
		d.inFlight.stop(r, e, model.NoThread)
	}
}
