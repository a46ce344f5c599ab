package account

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// A Path is an account as people read it. Neighbouring stretches that read the same are one.
type Path struct {
	Account
	// Threads lists those on the path, each after the one that waited for it, with their time on it.
	Threads  []PathThread
	Sentence string
	Notes    []string

	walker *Walker
	places map[model.Thread]int // in Threads
}

// A PathThread is one thread's share of a Path. Its name is the one that it had in its longest stretch there.
type PathThread struct {
	Thread   model.Thread
	Name     string
	Duration int64

	longest Stretch
}

// Path follows an instance's sleeps through their wakers.
func (w *Walker) Path(ctx context.Context, in query.Subject) (*Path, error) {
	if err := w.PrepareAccounts(ctx); err != nil {
		return nil, err
	}
	a := w.Walk(ctx, in)
	p := &Path{Account: Account{Subject: in, Waits: a.Waits}, walker: w, places: map[model.Thread]int{}}
	if !in.OfCPU {
		p.meet(in.Thread, in.Stop)
	}
	for _, wait := range a.Waits {
		p.meet(wait.For, wait.Sleep.Stop)
	}
	for _, s := range a.Stretches {
		p.add(s)
	}
	for i := range p.Threads {
		if t := &p.Threads[i]; t.Duration > 0 {
			t.Name = w.NameAt(t.Thread, t.longest.Stop)
		}
	}
	if origin, found := w.Schedule.OriginBetween(in.StartRow, in.StopRow); found {
		if origin, found = w.Schedule.ThreadBehind(origin); found {
			p.meet(origin.Thread, in.Start)
		}
	}
	p.Sentence = p.sentence()
	p.Notes = slices.Concat(p.awaitedNote(), p.waitNotes(), asides(in), w.askedNote(in), w.Schedule.DoubtedWakers())
	return p, ctx.Err()
}

func (p *Path) meet(thread model.Thread, ts int64) *PathThread {
	i, known := p.places[thread]
	if !known {
		i, p.places[thread] = len(p.Threads), len(p.Threads)
		p.Threads = append(p.Threads, PathThread{Thread: thread, Name: p.walker.NameAt(thread, ts)})
	}
	return &p.Threads[i]
}

func (p *Path) add(s Stretch) {
	t := p.meet(s.Thread, s.Stop)
	t.Duration += s.Duration()
	if s.Duration() > t.longest.Duration() {
		t.longest = s
	}
	if origin, found := p.walker.Behind(s); found {
		s.Behind = origin
	}
	if n := len(p.Stretches); n > 0 {
		last := &p.Stretches[n-1]
		if last.Thread == s.Thread && last.State == s.State && last.Cause == s.Cause && last.By == s.By && last.Behind == s.Behind {
			last.Stop, last.StopRow = s.Stop, s.StopRow
			return
		}
	}
	p.Stretches = append(p.Stretches, s)
}

// LongestSleep returns, whole, the sleep of an account's own thread that takes most of its time.
func (w *Walker) LongestSleep(a *Account) (sleep kernel.Stretch, found bool) {
	var longest Stretch
	consider := func(s Stretch) {
		if s.Wait == NoWait && s.State.Asleep() && s.Duration() > longest.Duration() {
			longest = s
		}
	}
	for _, s := range a.Stretches {
		consider(s)
	}
	for _, wait := range a.Waits {
		consider(wait.Sleep)
	}
	if longest.Duration() == 0 {
		return sleep, false
	}
	return w.Whole(longest), true
}

// awaitedNote names a thread that no wakeup leads to, and puts it on the path.
func (p *Path) awaitedNote() []string {
	sleep, found := p.walker.LongestSleep(&p.Account)
	if !found || p.Subject.OfCPU {
		return nil
	}
	thread, evidence := p.walker.Awaited(sleep)
	if evidence == NoEvidence {
		return nil
	}
	why := [...]string{
		WasBoosted:      "was lent its priority",
		Exited:          "usually wakes it, and exited",
		UsuallyWakes:    "usually wakes it, and was held up",
		StoppedTogether: "went to sleep for good at the same time",
		MadeSameCall:    "made the call that it kept trying",
		WasAsked:        "usually answers it, and was asked just before",
		RanLast:         "alone ran during the last of its naps",
	}
	return []string{fmt.Sprintf("it was likely waiting for %s, which %s", p.meet(thread, sleep.Stop).Name, why[evidence])}
}

func (p *Path) sentence() string {
	in, w := p.Subject, p.walker
	if len(p.Stretches) == 0 {
		return "there is nothing to follow: it took no time"
	}
	culprit := slices.MaxFunc(p.Threads, func(x, y PathThread) int { return cmp.Compare(x.Duration, y.Duration) })
	text := fmt.Sprintf("%s took %s", cmp.Or(in.Name, w.ownerName(in)), w.Clock.Duration(in.Stop-in.Start))
	if chain := p.Chain(culprit.longest); len(chain) > 0 && culprit.Thread != in.Thread {
		text += ", waiting along " + w.ownerName(in) + " > " + p.chainText(chain)
	}
	return text + ": " + p.blame(culprit)
}

// chainText names the threads of a chain. Of a long one it counts those in the middle.
func (p *Path) chainText(chain []Wait) string {
	const atEachEnd = 4
	var names []string
	for i, wait := range chain {
		switch middle := len(chain) - 2*atEachEnd; {
		case middle < 2 || i < atEachEnd || i >= atEachEnd+middle:
			names = append(names, p.walker.NameAt(wait.For, wait.Sleep.Stop))
		case i == atEachEnd:
			names = append(names, fmt.Sprintf("(%d more)", middle))
		}
	}
	return strings.Join(names, " > ")
}

// blame says what the thread with most time on a path mostly did there.
func (p *Path) blame(culprit PathThread) string {
	type doing struct{ state, cause string }
	totals := map[doing]int64{}
	var top Stretch
	var most, interrupted int64
	for _, s := range p.Stretches {
		if s.Thread != culprit.Thread {
			continue
		}
		what := doing{s.State.String(), s.Cause}
		if s.Kind.isForPacket() {
			what.cause = ""
		}
		totals[what] += s.Duration()
		if totals[what] > most {
			top, most = s, totals[what]
		}
		if s.State == kernel.Interrupted {
			interrupted += s.Duration()
		}
	}
	if top.State == kernel.Running {
		// Its time on the CPU is what the others waited for, interrupts and all.
		most += interrupted
	}
	name := cmp.Or(p.walker.Title(culprit.Thread, culprit.Name, top.Start), "it")
	verb := verbOf(top)
	if function := p.walker.blockedIn(top); function != "" {
		verb += " in " + function
	}
	return fmt.Sprintf("%s %s for %s of the time", name, verb, ShareText(most, p.Subject.Stop-p.Subject.Start))
}

func verbOf(s Stretch) string {
	switch {
	case s.Kind == InStall, s.Kind == InFaults:
		return "was in " + s.Cause
	case s.Kind == Spinning:
		return "spun"
	case s.Kind == Throttled:
		return "was throttled"
	case s.Kind == Stopped:
		return "was stopped"
	case s.Kind == ForTCPTimer:
		return "waited for a TCP timer"
	case s.Kind == ForQueuedPacket:
		return "waited for a packet in a network queue"
	case s.Kind == ForDisk:
		return "waited for disk " + s.Disk
	case s.Kind == Paused:
		return "was paused by the kernel"
	case s.Kind == Polling:
		return "polled"
	case s.Kind == ClockSet:
		return "overslept, as " + s.Cause + " set the clock,"
	case s.Kind == BeforeIssue:
		return "waited for its request to be issued"
	case s.State == kernel.Running:
		return "ran"
	case s.State == kernel.Idle:
		return "had the CPU"
	case s.State == kernel.Interrupted:
		return "was interrupted by " + s.Cause
	case s.State.WaitsForCPU():
		return "waited for " + CPUName(s.CPU) + " (" + s.Cause + ")"
	case s.Kind == NotWoken:
		return "slept"
	case s.State.Asleep():
		return "waited for " + s.Cause
	}
	return "cannot be followed (" + s.Cause + ")"
}
