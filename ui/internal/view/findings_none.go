package view

// A search that finds nothing does not show that nothing went wrong. These say how much it does show.

import (
	"strings"

	"tracetui/internal/units"
	"tracetui/teval/findings"
)

// NoFindings says what was checked and what could not be, and gives the largest losses. Each paragraph is a string.
func (s *Session) NoFindings(c findings.Coverage) []string {
	switch {
	case s.Info.Ticks:
		return []string{"No findings: the trace's clock counts ticks, so it cannot say what took long."}
	case c.Checked == nil:
		return []string{"No findings, as the trace has nothing to check. Record " + eventList(c.Missing) + "."}
	}
	checked := "No findings among " + units.List(c.Checked) + "."
	if s.Baseline != nil && s.checkBaseline() == nil {
		checked = "Nothing is new or worse than in the baseline, among " + units.List(c.Checked) + "."
	}
	paragraphs := []string{checked}
	if c.Unchecked != nil {
		paragraphs = append(paragraphs, "Not checked: "+units.List(c.Unchecked)+". For those, record "+eventList(c.Missing)+".")
	}
	if c.Largest != nil {
		paragraphs = append(paragraphs, "The largest losses: "+strings.Join(c.Largest, "; ")+".")
	}
	return append(paragraphs, CutNote(c)...)
}

// eventList leaves out the quotes that a shell needs.
func eventList(events []string) string { return strings.ReplaceAll(units.List(events), "'", "") }

// CutNote says so if a limit on work cut a search short.
func CutNote(c findings.Coverage) []string {
	if c.Unexamined == 0 {
		return nil
	}
	return []string{"A limit on work left " + units.Plural(c.Unexamined, "candidate") + " unexamined. --task, or --from and --to, narrow the search."}
}
