package ftracetext

import (
	"path"
	"strings"

	"tracetui/internal/store"
)

// A stackTrace is an event whose frames are still being read, one to a line.
type stackTrace struct {
	open bool
	t    *BodyType
	at   place
	text []byte
}

func isFrame(trimmed []byte) bool { return hasPrefix(trimmed, "=> ") }

func (s *stackTrace) begin(t *BodyType, at place, body []byte) {
	*s = stackTrace{true, t, at, append(s.text[:0], body...)}
}

// add stops once the store would cut the event, which it then reports.
func (s *stackTrace) add(line []byte) {
	if len(s.text) <= store.MaxPayload {
		s.text = append(append(s.text, '\n'), line...)
	}
}

func (r *reader) endStack() {
	s := &r.stack
	if !s.open {
		return
	}
	if s.open = false; r.in.Unfinished {
		r.in.WarnUnfinished(r.b)
	}
	r.emit(s.at, s.t, r.begin(s.t, s.text).payload(s.at.flags))
}

// framesOf returns the Stack function of a type.
func framesOf(inKernel bool) func([]store.Frame, []byte) []store.Frame {
	return func(frames []store.Frame, payload []byte) []store.Frame {
		text, _ := bodyField.Text(payload)
		for line := range strings.Lines(text) {
			if line, ok := strings.CutPrefix(strings.TrimSpace(line), "=> "); ok {
				if frame, ok := parseFrame(strings.TrimSpace(line), inKernel); ok {
					frames = append(frames, frame)
				}
			}
		}
		return frames
	}
}

// parseFrame reads "vfs_read+0x1f/0x90 [module]", "vfs_read (ffff8e7a)", "/lib/libc.so.6[+0x1f0]" or an address.
func parseFrame(text string, inKernel bool) (frame store.Frame, ok bool) {
	const trampoline = 0x7fffffff
	if object, offset, found := strings.Cut(text, "[+"); found {
		offset, _, _ = strings.Cut(offset, "]")
		object = path.Base(object)
		return store.Frame{Symbol: object + "+" + offset, Object: object}, true
	}
	if frame.Object = "[unknown]"; inKernel {
		frame.Object = "[kernel.kallsyms]"
	}
	frame.Symbol = string(bareSymbol([]byte(text)))
	digits := strings.TrimPrefix(strings.Trim(frame.Symbol, "<>()"), "0x")
	address, isHex := store.ParseInt(digits, true)
	if !isHex || len(digits) < 8 && !strings.ContainsAny(text[:1], "<(0123456789") {
		return frame, text != "[FTRACE TRAMPOLINE]" && text != "(nil)" && text != "??"
	}
	frame.Symbol = "0x" + strings.TrimLeft(digits, "0")
	return frame, address != 0 && address != -1 && address != trampoline
}
