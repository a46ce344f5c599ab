package export

import (
	"context"
	"io"
	"strings"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// foldedEncoder writes what flame graph tools read: frames joined by semicolons, a space and a weight.
// The baseline's weight comes before that, as they expect for a differential graph.
type foldedEncoder struct {
	names []string // by node
}

func writeFolded(ctx context.Context, w io.Writer, r *view.Report, _ Options) error {
	return writeRows(ctx, w, r, &foldedEncoder{})
}

func (e *foldedEncoder) opening(dst []byte, r *view.Report) []byte {
	for _, node := range r.Stacks.Nodes {
		e.names = append(e.names, strings.ReplaceAll(text.Safe(node.Name), ";", ":"))
	}
	return dst
}

func (e *foldedEncoder) name(node int) string { return e.names[node] }

func (e *foldedEncoder) rows(dst []byte, r *view.Report, from, to int, _ bool) []byte {
	stacks, unit := r.Stacks, r.Result.ValueColumn().Unit
	for row := from; row < to; row++ {
		id := r.Sheet.ID(row)
		node := &stacks.Nodes[stacks.Rows[id]]
		dst = append(dst, stacks.Line(id, e.name)...)
		if stacks.Compared {
			dst = view.Exact(append(dst, ' '), unit, node.BaseWeight)
		}
		dst = append(view.Exact(append(dst, ' '), unit, node.Weight), '\n')
	}
	return dst
}

func (*foldedEncoder) closing(dst []byte) []byte { return dst }
