package perfscript

import (
	"bytes"
	"slices"

	"tracetui/readers/internal/lines"
)

// An opening finds the first event of a text, which may take the line after it to be sure of.
type opening struct {
	// bare is set for text with so few columns that its heads could be anything. It is cleared if they have times.
	bare     bool
	previous []byte
}

func (o opening) isIn(start []byte) bool {
	var h head
	for in := lines.NewScanner(bytes.NewReader(lines.Head(start))); in.Scan() && !hasPrefix(in.Text, "# tracer:"); {
		if found, _ := o.next(in.Text, &h); found {
			return true
		}
	}
	return false
}

// next takes a line. It reports whether h is now the first event's head, and whether that is of the line before.
func (o *opening) next(line []byte, h *head) (found, isBefore bool) {
	switch {
	case isPaddedFrame(o.previous): // the text starts inside a chain
		found = !o.bare && h.parse(line) && h.isSure()
	case o.bare:
		isBefore = o.followsBareHead(line, h)
	case h.parse(line) && h.isSure():
		found = true
	default:
		isBefore = isFrame(line) && (h.parse(o.previous) || h.parseUntimed(o.previous)) && h.leads(line)
	}
	if !found && !isBefore {
		o.previous = append(o.previous[:0], line...)
	}
	return found || isBefore, isBefore
}

// followsBareHead reports whether a line bears out that the one before is a head, which h then is.
func (o *opening) followsBareHead(line []byte, h *head) bool {
	isTimed := func(line []byte) bool {
		return h.parse(line) && h.timed && (isSite(h.body) || len(h.body) == 0 && h.hasTID)
	}
	isSource := sourceLine.Match(line)
	if (isSource || isTimed(line)) && isTimed(o.previous) {
		o.bare = false
		return true
	}
	if isFrame(line) && isPaddedFrame(line) {
		h.parseBare(o.previous)
		return true
	}
	return (isSource || h.parseBare(line)) && h.parseBare(o.previous)
}

// isSure reports whether a head could hardly be anything but perf's. Others need a frame after them.
func (h *head) isSure() bool {
	if _, _, namesObject := findObject(h.body); namesObject && isSite(h.body) {
		return h.timed || h.event != nil
	}
	if h.timed && h.hasTID {
		return h.event != nil || hasPrefix(h.body, recordPrefix)
	}
	return h.timed && bytes.IndexByte(h.event, ':') > 0
}

func isFrame(line []byte) bool { return isSite(lines.TrimLeft(line)) }

// leads reports whether a line that starts with an address is a frame of the head's. Mail and web pages may have changed its indent.
func (h *head) leads(frame []byte) bool {
	const shortestAddress = 4
	address, symbol := firstWord(lines.TrimLeft(frame))
	if _, _, namesObject := findObject(frame); namesObject || isPaddedFrame(frame) {
		return true
	}
	isAddress := len(address) >= shortestAddress && slices.ContainsFunc(address, lines.IsDigit)
	return isAddress && h.event != nil && len(h.body) == 0 && len(symbol) > 0 && !isColumn(symbol)
}

// isPaddedFrame reports whether a line's first word stands where perf puts the address of a frame.
func isPaddedFrame(line []byte) bool {
	text := lines.TrimLeft(line)
	word, _ := firstWord(text)
	return hasPrefix(line, "\t") && len(line)-len(text)+len(word) == 1+addressWidth
}
