package ftracetext

import (
	"bytes"

	"tracetui/readers/internal/lines"
)

// freeBanner is how many lines may stand above a trace without counting against it.
const freeBanner = 20

// Sniff reports whether a file starts like ftrace text. Prose that quotes a
// trace does not: a header must come first, or most lines must be a trace's.
func Sniff(start []byte) bool {
	text := lines.Head(start)
	if wrapper, _, _ := findWrapper(text); wrapper != bare {
		return true
	}
	var heads headParser
	var h head
	banner, ours, others := 0, 0, 0
	for in := lines.NewScanner(bytes.NewReader(text)); in.Scan(); {
		line := trimLeft(in.Text)
		_, isEvent := heads.parse(line, &h)
		_, isCall := parseGraphHead(line, &h)
		switch {
		case ours == 0 && bytes.IndexByte(line, 0) >= 0:
			return false
		case banner == 0 && isHeader(line):
			return true
		case isHeader(line):
			ours++
		case len(line) == 0 || framingLine.Match(line) || isFrame(line):
		case isEvent || isCall || heads.runOn || lossLine.Match(line) || untimedCall.Match(line):
			ours++
		case ours == 0:
			banner++
		case !in.Unfinished:
			others++
		}
	}
	return ours > others+max(banner-freeBanner, 0)
}
