package widget

import (
	"context"
	"strings"
	"sync"
	"unicode"

	"tracetui/internal/parallel"
	"tracetui/internal/progress"
	"tracetui/ui/internal/tui/keys"
)

// Matcher returns the test of a text for a pattern. It ignores case unless the pattern has a capital.
func Matcher(pattern string) func(string) bool {
	if strings.ContainsFunc(pattern, unicode.IsUpper) {
		return func(text string) bool { return strings.Contains(text, pattern) }
	}
	return func(text string) bool { return strings.Contains(strings.ToLower(text), pattern) }
}

// A Finder adds finding to a list whose rows can be tested.
type Finder struct {
	Pattern string
	Host    Host
	Cursor  *List
	// Tester returns a test of rows that is safe for concurrent use.
	Tester func(matches func(string) bool) func(row int) bool
}

// quickSearch is the longest list that is searched at each key, and not only on Enter.
const quickSearch = 20_000

func (f *Finder) Commands() []keys.Command {
	return []keys.Command{
		keys.Find.Do("find", f.Ask),
		keys.FindNext.Do("", func() { f.seek(f.Cursor.At+1, 1) }),
		keys.FindPrevious.Do("", func() { f.seek(f.Cursor.At-1, -1) }),
	}
}

func (f *Finder) Ask() {
	from, before := f.Cursor.At, f.Pattern
	p := &Prompt{
		Label: "/", Help: "text to find; then n and N go to the next and the previous",
		Changed: func(text string) {
			f.Pattern = text
			if f.Cursor.Count <= quickSearch {
				row, _ := searchOrder{from, 1, f.Cursor.Count}.first(f.Tester(Matcher(f.Pattern)), 0, f.Cursor.Count)
				f.Cursor.CentreOn(row)
			}
		},
		Cancelled: func() {
			f.Pattern = before
			f.Cursor.CentreOn(from)
		},
		Accept: func(string) error {
			f.seek(from, 1)
			return nil
		},
	}
	f.Host.Open(p.Start())
}

func (f *Finder) seek(from, direction int) {
	if f.Pattern == "" {
		return
	}
	test, order := f.Tester(Matcher(f.Pattern)), searchOrder{from, direction, f.Cursor.Count}
	f.Host.Work(func(ctx context.Context) func() {
		row, found := order.search(ctx, test)
		return func() {
			if found {
				f.Cursor.CentreOn(row)
			} else {
				f.Host.Warn("not found: " + f.Pattern)
			}
		}
	})
}

// A searchOrder goes once through a list from a row, up or down, and past its end.
type searchOrder struct{ from, direction, count int }

// first returns the first row that passes among some steps of the round, or else the row that the round starts at.
func (r searchOrder) first(test func(int) bool, firstStep, endStep int) (int, bool) {
	for step := firstStep; step < endStep; step++ {
		row := (r.from + step*r.direction + r.count) % r.count
		if test(row) {
			return row, true
		}
	}
	return r.from, false
}

// search is first for the whole round, on all cores.
func (r searchOrder) search(ctx context.Context, test func(int) bool) (row int, found bool) {
	const piece = 1 << 14
	var mu sync.Mutex
	firstMatch := r.count // the step at which the earliest piece with a match starts
	row = r.from
	// The only error is the cancellation, after which the answer is not used.
	_ = parallel.Ranges(ctx, r.count, piece, func(_, from, to int) {
		mu.Lock()
		needless := firstMatch < from
		mu.Unlock()
		if needless {
			return
		}
		progress.Report(ctx, from, r.count)
		match, passes := r.first(test, from, to)
		mu.Lock()
		defer mu.Unlock()
		if passes && from < firstMatch {
			firstMatch, row, found = from, match, true
		}
	})
	return row, found
}
