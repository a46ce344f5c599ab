package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/sheet"
)

// Health is what a file holds, and how far it can be trusted. Its JSON form is that of the info command.
type Health struct {
	Format     string   `json:"format"`
	Events     int      `json:"events"`
	CPUs       int      `json:"cpus"`
	Start      int64    `json:"start_ts"`
	End        int64    `json:"end_ts"`
	LostEvents int64    `json:"lost_events"`
	Warnings   []string `json:"warnings"`
	Variant    string   `json:"variant"`
	Kernel     string   `json:"kernel"`
	Arch       string   `json:"arch"`
	Clock      string   `json:"clock"`
	Unit       string   `json:"unit"`
	Gaps       int      `json:"gaps"`
	// CoveredFrom and CoveredTo bound the time in which every CPU that has events has data.
	CoveredFrom int64          `json:"all_cpus_from_ts"`
	CoveredTo   int64          `json:"all_cpus_to_ts"`
	ByCPU       []CPUHealth    `json:"by_cpu"`
	ByEvent     map[string]int `json:"by_event"`
	Latency     string         `json:"latency,omitempty"`
	Unread      string         `json:"not_read,omitempty"`
}

// CPUHealth is what one CPU recorded and lost.
type CPUHealth struct {
	CPU    int   `json:"cpu"`
	Events int   `json:"events"`
	First  int64 `json:"first_ts"`
	Last   int64 `json:"last_ts"`
	Gaps   int   `json:"gaps"`
	Lost   int64 `json:"lost_events"`
}

// Headline describes the trace in one line.
func (s *Session) Headline() string {
	parts := []string{strings.TrimSpace(s.Info.Format + " " + s.Info.Variant)}
	if release := strings.SplitN(s.Info.Kernel, ".", 3); len(release) > 1 {
		parts = append(parts, "Linux "+release[0]+"."+release[1])
	}
	if s.Info.CPUs > 0 {
		parts = append(parts, units.Plural(s.Info.CPUs, "CPU"))
	}
	parts = append(parts, units.Plural(s.eventCount(), "event"), s.Clock.Duration(s.Info.End-s.Info.Start))
	if s.Whole != nil {
		parts = append(parts, units.Plural(s.Whole.count, "window"))
	}
	return strings.Join(parts, " · ")
}

// Verdict says in two words whether anything is amiss.
func (s *Session) Verdict() (text string, amiss bool) {
	switch warnings := len(s.Warnings()); {
	case s.Info.Lost > 0:
		return units.Count(s.Info.Lost) + " lost", true
	case warnings > 0:
		return units.Plural(warnings, "warning"), true
	}
	return "no loss", false
}

func (s *Session) health(ctx context.Context, r *Report) error {
	trace, info := s.Trace, s.Info
	h := &Health{
		Format: info.Format, Events: trace.Len(), CPUs: info.CPUs, Start: info.Start, End: info.End, LostEvents: info.Lost,
		Warnings: append(append([]string{}, s.Warnings()...), trace.SymbolWarnings()...),
		Variant:  info.Variant, Kernel: info.Kernel, Arch: info.Arch, Clock: info.Clock, Unit: "ns", Gaps: len(trace.Gaps()),
		CoveredFrom: info.Start, CoveredTo: info.End, ByCPU: make([]CPUHealth, info.CPUs), ByEvent: map[string]int{},
		Latency: info.Latency, Unread: info.Unread,
	}
	markers, err := s.Calls.MarkerWarnings(ctx)
	if err != nil {
		return err
	}
	h.Warnings = append(h.Warnings, markers...)
	if info.Ticks {
		h.Unit = "ticks"
	}
	for _, typ := range trace.Types() {
		h.ByEvent[typ.System()+":"+typ.Name()] += typ.Count()
	}
	h.surveyCPUs(trace)
	r.Health, r.Heading = h, s.describe(h)
	columns := []sheet.Column{
		{Name: "format"}, {Name: "events", Unit: sheet.Count}, {Name: "cpus", Unit: sheet.Count}, {Name: "start_ts", Unit: sheet.Timestamp},
		{Name: "end_ts", Unit: sheet.Timestamp}, {Name: "lost_events", Unit: sheet.Count}, {Name: "warnings"},
	}
	cells := []sheet.Cell{
		sheet.TextCell(h.Format), sheet.NumberCell(h.Events), sheet.NumberCell(h.CPUs), sheet.NumberCell(h.Start),
		sheet.NumberCell(h.End), sheet.NumberCell(h.LostEvents), sheet.TextCell(strings.Join(h.Warnings, "\n")),
	}
	r.Sheet = sheet.Sheet{Columns: columns, Rows: 1, Cell: func(_, column int) sheet.Cell { return cells[column] }}
	return ctx.Err()
}

func (h *Health) surveyCPUs(trace *model.Trace) {
	for e := range trace.Events() {
		if cpu := e.CPU(); cpu >= 0 {
			c := &h.ByCPU[cpu]
			c.Events++
			if c.Events == 1 {
				c.First = e.Time()
			}
			c.Last = e.Time()
		}
	}
	for _, gap := range trace.Gaps() {
		if gap.CPU >= 0 {
			h.ByCPU[gap.CPU].Gaps++
			h.ByCPU[gap.CPU].Lost += gap.Lost
		}
	}
	for cpu := range h.ByCPU {
		c := &h.ByCPU[cpu]
		c.CPU = cpu
		if c.Events > 0 {
			h.CoveredFrom, h.CoveredTo = max(h.CoveredFrom, c.First), min(h.CoveredTo, c.Last)
		}
	}
}

// describe words a trace's health. Lines that are not indented are headings.
func (s *Session) describe(h *Health) []string {
	info, clock := s.Info, s.Clock
	lines := []string{s.Source.Name()}
	fact := func(name string, values ...string) {
		values = slices.DeleteFunc(values, func(v string) bool { return v == "" })
		if len(values) > 0 {
			lines = append(lines, fmt.Sprintf("  %-9s %s", name, strings.Join(values, ", ")))
		}
	}
	fact("format", info.Format, info.Variant)
	word, order := "", ""
	if info.WordSize > 0 {
		word = fmt.Sprintf("%d-bit", 8*info.WordSize)
	}
	if info.BigEndian {
		order = "big-endian"
	}
	fact("machine", info.Host, info.Kernel, info.Arch, word, order)
	fact("recorded", info.Command)
	fact("latency", info.Latency)
	fact("events", units.Count(h.Events)+" on "+units.Plural(info.CPUs, "CPU"))
	if buffers := s.Trace.Buffers(); len(buffers) > 1 {
		buffers[0] = cmp.Or(buffers[0], "the top one")
		fact("buffers", buffers...)
	}
	fact("time", fmt.Sprintf("%s to %s", clock.Time(info.Start), clock.Time(info.End)), clock.Duration(info.End-info.Start))
	switch {
	case info.Clock == store.NoClock:
		fact("clock", "none, so the times are made up")
	case info.Ticks:
		fact("clock", info.Clock, "which counts ticks and not time")
	case info.Clock == "local":
		fact("clock", info.Clock, "which CPUs may disagree on a little")
	default:
		fact("clock", info.Clock)
	}
	placed := slices.ContainsFunc(h.ByCPU, func(c CPUHealth) bool { return c.Events > 0 })
	if h.CoveredFrom > h.CoveredTo {
		fact("coverage", "at no time do all CPUs have data")
	} else if info.CPUs > 1 && placed {
		fact("coverage", fmt.Sprintf("all CPUs have data from %s to %s", clock.Time(h.CoveredFrom), clock.Time(h.CoveredTo)))
	}
	fact("lost", units.Plural(info.Lost, "event")+" in "+units.Plural(h.Gaps, "gap"))
	fact("not read", info.Unread)

	if len(h.Warnings) > 0 {
		lines = append(lines, "", "Warnings")
	}
	for _, warning := range h.Warnings {
		lines = append(lines, "  "+warning)
	}
	cpuLine := fmt.Sprintf("  %%4s %%12s  %%%ds  %%%[1]ds %%5s %%9s", max(len(clock.Time(info.End)), len("first")))
	for _, c := range h.ByCPU {
		if !placed {
			break
		} else if c.CPU == 0 {
			lines = append(lines, "", "CPUs", fmt.Sprintf(cpuLine, "cpu", "events", "first", "last", "gaps", "lost"))
		}
		first, last := "", ""
		if c.Events > 0 {
			first, last = clock.Time(c.First), clock.Time(c.Last)
		}
		lines = append(lines, fmt.Sprintf(cpuLine, units.Count(c.CPU), units.Count(c.Events), first, last, units.Count(c.Gaps), units.Count(c.Lost)))
	}
	types := s.Trace.Types()
	slices.SortStableFunc(types, func(x, y *model.Type) int { return y.Count() - x.Count() })
	if len(types) > 0 {
		lines = append(lines, "", "Events")
	}
	for _, typ := range types {
		lines = append(lines, fmt.Sprintf("  %12s  %s:%s", units.Count(typ.Count()), typ.System(), typ.Name()))
	}
	return lines
}
