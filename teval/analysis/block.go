package analysis

import (
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/schedule"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval"
)

var blockTable = definition{
	name: "block", measures: "disk requests",
	instance: "a request's last issue to its final completion",
	needs:    "block_rq_issue and _complete", events: []string{"'block:*'"}, incident: true,
	supported: has("block_rq_issue", "block_rq_complete"),
	build: func(b *build) (*set, error) {
		types := b.types("block_rq_insert", "block_rq_issue", "block_rq_requeue", "block_rq_complete", "block_rq_merge", "block_bio_frontmerge")
		d := &disks{
			inFlight: newTracker[request](b, teval.FIFO, false), queued: teval.NewPairer[request, model.Thread](teval.FIFO),
			dev: schedule.FieldOf(types, "dev"), sector: schedule.FieldOf(types, "sector"),
			sectors: schedule.FieldOf(types, "nr_sector"), rwbs: schedule.FieldOf(types, "rwbs"), bytes: schedule.FieldOf(types, "bytes"),
		}
		schedule.Scan(b.ctx, b.trace, types, d.follow, func(gap model.Gap) {
			d.inFlight.lose(gap)
			d.queued.Drop(nil)
		})
		issued := func(of func(*issue) Cell) func(*instance) Cell {
			return func(in *instance) Cell {
				if in.tag < 0 {
					return Cell{}
				}
				return of(&d.issues[in.tag])
			}
		}
		s := d.inFlight.finish(&set{
			by: []string{"dev", "op"}, starts: b.types("block_rq_issue"), stops: b.types("block_rq_complete"),
			aside:   "the request was with the device all this time; the parts are what its submitter did meanwhile",
			details: []string{"queue", "bytes", "start.sector", "start.rwbs", "stop.error"},
			keys: []key{
				b.eventKey("dev", Text, func(e model.Event) Cell {
					dev, ok := d.dev.Int(e)
					return Cell{Text: fmt.Sprintf("%d,%d", dev>>minorBits, dev&(1<<minorBits-1)), Valid: ok}
				}),
				b.eventKey("op", Text, func(e model.Event) Cell { return TextCell(operation(d.rwbs.Text(e))) }),
			},
			measures: []measure{
				{name: "queue", unit: Duration, of: issued(func(i *issue) Cell { return i.queue })},
				{name: "bytes", unit: Bytes, of: issued(func(i *issue) Cell { return NumberCell(i.bytes) })},
			},
		})
		s.pairing.Cancelled -= d.partial
		if d.again > 0 {
			s.notes = []string{units.Plural(d.again, "empty completion") + " ended a flush sequence and not a request"}
		}
		return s, nil
	},
}

const (
	minorBits  = 20
	sectorSize = 512
)

// A request is all that the events give to tell one from another: they carry no id.
type request struct {
	dev, sector int64
	op          string
}

// An issue is one handing of a request to its device. An instance's tag is its index.
type issue struct {
	queuedAt  int64
	queue     Cell // empty if the request bypassed the queue
	bytes     int64
	remaining int64 // sectors
}

type disks struct {
	inFlight                          *tracker[request]
	queued                            *teval.Pairer[request, model.Thread]
	issues                            []issue
	partial, again                    int
	dev, sector, sectors, rwbs, bytes schedule.Field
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
	r := request{op: operation(d.rwbs.Text(e))}
	r.dev, _ = d.dev.Int(e)
	sectors, _ := d.sectors.Int(e)
	// A flush is issued at sector 0, and completes at -1.
	if r.sector, _ = d.sector.Int(e); r.op == "flush" || sectors == 0 && (r.sector == -1 || r.sector == 1<<32-1) {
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
		behind := request{r.dev, r.sector + sectors, r.op}
		if since, submitter, waiting := d.queued.Peek(behind); waiting {
			d.queued.Cancel(behind)
			d.queued.Start(r, since, submitter)
		}
	case "block_rq_issue":
		d.issue(r, e, sectors)
	case "block_rq_requeue":
		if _, open, issued := d.inFlight.Peek(r); issued {
			d.inFlight.Cancel(r)
			d.queued.Start(r, d.issues[open.tag].queuedAt, open.thread)
		}
	case "block_rq_complete":
		d.complete(r, e, sectors)
	}
}

func (d *disks) issue(r request, e model.Event, sectors int64) {
	i := issue{queuedAt: e.Time(), bytes: sectors * sectorSize, remaining: sectors}
	if bytes, known := d.bytes.Int(e); known {
		i.bytes = bytes
	}
	// Whoever is current at the issue may only be running the queue.
	submitter := e.Thread()
	if wait, waited := d.queued.Stop(r, e.Time()); waited {
		i.queuedAt, i.queue, submitter = wait.Start, NumberCell(wait.Duration()), wait.Value
	}
	d.inFlight.start(r, e, submitter, int32(len(d.issues)))
	d.issues = append(d.issues, i)
}

func (d *disks) complete(r request, e model.Event, sectors int64) {
	start, open, issued := d.inFlight.Peek(r)
	switch {
	case sectors == 0 && r.op == "write" && (!issued || d.issues[open.tag].remaining > 0):
		d.again++
	case issued && sectors > 0 && sectors < d.issues[open.tag].remaining:
		d.issues[open.tag].remaining -= sectors
		d.inFlight.Cancel(r)
		d.inFlight.Start(request{r.dev, r.sector + sectors, r.op}, start, open)
		d.partial++
	default:
		d.inFlight.stop(r, e, model.NoThread)
	}
}
