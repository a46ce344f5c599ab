package lanes

import (
	"math"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/view"
)

// A Plot is a graph, ready to be drawn at any zoom. Its series share one scale, so that they can be compared.
type Plot struct {
	*view.Graph
	session *view.Session
	// blocks holds, for each series, the extremes of each run of blockLength values.
	blocks [][]extremes

	// columns holds each series' extremes by column at the scale last asked for, and shown those of all.
	scale   Scale
	columns [][]extremes
	shown   extremes
}

const blockLength = 256

// A reading is one of a plot's values.
type reading struct {
	height        float64
	series, index int
}

// extremes is the least and the greatest of some values. Its zero value is that of none.
type extremes struct {
	least, greatest reading
	any             bool
	// rested is set if for some of the time there was no value.
	rested bool
}

func (e *extremes) merge(other extremes) {
	if other.any && (!e.any || other.least.height < e.least.height) {
		e.least = other.least
	}
	if other.any && (!e.any || other.greatest.height > e.greatest.height) {
		e.greatest = other.greatest
	}
	e.any = e.any || other.any
	e.rested = e.rested || other.rested
}

func newPlot(session *view.Session, g *view.Graph) *Plot {
	p := &Plot{Graph: g, session: session, blocks: make([][]extremes, len(g.Series))}
	for series, s := range g.Series {
		p.blocks[series] = make([]extremes, len(s.Values)/blockLength)
		for i := range len(p.blocks[series]) * blockLength {
			p.blocks[series][i/blockLength].merge(p.single(series, i))
		}
	}
	return p
}

func (p *Plot) single(series, i int) extremes {
	r := reading{p.Height(p.Series[series].Values[i]), series, i}
	return extremes{least: r, greatest: r, any: !math.IsNaN(r.height), rested: math.IsNaN(r.height)}
}

// between returns the extremes of a series' values from one up to and including another.
func (p *Plot) between(series, first, last int) (e extremes) {
	for i := max(first, 0); i <= last; {
		if i%blockLength == 0 && i+blockLength-1 <= last {
			e.merge(p.blocks[series][i/blockLength])
			i += blockLength
		} else {
			e.merge(p.single(series, i))
			i++
		}
	}
	return e
}

func (p *Plot) rescale(s Scale) {
	if p.columns != nil && p.scale == s {
		return
	}
	trace := p.session.Trace
	p.scale, p.columns, p.shown = s, make([][]extremes, len(p.Series)), extremes{}
	for i, series := range p.Series {
		p.shown.merge(p.between(i, series.ReadingAt(trace, s.From), series.ReadingAt(trace, s.To()-1)))
	}
}

// columnsOf sums up a series by column, the first time that it shows at a scale.
func (p *Plot) columnsOf(i int, s Scale) []extremes {
	p.rescale(s)
	if p.columns[i] == nil {
		trace, series := p.session.Trace, p.Series[i]
		p.columns[i] = make([]extremes, s.Columns)
		for x := 0; x < s.Columns && s.Edge(x) <= p.session.Info.End; x++ {
			p.columns[i][x] = p.between(i, series.ReadingAt(trace, s.Edge(x)), series.ReadingAt(trace, s.Edge(x+1)-1))
		}
	}
	return p.columns[i]
}

// Range words the least and the greatest value in view, which are the foot and the top of the drawing.
func (p *Plot) Range(s Scale) (least, greatest string, found bool) {
	p.rescale(s)
	if !p.shown.any {
		return "", "", false
	}
	word := func(r reading) string { return p.session.Reading(p.Graph, p.Series[r.series], r.index) }
	return word(p.shown.least), word(p.shown.greatest), true
}

// ValueAt words a series' value at a time.
func (p *Plot) ValueAt(series int, ts int64) (string, bool) {
	i := p.Series[series].ReadingAt(p.session.Trace, ts)
	if i < 0 {
		return "", false
	}
	return p.session.Reading(p.Graph, p.Series[series], i), true
}

// DrawValues draws a lane's band of its series. A column shows its greatest value, so that no spike is lost,
// and is dim in the bands that its least does not reach, so that no dip is.
func DrawValues(area canvas.Region, l *Lane, s Scale) {
	p := l.Track.Plot
	for x, column := range p.columnsOf(l.Series, s) {
		if !column.any {
			continue
		}
		look := canvas.Accent
		if column.rested || p.rowsFor(column.least, l.Bands) <= float64(l.Band) {
			look = canvas.Dim
		}
		area.Set(x, 0, text.Level(p.rowsFor(column.greatest, l.Bands)-float64(l.Band)), look)
	}
}

// rowsFor returns how many of some rows a value fills.
func (p *Plot) rowsFor(r reading, rows int) float64 {
	// The least value is a sliver and the greatest stops short of the top, which keeps lanes apart.
	const foot, gap = 0.01, 0.14
	share := 0.5
	if spread := p.shown.greatest.height - p.shown.least.height; spread > 0 {
		share = (r.height - p.shown.least.height) / spread
	}
	return foot + share*(float64(rows)-gap-foot)
}

// NewPlotTrack makes the track of a graph: a heading and a row for each series, or several rows while it is pinned.
func NewPlotTrack(session *view.Session, g *view.Graph) *Track {
	t := &Track{Name: g.Name, CPU: -1, PID: -1, Plot: newPlot(session, g)}
	heading := &Lane{Kind: OfHeading, Track: t}
	if g.Key != "" {
		t.Lanes = []*Lane{heading}
	}
	const pinnedRows = 4
	bands := max(pinnedRows/len(g.Series), 1)
	t.opened = []*Lane{heading}
	for series := range g.Series {
		t.add(&Lane{Kind: OfValues, Series: series, Bands: 1})
		for band := bands - 1; band >= 0; band-- {
			t.opened = append(t.opened, &Lane{Kind: OfValues, Track: t, Series: series, Band: band, Bands: bands})
		}
	}
	return t
}
