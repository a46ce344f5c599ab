package findings

import (
	"slices"
	"strconv"

	"tracetui/internal/expr"
	"tracetui/teval/account"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

func (s *search) report(in *incident) Finding {
	v := in.head.worst
	f := Finding{
		Kind:     v.kind,
		Victim:   s.party(v.thread, v.Stop),
		Culprit:  v.culprit,
		Worst:    v.Subject,
		Period:   in.head.period(),
		Sentence: s.sentence(in),
		Threads:  v.parties(),
		Query:    s.queryOf(v),
		Origin:   s.originOf(in),
	}
	f.Times, _ = s.repeats(in)
	f.Worst.Value, f.Worst.Name = v.duration(), f.Victim.Name
	if v.from.Marked && !v.from.Seen {
		f.Worst.Name = v.from.namesOf(v.in)[0]
	}
	if v.cause != nil && v.cause.longest.CPU >= 0 && (isDelay(v.activity.kind) || v.activity.kind == account.Throttled) {
		f.CPUs = []int{v.cause.longest.CPU}
	}
	if idlest := s.idlestCPU(v); idlest >= 0 && !slices.Contains(f.CPUs, idlest) {
		f.CPUs = append(f.CPUs, idlest)
	}
	return f
}

func (s *search) queryOf(v *verdict) query.Query {
	q := query.Query{Table: v.from.Table.Name, Filter: "pid == " + strconv.Itoa(s.Trace.PID(v.thread)), Unpaired: v.isOpen}
	if v.OfCPU {
		q.Filter = "cpu == " + strconv.Itoa(v.CPU)
	}
	keys := v.from.alike
	if comm, err := v.from.Key("comm"); err == nil && slices.Contains(v.from.Set.By, comm.Name) {
		keys = append([]query.Key{comm}, keys...)
	}
	for _, key := range keys {
		if text := key.Cell(v.in).Text; text != "" {
			q.Filter = expr.And(q.Filter, key.Name+" == "+expr.Quote(text))
		}
	}
	if v.from.Nature != tables.Work && !v.isOpen {
		// The victim's longer instances belong to other findings, if to any.
		q.Filter = expr.And(q.Filter, "duration <= "+strconv.FormatInt(v.in.Value, 10))
	}
	return q
}

// idlestCPU returns the CPU that had least to do while a verdict's thread waited for another, if one had next to nothing. Otherwise it returns -1.
func (s *search) idlestCPU(v *verdict) int {
	a := v.activity
	if v.kind != Delayed || a.kind != account.BehindThread || !s.hasIdleCPUBeside(a.longest.CPU, a.first, a.last) {
		return -1
	}
	idlest, _ := s.Schedule.IdlestCPU(a.longest.CPU, a.first, a.last)
	return idlest
}
