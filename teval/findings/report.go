package findings

import (
	"cmp"
	"strconv"
	"strings"

	"tracetui/internal/expr"
	"tracetui/teval/query"
)

func (s *search) report(in *incident) Finding {
	worst := in.worst
	if worst.besideIdle {
		s.nameIdlest(worst)
	}
	return Finding{
		Kind:     worst.kind,
		Victim:   Party{worst.victim.name, worst.victim.thread},
		Culprit:  worst.culprit,
		Worst:    s.subjectOf(worst),
		Usual:    worst.usual,
		Times:    len(in.occurrences),
		Period:   in.period(),
		Sentence: s.sentence(in),
		Threads:  in.threads(),
		CPUs:     worst.cpus,
		Query:    s.queryOf(worst),
	}
}

func (s *search) queryOf(v *verdict) query.Query {
	q := query.Query{Table: v.form.table(), Filter: "pid == " + strconv.Itoa(s.Trace.PID(v.victim.thread))}
	q.Unpaired = v.form == spanOpen || v.form == requestOpen || v.form == stuck && v.stop == s.end
	switch v.form {
	case spanLong, spanOpen:
		q.Filter = expr.And(q.Filter, "name == "+expr.Quote(v.subject))
	case requestLong, requestOpen:
		q.Filter = expr.And(q.Filter, "dev == "+expr.Quote(v.subject), "op == "+expr.Quote(v.op))
	case awaitedCPU, preempted, slept, ranLong, timerLate:
		q.Filter = expr.And("comm == "+expr.Quote(s.Trace.Name(v.victim.thread, s.Trace.Search(v.stop))), q.Filter)
	case noiseSample:
		q.Filter = "cpu == " + strconv.Itoa(s.Trace.Event(int(v.row)).CPU())
	}
	if v.form != ranLong && v.form != timerLate {
		// The victim's longer instances belong to other findings, if to any.
		q.Filter = expr.And(q.Filter, "duration <= "+strconv.FormatInt(v.duration(), 10))
	}
	return q
}

// subjectOf makes a verdict something that can be explained, as its table's instance would be.
func (s *search) subjectOf(v *verdict) query.Subject {
	subject := query.Subject{
		Start: v.start, Stop: v.stop, Value: v.duration(), Thread: v.victim.thread, CPU: -1,
		StartRow: int(v.row), StopRow: int(v.stopRow), Name: cmp.Or(strings.TrimSpace(v.subject+" "+v.op), v.victim.name),
	}
	if v.form.isStay() {
		subject.StartRow = s.Schedule.Stretch(subject.Thread, s.Schedule.StretchIndex(subject.Thread, v.start)).StartRow
		subject.StopRow = s.Schedule.Stretch(subject.Thread, s.Schedule.StretchIndex(subject.Thread, v.stop-1)).StopRow
	}
	if v.form == stalled {
		subject.StartRow, subject.StopRow = query.NoRow, query.NoRow
	}
	if row := max(subject.StartRow, subject.StopRow); row != query.NoRow {
		subject.CPU = s.Trace.Event(row).CPU()
	}
	subject.OfCPU = v.form == noiseSample
	return subject
}
