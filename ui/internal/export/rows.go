package export

import (
	"context"
	"io"

	"tracetui/internal/parallel"
	"tracetui/internal/progress"
	"tracetui/ui/internal/view"
)

// An encoder words rows. Its rows method is called from many goroutines.
type encoder interface {
	opening(dst []byte, r *view.Report) []byte
	rows(dst []byte, r *view.Report, from, to int, first bool) []byte
	closing(dst []byte) []byte
}

// writeRows writes a format that has a line for each row.
func writeRows(ctx context.Context, w io.Writer, r *view.Report, e encoder) error {
	if _, err := w.Write(e.opening(nil, r)); err != nil {
		return err
	}
	buffers := make([][]byte, parallel.Workers())
	write := func(worker int) error {
		_, err := w.Write(buffers[worker])
		return err
	}
	for part := range r.Parts() {
		encode := func(worker, from, to int) {
			buffers[worker] = e.rows(buffers[worker][:0], part, from, to, part == r && from == 0)
		}
		if err := inBlocks(ctx, part.Sheet.Rows, rowsAtOnce(part, 4096), encode, write); err != nil {
			return err
		}
	}
	_, err := w.Write(e.closing(nil))
	return err
}

// rowsAtOnce lowers the usual size of a block of rows for deep stacks, so that it takes a few megabytes at most.
func rowsAtOnce(r *view.Report, usual int) int {
	const budget = 4 << 20
	if r.Stacks == nil {
		return usual
	}
	return min(budget/(r.Stacks.Longest+1)+1, usual)
}

// inBlocks has all cores encode blocks of rows, each of which then waits its turn to be written.
func inBlocks(ctx context.Context, rows, blockRows int, encode func(worker, from, to int), write func(worker int) error) error {
	turns := make([]chan error, parallel.Pieces(rows, blockRows)+1)
	for i := range turns {
		turns[i] = make(chan error, 1)
	}
	turns[0] <- nil
	return parallel.For(ctx, len(turns)-1, func(worker, block int) (err error) {
		// Even a panic must pass the turn on.
		defer func() { turns[block+1] <- err }()
		from := block * blockRows
		encode(worker, from, from+min(blockRows, rows-from))
		if err = <-turns[block]; err == nil {
			err = write(worker)
			progress.Report(ctx, from, rows)
		}
		return err
	})
}
