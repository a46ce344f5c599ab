package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"tracetui/internal/suggest"
	"tracetui/ui/internal/view"
)

// Format is a way of writing. Its values are those of --format.
type Format string

// The formats that other packages name.
const (
	Text Format = "text"
	CSV  Format = "csv"
	Dat  Format = "dat"
)

// A declaration is all that the program knows of a format.
type declaration struct {
	name Format
	// endings of a file's name pick the format. The first is the usual one.
	endings []string
	// holds says what the format is good for, in help and in the error for a view that it does not suit.
	holds string
	// shows lists the only ways of showing a table that the format suits; the first is its default, and "" leaves that to render.
	// With none it suits every view.
	shows []view.Show
	// binary keeps it off a terminal.
	binary bool
	// timeline is set if it holds a timeline whatever the view, of all threads and CPUs unless the view names some.
	timeline bool
	// render is set if it draws on more of the trace than the view's own report, and computes the report that it starts from.
	render func(*view.Session, context.Context, view.View) (*view.Report, error)
	write  func(context.Context, io.Writer, *view.Report, Options) error
}

var stackShows = []view.Show{view.Flame, view.Profile}

// formats drives --format, the endings after -o, help, completion and the explorer's export.
var formats = []declaration{
	{name: Text, endings: []string{".txt"}, write: writeText},
	{name: CSV, endings: []string{".csv"}, write: writeCSV},
	{name: "json", endings: []string{".json"}, write: writeJSON},
	{name: "parquet", endings: []string{".parquet"}, binary: true, write: writeParquet},
	{name: "folded", endings: []string{".folded"}, holds: "the stacks of a table", shows: stackShows, render: (*view.Session).RenderStacks, write: writeFolded},
	{name: "pprof", endings: []string{".pprof", ".pb.gz"}, holds: "the stacks of a table", shows: stackShows, binary: true, render: (*view.Session).RenderStacks, write: writePprof},
	{name: "chrome", endings: []string{".trace.json"}, timeline: true, render: renderForTimeline, write: writeChrome},
	{
		name: "svg", endings: []string{".svg"}, holds: "the flame graph or the histogram of a table",
		shows: []view.Show{"", view.Flame, view.Histogram, view.Profile}, render: renderPicture, write: writeSVG,
	},
	{name: "html", endings: []string{".html", ".htm"}, render: (*view.Session).Render, write: writeHTML},
	{name: Dat, endings: []string{".dat"}, binary: true, timeline: true, render: renderWindow, write: writeDat},
}

// declaration panics for a format that did not come from Choose or a constant.
func (f Format) declaration() *declaration {
	return &formats[slices.IndexFunc(formats, func(d declaration) bool { return d.name == f })]
}

// Names lists the values of --format.
func Names() (names []string) {
	for _, d := range formats {
		names = append(names, string(d.name))
	}
	return names
}

// Endings lists the usual ending of each format that can hold a view, whose table may be known to have no stacks.
func Endings(v view.View, lacksStacks bool) (endings []string) {
	for _, d := range formats {
		fits := d.shows == nil || view.NamesTable(v.Query)
		if fits && !(lacksStacks && slices.Equal(d.shows, stackShows)) {
			endings = append(endings, d.endings[0])
		}
	}
	return endings
}

// Choose returns the format that has a name or, with no name, the one that the ending of a path picks.
// It returns "" if neither says.
func Choose(name, path string) (Format, error) {
	if name != "" {
		if !slices.Contains(Names(), name) {
			return "", suggest.Unknown("format", name, Names())
		}
		return Format(name), nil
	}
	// The longest ending wins, as one may end with another.
	var chosen Format
	longest := 0
	for _, d := range formats {
		for _, ending := range d.endings {
			if len(ending) > longest && strings.HasSuffix(strings.ToLower(path), ending) {
				chosen, longest = d.name, len(ending)
			}
		}
	}
	return chosen, nil
}

// IsBinary reports whether the format must be kept off a terminal.
func (f Format) IsBinary() bool { return f.declaration().binary }

// IsTimeline reports whether the format needs no thread or CPU to be named for a timeline.
func (f Format) IsTimeline() bool { return f.declaration().timeline }

// ReadsTrace reports whether the format needs a whole trace to be loaded, whatever the view needs.
func (f Format) ReadsTrace() bool { return f.declaration().render != nil }

// Fit gives a view that does not say how it is shown the format's default, and refuses one that the format cannot hold.
func (f Format) Fit(v view.View) (view.View, error) {
	d := f.declaration()
	if d.shows == nil {
		return v, nil
	}
	v.Show = cmp.Or(v.Show, d.shows[0])
	if !view.NamesTable(v.Query) || !slices.Contains(d.shows, v.Show) {
		return v, fmt.Errorf("only %s can be written as %s", d.holds, f)
	}
	return v, nil
}

// FitSeveral is Fit for a table of several traces, which has no timeline and no stacks.
func (f Format) FitSeveral(v view.View) (view.View, error) {
	if f.IsTimeline() {
		return v, fmt.Errorf("%s is made of one trace", f)
	}
	if slices.Contains(f.declaration().shows, view.Histogram) {
		v.Show = cmp.Or(v.Show, view.Histogram)
	}
	return f.Fit(v)
}

// Force is Fit for a view that is on the screen: if the format cannot hold it, the same instances are shown the format's way.
func (f Format) Force(v view.View) (view.View, error) {
	if shows := f.declaration().shows; shows != nil && !slices.Contains(shows, v.Show) {
		v.Show, v.Sort = "", nil
	}
	// The screen has every lane, and the view names only those that are pinned or selected.
	if f.IsTimeline() && v.Show == "" {
		v.Tasks, v.CPUs = nil, nil
	}
	return f.Fit(v)
}

// Render computes as much of a view as the format needs.
func (f Format) Render(ctx context.Context, s *view.Session, v view.View) (*view.Report, error) {
	if render := f.declaration().render; render != nil {
		return render(s, ctx, v)
	}
	return s.Render(ctx, v)
}
