package ftracetext

import (
	"bytes"

	"tracetui/readers/internal/lines"
)

// Sniff reports whether a file's start holds ftrace text, be it one line in a log.
func Sniff(start []byte) bool {
	text := lines.Head(start)
	if wrapper, _, _ := findWrapper(text); wrapper != bare {
		return true
	}
	var heads headParser
	for in := lines.NewScanner(bytes.NewReader(text)); in.Scan(); {
		line := lines.TrimLeft(in.Text)
		if isTraceLine(&heads, line) || prefixBeforeRemark(line) > 0 {
			return lines.IsText(start) || in.Number == 1
		}
	}
	return false
}

func isTraceLine(heads *headParser, line []byte) bool {
	var h head
	var g graphColumns
	if _, ok := heads.parse(line, &h); ok || heads.runOn {
		return true
	}
	if rest, ok := parseGraphHead(line, &h); ok {
		return g.parse(rest) && g.isWhole()
	}
	if rest, hasCPU := parseUntimedHead(line, &h); g.parse(rest) && g.barred && g.isWhole() {
		return hasCPU || g.duration != noDuration
	}
	return new(blkLine).parseClassic(line, &h) || isHeader(line) || lossLine.Match(line)
}
