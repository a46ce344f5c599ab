package tables

import (
	"fmt"
	"path"
	"slices"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// sourceLines is where in the source each frame of a profile is. It is built only for a query that asks.
type sourceLines struct {
	places  []sourcePlace
	numbers map[sourcePlace]int32
	// ofFrames holds numbers of places, each stack's from its outermost frame in. starts indexes it by fingerprint.
	ofFrames []int32
	starts   map[uint32]int
	// found is set once a sample is at a known line.
	found bool
}

type sourcePlace struct {
	file string
	line int
	// name is as in app.cpp:15. Where there is no line it is the function.
	name string
}

func (p *profile) startSourceLines() (*sourceLines, scan.Consumer) {
	l := &sourceLines{numbers: map[sourcePlace]int32{}, starts: map[uint32]int{}}
	next := 0
	step := func(e model.Event) {
		if next < len(p.samples) && int(p.samples[next].row) == e.Row() {
			next++
			l.add(e, p.inline)
		}
	}
	return l, scan.Consumer{Types: p.event.types, Step: step}
}

// add gives a function that has code inlined into it the line of that code, as perf does, unless each has its own frame.
func (l *sourceLines) add(e model.Event, inline bool) {
	if _, known := l.starts[e.Fingerprint()]; known {
		return
	}
	start, outer := len(l.ofFrames), false
	for location := range e.Locations() {
		if inline || !outer {
			l.ofFrames = append(l.ofFrames, l.number(location))
		}
		outer = location.Inlined
	}
	if len(l.ofFrames) == start {
		l.ofFrames = append(l.ofFrames, l.number(model.Location{}))
	}
	slices.Reverse(l.ofFrames[start:])
	l.starts[e.Fingerprint()] = start
}

func (l *sourceLines) number(location model.Location) int32 {
	place := sourcePlace{file: location.File, line: location.Line}
	if place.file == "" {
		place.name = location.Symbol
	}
	number, known := l.numbers[place]
	if !known {
		number = int32(len(l.places))
		l.numbers[place] = number
		if place.file != "" {
			place.name, l.found = fmt.Sprintf("%s:%d", path.Base(place.file), place.line), true
		}
		l.places = append(l.places, place)
	}
	return number
}

func (p *profile) sourceKeys() []query.Key {
	index := scan.NewIndex(p.trace, p.startSourceLines)
	id := func(in *query.Instance) int64 {
		l := index.Get()
		return int64(l.ofFrames[l.starts[p.trace.Event(int(in.StartRow)).Fingerprint()]+p.tree.Depth(stackUpTo(in))-1])
	}
	notes := func() []string {
		if index.Get().found || len(p.samples) == 0 {
			return nil
		}
		return []string{"no frame has a source line: compile with -g, or install the debug files"}
	}
	key := func(name string, unit sheet.Unit, cell func(*sourcePlace) sheet.Cell) query.Key {
		return query.Key{
			Name: name, Unit: unit, IDs: query.EachID(id), Needs: []scan.Need{index}, Notes: notes,
			Cell: func(in *query.Instance) sheet.Cell { return cell(&index.Get().places[id(in)]) },
		}
	}
	return []query.Key{
		key("srcline", sheet.Text, func(at *sourcePlace) sheet.Cell { return sheet.TextCell(at.name) }),
		key("srcfile", sheet.Text, func(at *sourcePlace) sheet.Cell { return sheet.TextCell(at.file) }),
		key("line", sheet.ID, func(at *sourcePlace) sheet.Cell { return sheet.Maybe(int64(at.line), at.file != "") }),
	}
}
