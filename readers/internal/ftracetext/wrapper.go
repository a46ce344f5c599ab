package ftracetext

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"

	"github.com/klauspost/compress/zlib"

	"tracetui/readers/internal/source"
)

// A wrapper is what Android's tools put around the kernel's text, named as Info.Variant gives it.
type wrapper string

const (
	bare   wrapper = ""
	inZlib wrapper = "atrace, zlib"
	inHTML wrapper = "systrace HTML"
)

var (
	zlibStart   = regexp.MustCompile(`(?m)^TRACE:(\r*\n)[\r\n]*x`)
	htmlStart   = regexp.MustCompile(`(?is)^\s*<(?:!doctype html|html).*(?:<title>Android System Trace|<script class="trace-data"|var linuxPerfData)`)
	markupStart = regexp.MustCompile(`(?i)^\s*(?:<!doctype html|<html)`)
)

// findWrapper also returns where a zlib stream starts, and the line end that stood before it.
func findWrapper(start []byte) (w wrapper, offset int, lineEnd []byte) {
	if htmlStart.Match(start) {
		return inHTML, 0, nil
	}
	const zlibCheck = 31 // divides the two bytes of a zlib header
	if at := bytes.Index(start, []byte("TRACE:")); at >= 0 {
		start = start[at:]
		if m := zlibStart.FindSubmatchIndex(start); m != nil && m[1] < len(start) && ('x'<<8|int(start[m[1]]))%zlibCheck == 0 {
			return inZlib, at + m[1] - 1, bytes.Clone(start[m[2]:m[3]])
		}
	}
	return bare, 0, nil
}

// unwrap returns the lines inside a wrapper. Those of HTML are left for a page to pick out.
func unwrap(r io.Reader) (io.Reader, wrapper, error) {
	start := make([]byte, source.HeadSize)
	// The decoder repeats its error, so a fault here is met again in its place.
	n, _ := io.ReadFull(r, start)
	start = start[:n]
	w, offset, lineEnd := findWrapper(start)
	if w == bare && markupStart.Match(start) {
		more, _ := io.ReadAll(io.LimitReader(r, source.SearchSize))
		start = append(start, more...)
		w, offset, lineEnd = findWrapper(start)
	}
	r = io.MultiReader(bytes.NewReader(start[offset:]), r)
	if w != inZlib {
		return r, w, nil
	}
	inflated, err := zlib.NewReader(adbReader{bufio.NewReader(r), lineEnd})
	if err != nil {
		return nil, w, fmt.Errorf("damaged compressed atrace data: %w", err)
	}
	return inflated, w, nil
}

// An adbReader undoes what adb's terminal does to each LF, even in binary data.
type adbReader struct {
	in      *bufio.Reader
	lineEnd []byte
}

func (r adbReader) Read(dst []byte) (n int, err error) {
	rest := r.lineEnd[1:]
	for n = range dst {
		if dst[n], err = r.in.ReadByte(); err != nil {
			return n, err
		}
		if dst[n] != r.lineEnd[0] {
			continue
		}
		if next, _ := r.in.Peek(len(rest)); bytes.Equal(next, rest) {
			dst[n] = '\n'
			_, _ = r.in.Discard(len(rest))
		}
	}
	return len(dst), nil
}
