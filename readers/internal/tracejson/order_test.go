package tracejson

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/teval/analysis"
	"tracetui/teval/sheet"
)

// wantRows compares some columns of a table, with its rows in any order.
func wantRows(t *testing.T, text string, q analysis.Query, columns string, want ...string) {
	t.Helper()
	result, err := analysis.New(load(t, text)).Run(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	stats := result.Stats()
	for row := range stats.Rows {
		var cells []string
		for _, name := range strings.Fields(columns) {
			i := slices.IndexFunc(stats.Columns, func(c sheet.Column) bool { return c.Name == name })
			cell := stats.Cell(row, i)
			if cell.Text == "" && name == "id" && !strings.Contains(text, `"id":-`) {
				cell.Text = fmt.Sprint(uint64(cell.Number))
			} else if cell.Text == "" {
				cell.Text = fmt.Sprint(cell.Number)
			}
			cells = append(cells, name+"="+cell.Text)
		}
		got = append(got, strings.Join(cells, " "))
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Fatalf("%.2000s\n%s", text, diff)
	}
}

// A testSpan's children may touch each other and its ends, but none is as long as it.
type testSpan struct {
	number, start, stop int
	children            []*testSpan
}

func growSpan(random *rand.Rand, count *int, start, stop int) *testSpan {
	*count++
	s := &testSpan{number: *count, start: start, stop: stop}
	for at := start + random.IntN(2); at < stop; at += random.IntN(2) {
		if length := min(1+random.IntN(stop-start), stop-at); length < stop-start {
			s.children = append(s.children, growSpan(random, count, at, at+length))
			at += length
		} else {
			at++
		}
	}
	return s
}

func (s *testSpan) rows() (rows []string) {
	exclusive := s.stop - s.start
	for _, child := range s.children {
		exclusive -= child.stop - child.start
		rows = append(rows, child.rows()...)
	}
	return append(rows, fmt.Sprintf("n=%d total=%d exclusive=%d", s.number, 1000*(s.stop-s.start), 1000*exclusive))
}

// write lists a tree's entries. arrange puts together those of a span and those of each child.
func (s *testSpan) write(phases, beginName, endName string, arrange func(begin, end []string, children [][]string) []string) []string {
	var children [][]string
	for _, child := range s.children {
		children = append(children, child.write(phases, beginName, endName, arrange))
	}
	named := strings.NewReplacer("#", fmt.Sprint(s.number)).Replace
	begin := fmt.Sprintf(`{"ph":"%c","id":0,"name":"%s","ts":%d,"args":{"n":%d}}`, phases[0], named(beginName), s.start, s.number)
	end := fmt.Sprintf(`{"ph":"%c","id":0,"name":"%s","ts":%d}`, phases[1], named(endName), s.stop)
	return arrange([]string{begin}, []string{end}, children)
}

func TestSpansInAnyOrder(t *testing.T) {
	orders := map[string]func(begin, end []string, children [][]string) []string{
		"by time": func(begin, end []string, children [][]string) []string {
			return slices.Concat(begin, slices.Concat(children...), end)
		},
		"each when it ends, as clang does": func(begin, end []string, children [][]string) []string {
			return slices.Concat(slices.Concat(children...), begin, end)
		},
		"each before its children": func(begin, end []string, children [][]string) []string {
			return slices.Concat(begin, end, slices.Concat(children...))
		},
		"the latest first": func(begin, end []string, children [][]string) []string {
			slices.Reverse(children)
			return slices.Concat(begin, end, slices.Concat(children...))
		},
	}
	check := func(t *testing.T, root *testSpan, entries []string) {
		wantRows(t, "["+strings.Join(entries, ",\n"), analysis.Query{Table: "spans", By: []string{"n"}}, "n total exclusive", root.rows()...)
	}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		root := growSpan(random, new(int), 1, 12)
		for _, phases := range []string{"BE", "be"} {
			for name, order := range orders {
				t.Run(name, func(t *testing.T) {
					check(t, root, root.write(phases, "s#", "s#", order))
					check(t, root, root.write(phases, "s#", "", order))
					check(t, root, root.write(phases, "same", "same", order))
				})
			}
			shuffled := root.write(phases, "s#", "s#", orders["by time"])
			random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			check(t, root, shuffled)
		}
	}
}

func TestEndsAtOneTime(t *testing.T) {
	// Each entry is a phase, a time and perhaps a name.
	for entries, want := range map[string][]string{
		"e5 b1a":            {"name=a total=4000"},
		"e5 b5a":            {"name=a total=0"},
		"B1a E5b B5b E9a":   {"name=a total=8000", "name=b total=0"},
		"B1a B5b E5 E9":     {"name=a total=8000", "name=b total=0"},
		"B1a B2b E5x E9y":   {"name=a total=8000", "name=b total=3000"},
		"b1a b2b e5a e9b":   {"name=a total=4000", "name=b total=7000"},
		"b1a b2b e5x e7 e9": {"name=a total=8000", "name=b total=5000"},
	} {
		text := "["
		for entry := range strings.FieldsSeq(entries) {
			text += fmt.Sprintf(`{"ph":"%c","ts":%c,"name":"%s"},`, entry[0], entry[1], entry[2:])
		}
		wantRows(t, text, analysis.Query{Table: "spans"}, "name total", want...)
	}
}

func TestEitherEndGivesAnArgument(t *testing.T) {
	const text = `[{"ph":"B","ts":1,"args":{"k":"first"}},{"ph":"E","ts":2},{"ph":"B","ts":3,"args":{"k":"old"}},{"ph":"E","ts":5,"args":{"k":"new"}}]`
	wantRows(t, text, analysis.Query{Table: "spans", By: []string{"k"}}, "k total", "k=first total=1000", "k=new total=2000")
}
