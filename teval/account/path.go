package account

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// maxPathDepth is the most wakers that a path follows from one sleep.
const maxPathDepth = 1000

// defaultPriority is nice 0, which a path's sentence leaves out.
const defaultPriority = 120

// A Path is an instance with each sleep replaced by what its waker did meanwhile.
type Path struct {
	Subject query.Subject
	// Pieces tile the instance, in time order. A sleep that remains was ended by an interrupt, which is its cause.
	Pieces []Piece
	// Threads lists those on the path, each after the one that waited for it, with their time on it.
	Threads  []PathThread
	Sentence string
	Notes    []string
}

// A PathThread is one thread's share of a Path.
type PathThread struct {
	Thread   model.Thread
	Name     string
	Duration int64
	// keptWaiting is the thread that this one kept waiting longest at a stretch; NoThread for the subject.
	keptWaiting model.Thread
	longestWait int64
}

// Path follows an instance's sleeps through their wakers.
func (d *Diagnoser) Path(ctx context.Context, in query.Subject) (*Path, error) {
	if err := d.prepareCauses(ctx); err != nil {
		return nil, err
	}
	w := pathWalk{Diagnoser: d, ctx: ctx, path: &Path{Subject: in}, index: map[model.Thread]int{}}
	_, isLatency := d.expiryOf(in)
	if in.OfCPU || isLatency || d.tracerPieces(in) != nil {
		for p := range d.pieces(in) {
			w.add(p)
		}
	} else {
		w.meet(in.Thread, in.Stop).Name = d.ownerName(in)
		w.follow(in.Thread, in.Start, in.Stop, math.MaxInt, 0)
	}
	if cause, found := d.Schedule.OriginBetween(in.StartRow, in.StopRow); found {
		if cause, found = d.Schedule.ThreadBehind(cause); found {
			w.meet(cause.Thread, in.Start)
		}
	}
	if w.cut > 0 {
		w.path.Notes = []string{fmt.Sprintf("a chain of wakers is deeper than %d; its last sleep is not followed", maxPathDepth)}
	}
	w.path.Sentence, w.path.Notes = w.sentence(), slices.Concat(w.path.Notes, asides(in), d.askedNote(in), d.Schedule.DoubtedWakers())
	return w.path, ctx.Err()
}

type pathWalk struct {
	*Diagnoser
	ctx   context.Context
	path  *Path
	index map[model.Thread]int // into path.Threads
	cut   int
}

func (w *pathWalk) meet(thread model.Thread, ts int64) *PathThread {
	i, known := w.index[thread]
	if !known {
		i, w.index[thread] = len(w.path.Threads), len(w.path.Threads)
		w.path.Threads = append(w.path.Threads, PathThread{Thread: thread, Name: w.Trace.Name(thread, w.Trace.Search(ts))})
	}
	return &w.path.Threads[i]
}

// follow takes only wakeups from before the one that led here, so it cannot go round in a circle.
func (w *pathWalk) follow(thread model.Thread, from, to int64, beforeRow, depth int) {
	for p := range w.threadPieces(thread, from, to, horizon(w.path.Subject)) {
		if w.ctx.Err() != nil {
			return
		}
		// Before a thread first appears it is asleep or not yet forked, and waits for its first waker either way.
		waker, woken := w.Schedule.WakerAt(p.StopRow)
		woken = woken && (p.State.Asleep() || p.Cause == notYetSeen)
		if woken {
			p = w.followRequest(p, waker, beforeRow, depth)
		}
		switch {
		case !woken || !w.Schedule.IsTask(waker.Thread) || waker.Thread == thread || waker.Row >= beforeRow:
			w.add(p)
		case depth == maxPathDepth:
			w.cut++
			w.add(p)
		default:
			w.waitFor(waker.Thread, p, waker.Row, depth)
		}
	}
}

// waitFor replaces a sleep by what another thread did meanwhile, up to the event with which it let the sleeper go on.
func (w *pathWalk) waitFor(other model.Thread, sleep Piece, row, depth int) {
	if next := w.meet(other, sleep.Stop); sleep.Duration() > next.longestWait && other != w.path.Subject.Thread {
		next.keptWaiting, next.longestWait = sleep.Thread, sleep.Duration()
	}
	w.follow(other, sleep.Start, sleep.Stop, row, depth+1)
}

func (w *pathWalk) add(p Piece) {
	w.meet(p.Thread, p.Stop).Duration += p.Duration()
	if cause, found := w.behind(p); found {
		p.Behind = cause
	}
	if n := len(w.path.Pieces); n > 0 {
		if last := &w.path.Pieces[n-1]; last.Thread == p.Thread && last.State == p.State && last.Cause == p.Cause && last.By == p.By && last.Behind == p.Behind {
			last.Stop, last.StopRow = p.Stop, p.StopRow
			return
		}
	}
	w.path.Pieces = append(w.path.Pieces, p)
}

// culprit returns the thread with most time on the path.
func (p *Path) culprit() PathThread {
	return slices.MaxFunc(p.Threads, func(x, y PathThread) int { return cmp.Compare(x.Duration, y.Duration) })
}

func (w *pathWalk) sentence() string {
	in := w.path.Subject
	if len(w.path.Pieces) == 0 {
		return "there is nothing to follow: it took no time"
	}
	culprit := w.path.culprit()
	chain := ""
	for link, steps := culprit, 0; link.keptWaiting != model.NoThread && steps < len(w.path.Threads); steps++ {
		chain = " > " + link.Name + chain
		link = w.path.Threads[w.index[link.keptWaiting]]
	}
	text := fmt.Sprintf("%s took %s", cmp.Or(in.Name, w.ownerName(in)), w.Clock.Duration(in.Stop-in.Start))
	if chain != "" {
		text += ", waiting along " + w.ownerName(in) + chain
	}
	return text + ": " + w.blame(w.path)
}

// blame says what the thread with most time on a path mostly did there.
func (d *Diagnoser) blame(path *Path) string {
	culprit := path.culprit()
	type doing struct{ state, cause string }
	totals := map[doing]int64{}
	var top Piece
	var most int64
	for _, p := range path.Pieces {
		if p.Thread == culprit.Thread {
			what := doing{p.State.String(), p.Cause}
			totals[what] += p.Duration()
			if totals[what] > most {
				top, most = p, totals[what]
			}
		}
	}
	if top.State == kernel.Running {
		// Its stay on the CPU is what the others waited for, interrupts and all.
		for what, total := range totals {
			if what.state == kernel.Interrupted.String() {
				most += total
			}
		}
	}
	verb := "cannot be followed (" + top.Cause + ")"
	switch {
	case top.Detail == InStall:
		verb = "was in " + top.Cause
	case top.State == kernel.Running:
		verb = "ran"
	case top.State == kernel.Idle:
		verb = "had the CPU"
	case top.State == kernel.Interrupted:
		verb = "was interrupted by " + top.Cause
	case top.State.WaitsForCPU():
		verb = "waited for " + cpuName(top.CPU) + " (" + top.Cause + ")"
	case top.Cause == notYetWoken:
		verb = "slept"
	case top.State.Asleep():
		verb = "waited for " + top.Cause
	}
	name := cmp.Or(culprit.Name, "it")
	if priority, known := d.Schedule.Priority(culprit.Thread, top.Start); known && priority != defaultPriority && d.Schedule.IsTask(culprit.Thread) {
		name += " (" + kernel.Policy(priority) + ")"
	}
	return fmt.Sprintf("%s %s for %s of the time", name, verb, shareText(most, path.Subject.Stop-path.Subject.Start))
}
