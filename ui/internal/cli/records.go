package cli

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tracetui/internal/units"
	"tracetui/readers/perf"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/view"
)

func newRecords(in *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use: "records FILE", Short: "Print a perf.data's header, attributes and records in file order",
		Example: "  tracetui records perf.data\n  tracetui records perf.data --stats",
		Args:    argumentAnd(0), ValidArgsFunction: in.completeArguments(false),
		RunE: func(cmd *cobra.Command, args []string) error { return in.records(cmd, args[0]) },
	}
	cmd.Flags().BoolVar(&in.stats, "stats", false, "count the records of each type")
	return cmd
}

func (in *invocation) records(cmd *cobra.Command, path string) error {
	in.Source.Path = path
	// The explorer's nearest view is the samples, in time order.
	kind := view.Kind{Name: "records", Subject: view.Events}
	if !in.open {
		kind.Ignores = []string{"symfs", "kallsyms", "arch", "load-clock"}
	}
	options, err := in.exportOptions()
	if err != nil {
		return err
	}
	if options.Format.ReadsTrace() {
		return fmt.Errorf("records cannot be written as %s", options.Format)
	}
	if err := in.settle(cmd, kind, options.Format); err != nil {
		return err
	}
	if load := in.Source.Options; load.From+load.To != "" || load.Events != nil {
		return errors.New("records loads nothing: use --from and --to")
	}
	if in.open {
		if in.stats {
			in.warn([]string{"--stats has no effect with --open"})
		}
		return in.explore(cmd.Context())
	}
	file, err := perf.Open(path)
	if err != nil {
		return failed(fmt.Errorf("%s: %w", path, err))
	}
	defer file.Close()
	in.warn(file.Warnings())
	records, err := in.selectRecords(file)
	if err != nil {
		return err
	}
	if in.stats {
		return in.write(cmd.Context(), countRecords(records), options)
	}
	next, stop := iter.Pull(records)
	defer stop()
	report := listRecords(next)
	report.Heading = describeHeader(file)
	return in.write(cmd.Context(), report, options)
}

// selectRecords walks the records in the window, and those without a time, and warns of bytes that are not records.
func (in *invocation) selectRecords(file *perf.File) (iter.Seq[perf.Record], error) {
	window, err := in.Window(func(text string) (int64, error) {
		start := int64(-1)
		for record, err := range file.Records() {
			if err == nil && record.Type == perf.Sample && (start < 0 || record.Time < start) {
				start = record.Time
			}
		}
		return units.Clock{}.ParseTime(text, start)
	})
	return func(yield func(perf.Record) bool) {
		for record, err := range file.Records() {
			if err != nil {
				in.warn([]string{err.Error()})
			} else if (window == nil || record.Time <= 0 || record.Time >= window.From && record.Time <= window.To) && !yield(record) {
				return
			}
		}
	}, err
}

func joinFields(fields []perf.Field) string {
	words := make([]string, len(fields))
	for i, f := range fields {
		words[i] = f.Name + "=" + f.Value
	}
	return strings.Join(words, " ")
}

func describeHeader(file *perf.File) []string {
	lines := []string{"Header"}
	for _, f := range file.Header() {
		lines = append(lines, fmt.Sprintf("  %-14s %s", f.Name, f.Value))
	}
	lines = append(lines, "", "Attributes")
	for _, attr := range file.Attrs() {
		lines = append(lines, "  "+attr[0].Value, "    "+joinFields(attr[1:]))
	}
	return lines
}

func countRecords(records iter.Seq[perf.Record]) *view.Report {
	counts := map[perf.Type]int{}
	for record := range records {
		counts[record.Type]++
	}
	types := slices.Sorted(maps.Keys(counts))
	return &view.Report{Sheet: sheet.New(len(types),
		sheet.Texts("type", func(id int) string { return types[id].String() }),
		sheet.Numbers("count", sheet.Count, func(id int) int { return counts[types[id]] }),
	)}
}

// listRecords holds only a batch of them at a time.
func listRecords(next func() (perf.Record, bool)) *view.Report {
	const batchSize = 1 << 14
	records, report := make([]perf.Record, 0, batchSize), new(view.Report)
	for record, found := next(); found; record, found = next() {
		records = append(records, record)
		if len(records) == batchSize {
			report.Next = func() *view.Report { return listRecords(next) }
			break
		}
	}
	report.Sheet = sheet.New(len(records),
		sheet.Numbers("offset", sheet.ID, func(id int) int64 { return records[id].Offset }),
		sheet.Texts("type", func(id int) string { return records[id].Type.String() }),
		sheet.Numbers("size", sheet.ID, func(id int) int { return records[id].Size }),
		sheet.Cells("ts", sheet.Timestamp, func(id int) sheet.Cell { return sheet.IfKnown(records[id].Time) }),
		sheet.Cells("cpu", sheet.ID, func(id int) sheet.Cell { return sheet.IfKnown(records[id].CPU) }),
		sheet.Cells("pid", sheet.ID, func(id int) sheet.Cell { return sheet.IfKnown(records[id].PID) }),
		sheet.Cells("tid", sheet.ID, func(id int) sheet.Cell { return sheet.IfKnown(records[id].TID) }),
		sheet.Texts("event", func(id int) string { return records[id].Event }),
		sheet.Texts("info", func(id int) string { return joinFields(records[id].Fields()) }),
	)
	return report
}
