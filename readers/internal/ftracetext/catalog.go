package ftracetext

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// catalogText says in which system each of the kernel's events is, and where its text has which field.
// The command layouts works that out from the kernel's format files. These are Debian's, of Linux 6.12 and 7.2.
//
//go:embed catalog.tsv
var catalogText string

type catalogEntry struct {
	system   string
	patterns []string
}

var catalog = sync.OnceValue(func() map[string]catalogEntry {
	entries := map[string]catalogEntry{}
	for line := range strings.Lines(catalogText) {
		system, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		names, pattern, hasLayout := strings.Cut(rest, "\t")
		for name := range strings.FieldsSeq(names) {
			entry := entries[name]
			if entry.system = system; hasLayout {
				entry.patterns = append(entry.patterns, pattern)
			}
			entries[name] = entry
		}
	}
	return entries
})

var octalCapture = regexp.MustCompile(`\{(\w+):o\}`)

// withCatalog returns a family that also knows what the catalog says of one event. The system is empty if the text has none.
func (f family) withCatalog(system, name string) *family {
	entry, known := catalog()[name]
	if !known || system != "" && system != entry.system || f.system == "ftrace" {
		return &f
	}
	f.system, f.layouts = entry.system, slices.Clone(f.layouts)
	for _, pattern := range entry.patterns {
		for _, capture := range octalCapture.FindAllStringSubmatch(pattern, -1) {
			f.octal = append(f.octal, capture[1])
		}
		patterns := []string{pattern}
		// Where a text at the start is empty, the blank after it is lost in the line's padding.
		if first, rest, _ := strings.Cut(pattern, "} "); rest != "" && strings.LastIndexAny(first, "{:}") == 0 {
			patterns = append(patterns, rest)
		}
		for _, pattern := range patterns {
			// A later kernel may print more.
			l := compileLayout(pattern + "{...}")
			l.isDerived = true
			f.layouts = append(f.layouts, l)
		}
	}
	return &f
}
