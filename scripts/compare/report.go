package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"tracetui/internal/units"
)

func (t trial) report(w io.Writer) error {
	fmt.Fprintf(w, "\n%s: %s\n", t.file, units.Plural(t.events, "event"))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "job\tcommand\ttime\tns/event\tpeak memory\tbytes/event\ttracetui against it")
	var skipped []string
	for _, c := range t.contests {
		for i, s := range []side{c.ours, c.peer} {
			if s.err != nil {
				skipped = append(skipped, fmt.Sprintf("skipped for %s: %v\n", c.job, s.err))
			}
			if !s.measured() {
				continue
			}
			verdict := ""
			if i > 0 && c.ours.measured() {
				verdict = c.ratios()
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", c.job, s.label(t.file), s.figures(max(t.events, 1)), verdict)
		}
	}
	fmt.Fprint(table, strings.Join(skipped, ""))
	return table.Flush()
}

// label is the command with no folders in it.
func (s side) label(file string) string {
	words := slices.Clone(s.command)
	words[0], words[slices.Index(words, file)] = filepath.Base(words[0]), "FILE"
	return strings.Join(words, " ")
}

func (s side) figures(events int) string {
	seconds, memory := median(s.seconds), "\t"
	if peak := median(s.peaks); peak > 0 {
		memory = fmt.Sprintf("%.0f MiB\t%.1f", peak/(1<<20), peak/float64(events))
	}
	return fmt.Sprintf("%.3f s\t%.0f\t%s", seconds, seconds*1e9/float64(events), memory)
}

func (c contest) ratios() string {
	ratios := fmt.Sprintf("%.2f× the speed", median(c.peer.seconds)/median(c.ours.seconds))
	if peak := median(c.peer.peaks); peak > 0 {
		ratios += fmt.Sprintf(", %.2f× the memory", median(c.ours.peaks)/peak)
	}
	return ratios
}
