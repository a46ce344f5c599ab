package lines

import (
	"bytes"
	"io"
)

// lineEnds gives LF for each line end: CR, CR LF, or the CR CR LF of adb.
type lineEnds struct {
	io.Reader
	afterCR bool
}

func (r *lineEnds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if !r.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := p[:0]
	for _, c := range p[:n] {
		switch {
		case c != '\r' && c != '\n':
			kept = append(kept, c)
		case !r.afterCR:
			kept = append(kept, '\n')
		}
		r.afterCR = c == '\r'
	}
	return len(kept), err
}
