package view

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// A SourceListing is the source of a function, with the shares of a profile that fell on its lines.
type SourceListing struct {
	Lines []SourceLine
	// Missing names the files that are not at hand, of which only the lines with samples are listed.
	Missing []string
}

// A SourceLine with no Number is the heading of a file.
type SourceLine struct {
	Number int
	Text   string
	// Self and Inclusive are Percent cells, and empty for a line without samples.
	Self, Inclusive sheet.Cell
}

// ByLine is the view of a profile that gives the shares of one function's own lines.
func ByLine(profile query.Query, function string) View {
	q := profile
	q.Inline, q.By, q.Having = true, []string{"srcfile", "line"}, ""
	q.Filter = expr.And(q.Filter, "symbol == "+expr.Quote(function))
	return View{Subject: Table, Query: q}
}

// SourceListing sets the rows of a view by line into their files. It has no lines if the binary does not tell them.
func (s *Session) SourceListing(byLine *query.Result) *SourceListing {
	rows := byLine.Stats()
	self, _ := rows.Index("self_percent")
	inclusive, _ := rows.Index("inclusive_percent")
	sampled := map[string]map[int]SourceLine{}
	for id := range rows.Rows {
		file, line := rows.Cell(id, 0).Text, int(rows.Cell(id, 1).Number)
		if file == "" || line <= 0 {
			continue
		}
		if sampled[file] == nil {
			sampled[file] = map[int]SourceLine{}
		}
		sampled[file][line] = SourceLine{Number: line, Self: rows.Cell(id, self), Inclusive: rows.Cell(id, inclusive)}
	}
	listing := new(SourceListing)
	for _, file := range slices.Sorted(maps.Keys(sampled)) {
		path, texts := s.readSource(file)
		if texts == nil {
			listing.Missing = append(listing.Missing, file)
		}
		listing.Lines = append(listing.Lines, SourceLine{Text: cmp.Or(path, file)})
		listing.add(sampled[file], texts)
	}
	return listing
}

// add lists the lines that have samples, with the text around them.
func (l *SourceListing) add(sampled map[int]SourceLine, texts []string) {
	const around = 8
	next := 1
	for _, number := range slices.Sorted(maps.Keys(sampled)) {
		first, last := number, number
		if number <= len(texts) {
			first, last = number-around, min(number+around, len(texts))
		}
		for n := max(first, next); n <= last; n++ {
			line := sampled[n]
			line.Number = n
			if n <= len(texts) {
				line.Text = strings.ReplaceAll(strings.TrimSuffix(texts[n-1], "\r"), "\t", "    ")
			}
			l.Lines = append(l.Lines, line)
		}
		next = max(next, last+1)
	}
}

// readSource looks for a file by the compiler's name for it, and then by ever shorter tails of that name
// under --symfs, the current folder and the trace's folder.
func (s *Session) readSource(file string) (path string, lines []string) {
	const largest = 16 << 20
	candidates := []string{filepath.Join(s.Source.Options.SymFS, file), file}
	parts := strings.Split(file, "/")
	for i := range parts {
		for _, root := range []string{s.Source.Options.SymFS, ".", filepath.Dir(s.Source.Path)} {
			if root != "" {
				candidates = append(candidates, filepath.Join(root, filepath.Join(parts[i:]...)))
			}
		}
	}
	for _, path := range candidates {
		// The name comes from a binary, and may be that of a device or a pipe.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > largest {
			continue
		}
		if content, err := os.ReadFile(path); err == nil {
			return path, strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
		}
	}
	return "", nil
}
