package tui

import (
	"context"
	"iter"
	"strings"
	"unicode"
)

// A listCursor is a place in a list, and the part of the list that shows.
type listCursor struct {
	at, top, count int
	page           int // the rows that showed last
	origin         int // the row of the terminal on which they began
}

func (c *listCursor) moveTo(row int) { c.at = max(min(row, c.count-1), 0) }

func (c *listCursor) setCount(count int) {
	c.count = count
	c.moveTo(c.at)
}

// centreOn moves to a row, and scrolls it to the middle if it does not show.
func (c *listCursor) centreOn(row int) {
	if c.moveTo(row); c.at < c.top || c.at >= c.top+c.page {
		c.top = -1
	}
}

func (c *listCursor) commands() []command {
	turn := func(pages int) func() {
		return func() {
			c.top = max(c.top+pages*c.page, 0)
			c.moveTo(c.at + pages*max(c.page, 1))
		}
	}
	return []command{
		{moveUp, "", func() { c.moveTo(c.at - 1) }}, {moveDown, "", func() { c.moveTo(c.at + 1) }},
		{pageUp, "", turn(-1)}, {pageDown, "", turn(1)},
		{moveFirst, "", func() { c.moveTo(0) }}, {moveLast, "", func() { c.moveTo(c.count) }},
	}
}

// visible scrolls so that the cursor shows in a region, and yields each row of the region with the list's row there.
func (c *listCursor) visible(r region) iter.Seq2[int, int] {
	if c.page, c.origin = r.h, r.y; c.top < 0 {
		c.top = c.at - r.h/2
	}
	c.top = max(min(max(c.top, c.at-r.h+1), c.at, c.count-r.h), 0)
	return func(yield func(int, int) bool) {
		for y := 0; y < r.h && c.top+y < c.count && yield(y, c.top+y); y++ {
		}
	}
}

// clickAt moves to the row at a place of the terminal.
func (c *listCursor) clickAt(y int) {
	if y -= c.origin; y >= 0 && y < c.page && c.top+y < c.count {
		c.moveTo(c.top + y)
	}
}

// A search is what the user is looking for in a list.
type search struct{ pattern string }

// matcher ignores case unless the pattern has a capital.
func (s search) matcher() func(string) bool {
	if strings.ContainsFunc(s.pattern, unicode.IsUpper) {
		return func(text string) bool { return strings.Contains(text, s.pattern) }
	}
	return func(text string) bool { return strings.Contains(strings.ToLower(text), s.pattern) }
}

// A finder adds finding to a list whose rows can be tested.
type finder struct {
	search
	state  *screenState
	cursor *listCursor
	// tester returns a test of rows that is safe to run in a job.
	tester func(matches func(string) bool) func(row int) bool
}

// quickSearch is the longest list that is searched at each key, and not only on Enter.
const quickSearch = 20_000

func (f *finder) commands() []command {
	return []command{
		{find, "find", f.ask},
		{findNext, "", func() { f.seek(f.cursor.at+1, 1) }},
		{findPrevious, "", func() { f.seek(f.cursor.at-1, -1) }},
	}
}

func (f *finder) ask() {
	from, before := f.cursor.at, f.search
	f.state.app.ask(&prompt{
		label: "/", help: "text to find; then n and N go to the next and the previous",
		changed: func(text string) {
			if f.pattern = text; f.cursor.count <= quickSearch {
				row, _ := scan(context.Background(), f.tester(f.matcher()), from, 1, f.cursor.count)
				f.cursor.centreOn(row)
			}
		},
		cancelled: func() {
			f.search = before
			f.cursor.centreOn(from)
		},
		accept: func(string) error {
			f.seek(from, 1)
			return nil
		},
	})
}

// scan goes round a list from a row, and returns that row if none passes.
func scan(ctx context.Context, test func(int) bool, from, direction, count int) (int, bool) {
	for i := 0; i < count && (i%4096 != 0 || ctx.Err() == nil); i++ {
		row := (from + i*direction) % count
		if row < 0 {
			row += count
		}
		if test(row) {
			return row, true
		}
	}
	return from, false
}

func (f *finder) seek(from, direction int) {
	if f.pattern == "" {
		return
	}
	test, count := f.tester(f.matcher()), f.cursor.count
	f.state.app.start(&f.state.job, func(j *job) func() {
		row, found := scan(j.ctx, test, from, direction, count)
		return func() {
			if found {
				f.cursor.centreOn(row)
			} else {
				f.state.app.warn("not found: " + f.pattern)
			}
		}
	})
}
