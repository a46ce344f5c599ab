package dtraceflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/store"
)

// indentLineBytes allows for the growth of the slice of lines.
const indentLineBytes = 192

// An indentLine is a line of DTrace's own flowindent option: "CPU MARKER FUNCTION [DATA]".
type indentLine struct {
	marker     marker
	cpu        int
	name, data string
	number     int   // of the line
	time       int64 // set once the whole listing is known
	loss       loss  // before it
}

func isIndentHeader(words []string) bool { return slices.Equal(words, []string{"CPU", "FUNCTION"}) }

var indentMarkers = map[string]marker{"->": entry, "=>": entry, "<-": exit, "<=": exit, "|": instant}

func parseIndentLine(words []string) (l indentLine, ok bool) {
	if len(words) < 3 {
		return l, false
	}
	cpu, isCPU := number(words[0])
	l.marker, ok = indentMarkers[words[1]]
	if !ok || !isCPU || cpu > 1<<30 {
		return l, false
	}
	// A demangled name has spaces between its brackets.
	end := 2
	for open := 0; end < len(words) && (end == 2 || open > 0); end++ {
		open += strings.Count(words[end], "(") - strings.Count(words[end], ")")
	}
	l.cpu, l.name, l.data = int(cpu), strings.Join(words[2:end], " "), strings.Join(words[end:], " ")
	return l, true
}

// An indentListing is held whole, since only all its lines tell whether it has times, and how many threads.
type indentListing struct {
	lines []indentLine
	loss  loss
}

func (l *indentListing) add(b *store.Builder, line indentLine) error {
	line.loss, l.loss = l.loss, loss{}
	l.lines = append(l.lines, line)
	return b.Reserve(int64(indentLineBytes + len(line.name) + len(line.data)))
}

func (l *indentListing) store(r *runs) error {
	r.b.Info.Variant = "flowindent"
	if l.readTimes(lastWord) || l.readTimes(firstWord) {
		r.b.Warn("the numbers after the functions only rise, so they are read as times in nanoseconds")
		slices.SortStableFunc(l.lines, func(x, y indentLine) int { return cmp.Compare(x.time, y.time) })
	} else {
		r.b.Info.Clock, r.b.Info.Ticks = store.NoClock, true
		r.b.Warn("this listing has no clock: a tick stands for one line; trace(timestamp) in the script records times")
		for i := range l.lines {
			l.lines[i].time = int64(l.lines[i].number)
		}
	}
	// The listing names no threads. Either one moved between CPUs, or each CPU ran its own.
	byCPU := l.unmatched(func(cpu int) int { return cpu }) < l.unmatched(func(int) int { return 0 })
	for _, line := range l.lines {
		c := call{marker: line.marker, cpu: line.cpu, hasTime: true, time: line.time, threadName: "flow"}
		c.values[nameField], c.values[dataField] = line.name, line.data
		if byCPU {
			c.thread, c.threadName = threadKey{tid: int32(line.cpu) + 1}, fmt.Sprint("CPU ", line.cpu)
		}
		if line.loss.happened {
			r.lose(line.loss.count)
		}
		if err := r.add(c); err != nil {
			return err
		}
	}
	r.loss = l.loss
	return nil
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

// readTimes reports whether a column of the traced data is a clock: every entry and return has a number there,
// and on one CPU it does not fall. A script may start it again at each outermost call.
func (l *indentListing) readTimes(column func(data string) string) bool {
	type clock struct {
		last, base int64
		depth      int
	}
	clocks, latest, rises := map[int]*clock{}, int64(0), 0
	for i := range l.lines {
		line := &l.lines[i]
		c := clocks[line.cpu]
		if c == nil {
			c = new(clock)
			clocks[line.cpu] = c
		}
		value, ok := number(column(line.data))
		switch {
		case line.marker == instant && (!ok || value < c.last):
			value = c.last
		case !ok || value > store.MaxTime-c.base || latest > store.MaxTime:
			return false
		case value < c.last && (c.depth > 0 || line.marker != entry):
			return false
		case value < c.last:
			c.base = latest + runSpacing
		case value > c.last && c.depth > 0:
			rises++
		}
		c.last, c.depth = value, max(c.depth+line.marker.step(), 0)
		line.time = c.base + value
		latest = max(latest, line.time)
	}
	// Return values and ids seldom change at most lines.
	return rises > 0 && rises >= len(l.lines)/4
}

// step is the change in depth.
func (m marker) step() int { return [...]int{entry: 1, exit: -1, instant: 0}[m] }

// unmatched counts the returns that are not from the innermost call of their thread.
func (l *indentListing) unmatched(threadOf func(cpu int) int) (count int) {
	stacks := map[int][]string{}
	for _, line := range l.lines {
		thread := threadOf(line.cpu)
		switch stack := stacks[thread]; {
		case line.marker == entry:
			stacks[thread] = append(stack, line.name)
		case line.marker == instant:
		case len(stack) == 0:
			count++
		default:
			if stack[len(stack)-1] != line.name {
				count++
			}
			stacks[thread] = stack[:len(stack)-1]
		}
	}
	return count
}
