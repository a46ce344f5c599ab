package view

import (
	"slices"

	"tracetui/internal/units"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/sheet"
)

// Digest returns the report as people read it. Findings are then only their sentences, and a path leaves out its ticks.
func (r *Report) Digest() *Report {
	digest := *r
	switch {
	case r.View.Subject == Findings:
		digest.Sheet = sheet.Sheet{}
	case r.Path != nil && r.View.Sort == nil && r.View.Limit == 0:
		folded := *r.Path
		folded.Stretches = foldTicks(r.Path)
		digest.Sheet = folded.Sheet(r.Session.Walker.Source)
		if count := len(r.Path.Stretches) - len(folded.Stretches); count > 0 {
			note := "brief interrupts are folded into the lines around them; CSV and JSON have all " + units.Plural(len(r.Path.Stretches), "row")
			digest.Closing = slices.Concat([]string{note}, r.Closing)
		}
	}
	return &digest
}

// foldTicks joins what brief interrupts cut apart: a thread's run, or its wait for a CPU.
func foldTicks(path *account.Path) (folded []account.Stretch) {
	const longestTick = 1_000_000
	whole := path.Subject.Stop - path.Subject.Start
	brief := min(longestTick, whole/100)
	var interrupted int64
	for _, p := range path.Stretches {
		if p.State == kernel.Interrupted {
			interrupted += p.Duration()
		}
	}
	// In a storm the interrupts are what the path is about.
	if interrupted > whole/10 {
		return path.Stretches
	}
	for _, p := range path.Stretches {
		if len(folded) == 0 {
			folded = append(folded, p)
			continue
		}
		last := &folded[len(folded)-1]
		onCPU := last.State == kernel.Running && p.State == kernel.Interrupted
		waiting := last.State.WaitsForCPU() && p.State.WaitsForCPU()
		switch {
		case last.Thread != p.Thread:
			folded = append(folded, p)
		case last.State == p.State && last.Cause == p.Cause, (onCPU || waiting) && p.Duration() < brief:
			last.Stop, last.StopRow = p.Stop, p.StopRow
		case waiting && last.Duration() < brief:
			p.Start, p.StartRow = last.Start, last.StartRow
			*last = p
		default:
			folded = append(folded, p)
		}
	}
	return folded
}
