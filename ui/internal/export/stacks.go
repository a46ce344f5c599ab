package export

import (
	"cmp"
	"compress/gzip"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// foldedEncoder writes what flame graph tools read: frames joined by semicolons, a space and a weight.
type foldedEncoder struct{}

func openFolded(w io.Writer, _ Options) Stream { return &rowStream{w: w, encoder: foldedEncoder{}} }

func (foldedEncoder) opening(dst []byte, _ *view.Report) []byte { return dst }
func (foldedEncoder) closing(dst []byte) []byte                 { return dst }

func (foldedEncoder) rows(dst []byte, r *view.Report, from, to int, _ bool) []byte {
	for row := from; row < to; row++ {
		stack := r.Stacks[r.Sheet.ID(row)]
		for i, frame := range stack.Frames {
			if i > 0 {
				dst = append(dst, ';')
			}
			dst = append(dst, strings.ReplaceAll(text.Safe(frame), ";", ":")...)
		}
		dst = append(strconv.AppendInt(append(dst, ' '), stack.Weight, 10), '\n')
	}
	return dst
}

func writePprof(_ context.Context, w io.Writer, r *view.Report, _ Options) error {
	weight := &profile.ValueType{Type: r.Result.Value.Name, Unit: "count"}
	if r.Result.Value.Unit == analysis.Duration && !r.Clock.Ticks {
		weight.Unit = "nanoseconds"
	}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, weight}}
	locations := map[string]*profile.Location{}
	for row := range r.Sheet.Rows {
		stack := r.Stacks[r.Sheet.ID(row)]
		sample := &profile.Sample{Value: []int64{int64(stack.Count), stack.Weight}}
		for _, frame := range slices.Backward(stack.Frames) {
			if locations[frame] == nil {
				id := uint64(len(locations) + 1)
				function := &profile.Function{ID: id, Name: text.Safe(frame)}
				locations[frame] = &profile.Location{ID: id, Line: []profile.Line{{Function: function}}}
				p.Function, p.Location = append(p.Function, function), append(p.Location, locations[frame])
			}
			sample.Location = append(sample.Location, locations[frame])
		}
		p.Sample = append(p.Sample, sample)
	}
	// Profile.Write would lose the error of its last, buffered write.
	zipped := gzip.NewWriter(w)
	return cmp.Or(p.WriteUncompressed(zipped), zipped.Close())
}
