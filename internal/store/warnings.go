package store

import (
	"fmt"
	"slices"

	"tracetui/internal/units"
)

// A file of noise can raise a warning for each page; these keep the list readable.
const (
	warningsPerKind = 3
	warningKinds    = 50
)

// warnings groups messages by kind, in the order the kinds were met.
type warnings struct {
	kinds   []warningKind
	further int
}

type warningKind struct {
	name     string
	messages []string
	further  int
}

func (w *warnings) add(kind, message string) {
	i := slices.IndexFunc(w.kinds, func(k warningKind) bool { return k.name == kind })
	switch {
	case i < 0 && len(w.kinds) == warningKinds:
		w.further++
	case i < 0:
		w.kinds = append(w.kinds, warningKind{name: kind, messages: []string{message}})
	case slices.Contains(w.kinds[i].messages, message):
	case len(w.kinds[i].messages) < warningsPerKind:
		w.kinds[i].messages = append(w.kinds[i].messages, message)
	default:
		w.kinds[i].further++
	}
}

func (w *warnings) lines() (lines []string) {
	for _, kind := range w.kinds {
		lines = append(lines, kind.messages...)
		if kind.further > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s more", kind.name, units.Count(kind.further)))
		}
	}
	if w.further > 0 {
		lines = append(lines, units.Plural(w.further, "more warning"))
	}
	return lines
}
