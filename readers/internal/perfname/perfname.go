// Package perfname holds what the readers of perf.data and perf script must agree on: the names of events, and their fields.
package perfname

import (
	"regexp"
	"slices"
	"strings"

	"tracetui/internal/store"
)

var modifiers = regexp.MustCompile(`:[ukhpPGHSDIWebRX]+(/?)$`)

// WithoutModifiers turns cycles:P into cycles.
func WithoutModifiers(name string) string { return modifiers.ReplaceAllString(name, "$1") }

var withTerms = regexp.MustCompile(`^([^/]+)/([^/]*)/(\w*)$`)

// Plain lists the shorter names that select an event too: page-faults for page-faults/period=1/,
// and for a hybrid processor's cpu_core/cycles/P, cpu_core/cycles/ and cycles.
func Plain(name string) []string {
	parts := withTerms.FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	outer, modifiers := parts[1], parts[3]
	first, _, _ := strings.Cut(parts[2], ",")
	first = strings.TrimPrefix(first, "event=")
	isTerm := first == "" || strings.Contains(first, "=") || strings.HasPrefix(first, "0x")
	switch {
	case isTerm && isCorePMU(outer):
		return nil
	case isTerm:
		return []string{outer}
	case modifiers == "":
		return []string{first}
	}
	return []string{first, first + ":" + modifiers, outer + "/" + parts[2] + "/"}
}

func isCorePMU(name string) bool {
	return name == "cpu" || strings.HasPrefix(name, "cpu_") || strings.HasPrefix(name, "armv")
}

// HasOption reports whether a command line gives perf any of some options.
func HasOption(command string, names ...string) bool {
	options, _, _ := strings.Cut(command, " -- ")
	return slices.ContainsFunc(strings.Fields(options), func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(names, name)
	})
}

// SwitchType describes a context-switch record. Only a CPU-wide one names the other thread.
func SwitchType(cpuWide bool) *store.Type {
	t := &store.Type{System: "perf", Name: "context_switch", Fields: []store.Field{
		{Name: "out", Kind: store.Uint, Size: 1},
		{Name: "preempt", Kind: store.Uint, Offset: 1, Size: 1},
	}}
	if cpuWide {
		t.Fields = append(t.Fields, store.Field{Name: "other_pid", Kind: store.Int, Offset: 2, Size: 4})
	}
	return t
}
