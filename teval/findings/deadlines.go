package findings

// A user may state what the work of a thread or a span may take. That replaces what would be inferred.

import (
	"fmt"
	"maps"
	"slices"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// statedFor returns the deadline that the user gave to a candidate, or 0. A span is known by its name or its family.
func (s *search) statedFor(c *candidate) int64 {
	switch {
	case len(s.Deadlines) == 0 || c.from.Nature != tables.Work:
		return 0
	case c.from.Marked && !c.from.Seen:
		for _, name := range c.from.namesOf(c.in) {
			if stated := s.Deadlines[name]; stated > 0 {
				return stated
			}
		}
		return 0
	}
	return c.stated
}

func (from *source) namesOf(in *query.Instance) []string {
	name, _ := from.Key("name")
	return []string{name.Cell(in).Text, from.likeOf(in)}
}

// checkDeadlines refuses a name that nothing in the trace has, as a check in CI would then pass by mistake.
func (s *search) checkDeadlines() error {
	unknown := maps.Clone(s.Deadlines)
	for thread := 0; thread < len(s.victims) && len(unknown) > 0; thread++ {
		delete(unknown, s.lastName(model.Thread(thread)))
	}
	for _, from := range s.sources {
		if len(unknown) == 0 || from.Set == nil || !from.Marked || from.Seen {
			continue
		}
		from.Set.Whole.Each(s.ctx, 0, from.Set.Whole.Count, func(_ int, in *query.Instance) {
			for _, name := range from.namesOf(in) {
				delete(unknown, name)
			}
		})
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		return fmt.Errorf("a deadline is given for %q, but no thread or span has that name", name)
	}
	return nil
}
