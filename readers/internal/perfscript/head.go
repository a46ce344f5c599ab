package perfscript

import (
	"bytes"
	"math"
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
)

// A head is the columns before an event's body. perf script -F can leave out any of them:
//
//	COMM PID/TID [CPU] MISC DATE TIME: PERIOD EVENT: BODY
type head struct {
	comm        []byte
	pid, tid    int32 // pid is 0 unless both are printed
	cpu         int
	time        int64
	period      []byte
	event, body []byte
	hasTID      bool
	timed       bool
}

// longestComm is what the kernel keeps of a name.
const longestComm = 15

// firstWord splits text that starts with no blank, and returns a rest that starts with none.
func firstWord(text []byte) (word, rest []byte) {
	end := lines.Span(text, func(c byte) bool { return !lines.IsBlank(c) })
	return text[:end], lines.TrimLeft(text[end:])
}

// lastWord splits text that ends with no blank, and returns a rest that ends with none.
func lastWord(text []byte) (rest, word []byte) {
	start := len(text)
	for start > 0 && !lines.IsBlank(text[start-1]) {
		start--
	}
	return lines.TrimRight(text[:start]), text[start:]
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// consistsOf reports whether text has some bytes, and only those of a set.
func consistsOf(text []byte, set string) bool {
	return len(text) > 0 && len(bytes.TrimLeft(text, set)) == 0
}

// decimal reads digits, and fails if there are none or they are beyond limit.
func decimal(text []byte, limit int64) (int64, bool) {
	const maxDigits = 19
	var n uint64
	for _, c := range text {
		if !lines.IsDigit(c) {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	return int64(n), len(text) > 0 && len(text) <= maxDigits && n <= uint64(limit)
}

// taskID reads a pid or a tid, which is -1 for a thread that has been reaped.
func taskID(text []byte) (int32, bool) {
	if string(text) == "-1" {
		return store.NoPID, true
	}
	id, ok := decimal(text, math.MaxInt32)
	return int32(id), ok
}

// taskIDs reads "TID" or "PID/TID".
func taskIDs(text []byte) (pid, tid int32, ok bool) {
	first, second, both := bytes.Cut(text, []byte("/"))
	if !both {
		tid, ok = taskID(first)
		return 0, tid, ok
	}
	pid, isPID := taskID(first)
	tid, isTID := taskID(second)
	return max(pid, 0), tid, isPID && isTID
}

// timestamp reads seconds with six decimals or more.
func timestamp(text []byte) (int64, bool) {
	const second, microDigits, nanoDigits = 1_000_000_000, 6, 9
	whole, decimals, _ := bytes.Cut(text, []byte("."))
	seconds, isWhole := decimal(whole, store.MaxTime/second)
	fraction, isFraction := decimal(decimals, store.MaxTime)
	if !isWhole || !isFraction || len(decimals) < microDigits {
		return 0, false
	}
	if len(decimals) > nanoDigits {
		// A 32-bit perf overflows when it takes the seconds off, and prints what is left as the decimals.
		time := int64(uint32(seconds*second)) + fraction
		return time, time/second == seconds
	}
	for range nanoDigits - len(decimals) {
		fraction *= 10
	}
	return seconds*second + fraction, true
}

// unpaddedTimestamp reads a time of simpleperf's older report_sample.py, in which "7.100" is 7 s and 100 µs.
func unpaddedTimestamp(text []byte) (int64, bool) {
	const zeros = "000000"
	whole, micros, found := bytes.Cut(text, []byte("."))
	if !found || len(micros) == 0 || len(micros) > len(zeros) {
		return 0, false
	}
	return timestamp(slices.Concat(whole, []byte("."+zeros[len(micros):]), micros))
}

func startsWithPeriod(text []byte) bool {
	period, event := firstWord(text)
	return consistsOf(period, "0123456789") && bytes.HasSuffix(lines.TrimRight(event), []byte(":"))
}

// parse reads a line that has a time, an event's name, or both: the first word that ends in a colon and fits.
func (h *head) parse(line []byte) bool {
	// A thread's name may have a colon too, but is short.
	const widestHead = 160
	for at := 0; at < min(len(line), widestHead); at++ {
		if line[at] != ':' || at+1 < len(line) && !lines.IsBlank(line[at+1]) {
			continue
		}
		before, word := lastWord(line[:at])
		after := lines.TrimLeft(line[at+1:])
		time, isTime := timestamp(word)
		if !isTime && bytes.HasSuffix(before, []byte("]")) && startsWithPeriod(after) {
			time, isTime = unpaddedTimestamp(word)
		}
		if isTime {
			*h = head{time: time, timed: true}
			h.parseTask(before)
			h.parseEvent(after)
			return true
		}
		if h.parseUntimed(before) && len(word) > 0 && !hasTime(after) {
			h.event, h.body = word, after
			return true
		}
	}
	return false
}

// hasTime reports whether the columns of a timed head are still to come, as after the name "a 1 b:".
func hasTime(text []byte) bool {
	for range 6 {
		var word []byte
		word, text = firstWord(text)
		if word, found := bytes.CutSuffix(word, []byte(":")); found {
			_, ok := timestamp(word)
			return ok
		}
	}
	return false
}

// parseUntimed reads "COMM TID [CPU] PERIOD", and reports whether the tid is there. A single number is told by its width.
func (h *head) parseUntimed(text []byte) bool {
	const periodWidth, mostTIDDigits = 10, 7
	text = lines.TrimRight(text)
	before, last := lastWord(text)
	if _, isNumber := decimal(last, math.MaxInt64); isNumber {
		*h = head{period: last}
		h.parseTask(before)
		width := len(text) - len(before) - min(len(before), 1)
		if h.hasTID || width == periodWidth || len(last) > mostTIDDigits || h.cpu != store.NoCPU {
			return h.hasTID
		}
	}
	*h = head{}
	h.parseTask(text)
	return h.hasTID
}

// parseBare reads a line with no time, of which any column may be missing. It reports whether it ends in an address and a name.
func (h *head) parseBare(line []byte) (hasSite bool) {
	var event, body []byte
	for at := 0; at < len(line) && body == nil; {
		word, rest := firstWord(lines.TrimLeft(line[at:]))
		end := len(line) - len(lines.TrimLeft(line[at:])) + len(word)
		if _, isAddress := hexadecimal(word); isAddress && end-at > addressWidth {
			line, body = line[:at], lines.TrimLeft(line[at:])
		} else if name, isEvent := bytes.CutSuffix(word, []byte(":")); isEvent && len(name) > 0 {
			line, event, body = line[:at], name, rest
		}
		at = end
	}
	h.parseUntimed(line)
	h.event, h.body = event, body
	_, site := cutSite(body)
	return site != nil
}

// parseTask reads the columns before the time. It goes from right to left, since a name may have blanks.
func (h *head) parseTask(text []byte) {
	h.cpu = store.NoCPU
	rest, word := lastWord(text)
	if bytes.Count(word, []byte(":")) == 2 && consistsOf(word, "0123456789:.") { // -F tod, after its date
		text, _ = lastWord(rest)
		rest, word = lastWord(text)
	}
	if len(rest) > 0 && !lines.IsDigit(word[0]) && word[0] != '[' && consistsOf(word, "KUHGgMESp") { // -F misc
		text = rest
		rest, word = lastWord(text)
	}
	if len(word) > 2 && word[0] == '[' && word[len(word)-1] == ']' {
		// A sample with no CPU prints as [-01].
		cpu, isCPU := decimal(word[1:len(word)-1], math.MaxInt32)
		if isCPU {
			h.cpu = int(cpu)
		}
		if isCPU || string(word) == "[-01]" {
			text = rest
			rest, word = lastWord(text)
		}
	}
	if h.pid, h.tid, h.hasTID = taskIDs(word); h.hasTID {
		text = rest
	}
	h.comm = lines.TrimLeft(text)
}

// parseEvent reads what follows the time.
func (h *head) parseEvent(text []byte) {
	h.body = text
	if hasPrefix(text, recordPrefix) {
		return
	}
	word, rest := firstWord(text)
	if _, isNumber := decimal(word, math.MaxInt64); isNumber {
		next, afterNext := firstWord(rest)
		// With no event's name between them, an address of digits alone could be taken for a period.
		if _, isAddress := hexadecimal(next); isAddress || len(next) == 0 || next[len(next)-1] == ':' {
			h.period, h.body = word, rest
			word, rest = next, afterNext
		}
	}
	if name, found := bytes.CutSuffix(word, []byte(":")); found && len(name) > 0 {
		h.event, h.body = name, rest
	}
}
