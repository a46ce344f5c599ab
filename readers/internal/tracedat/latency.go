package tracedat

import (
	"io"

	"tracetui/readers/internal/ftracetext"
)

// readText reads the file of a latency tracer, which holds the kernel's text in place of pages.
func (f *file) readText(buf *buffer) error {
	if err := f.index([]*cpuData{buf.text}); err != nil {
		return err
	}
	f.planJobs([]*cpuData{buf.text})
	f.b.Info.Variant += ", latency text"
	return ftracetext.ReadText(f.b, &textReader{chunkReader: f.newChunkReader(), data: buf.text, left: buf.text.chunks})
}

// A textReader joins the chunks that can be read.
type textReader struct {
	*chunkReader
	data *cpuData
	left []chunk
	text []byte
}

func (r *textReader) Read(p []byte) (int, error) {
	for ; len(r.text) == 0; r.left = r.left[1:] {
		if len(r.left) == 0 {
			return 0, io.EOF
		}
		err := r.file.b.Advance(int64(r.left[0].plain))
		if err != nil {
			return 0, err
		}
		if r.text, err = r.read(r.data, r.left[0]); err != nil {
			r.data.faults.addChunk(r.data, r.left[0], err)
			r.data.faults.report(r.file.b)
			// This keeps the halves of two lines from being read as one.
			r.text = []byte("\n")
		}
	}
	n := copy(p, r.text)
	r.text = r.text[n:]
	return n, nil
}
