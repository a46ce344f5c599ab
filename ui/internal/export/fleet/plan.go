package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tracetui/ui/internal/export/parquet"
)

// A plan is what an export will do to the folder as it now is.
type plan struct {
	Part
	// root is Ticks or "".
	root, file string
	replaces   []string
	// upgrades is set for the first export to a folder of version 1.
	upgrades bool
}

func (p plan) noteFor(subfolder string) string {
	if subfolder != catalog {
		return ""
	}
	note, _ := json.Marshal(p.Part) // Its types cannot fail.
	return string(note)
}

// A stored part is one that is in the folder.
type stored struct {
	Part
	file string
}

type planner struct {
	Trace
	folder   string
	from, to int64
	older    map[string]older // by path
}

// A survey is what the folder holds, as far as one trace is concerned.
type survey struct {
	own []stored
	// taken has the hashes of the other traces' names.
	taken              map[string]bool
	files              []string
	hasOlder, hasNewer bool
}

func (p *planner) plan() (plan, error) {
	next := plan{Part: Part{Trace: strings.ToValidUTF8(p.Path, "\uFFFD"), From: p.from, To: p.to}}
	if p.Info().Ticks {
		next.root = Ticks
	}
	if p.LacksStart {
		next.From = max(next.From, p.Info().Start)
	}
	if p.LacksEnd {
		next.To = min(next.To, p.Info().End)
	}
	next.IsWhole = next.HasAllTimes() && !p.isPartial()
	if p.Len() == 0 && p.isPartial() {
		return plan{Part: Part{Trace: next.Trace, From: 1}}, nil
	}
	found, err := p.survey(next.Part)
	if err != nil {
		return next, err
	}
	if len(found.own) > 0 {
		next.Trace = found.own[0].Trace
	}
	if found.taken[shortHash(next.Trace)] {
		next.Trace += "#" + contentHash(p.Trace)[:12]
	}
	if next.replaces, err = p.fitAmong(&next.Part, found.own); err != nil {
		return next, err
	}
	// Version 1 wrote the catalog last, so any files of this path that it does not list are of an export that failed.
	if unfinished := p.olderFileName(); !slices.Contains(found.files, unfinished) {
		next.replaces = append(next.replaces, unfinished)
	}
	next.Events = p.eventsIn(next.From, next.To)
	next.file, next.upgrades = fileNameOf(p.Trace, next.Part), found.hasOlder && !found.hasNewer
	return next, nil
}

func (t Trace) isPartial() bool { return t.LacksStart || t.LacksEnd || t.LacksEvents }

func (p *planner) survey(asked Part) (survey, error) {
	s := survey{taken: map[string]bool{}}
	content := contentHash(p.Trace)
	for _, subfolder := range []string{catalog, path.Join(Ticks, catalog)} {
		files, err := list(p.folder, subfolder)
		if err != nil {
			return s, err
		}
		s.files = append(s.files, files...)
		for _, file := range files {
			full := filepath.Join(p.folder, subfolder, file)
			switch hashes := fileName.FindStringSubmatch(file); {
			case hashes != nil && hashes[1] == content:
				part, err := notedPart(full)
				if err != nil {
					return s, err
				}
				s.own, s.hasNewer = append(s.own, stored{part, file}), true
			case hashes != nil:
				s.taken[hashes[2]], s.hasNewer = true, true
			case olderName.MatchString(file):
				old := p.examine(full, asked)
				if s.hasOlder = true; old.isSame {
					s.own = append(s.own, stored{old.Part, file})
				} else {
					s.taken[shortHash(old.Trace)] = true
				}
			}
		}
	}
	return s, nil
}

func notedPart(path string) (part Part, err error) {
	file, err := parquet.Open(path)
	if err != nil {
		return part, err
	}
	if err := json.Unmarshal([]byte(file.Note), &part); err != nil {
		return part, fmt.Errorf("cannot read the note in %s: %w", path, err)
	}
	return part, nil
}

var errOverlap = errors.New("the folder has another part of this trace, with some of the same events and some others: " +
	"export a part that has both, or use another folder")

// fitAmong returns the files of the parts that a new one has all of, and cuts from it the times that the others have.
func (p *planner) fitAmong(next *Part, parts []stored) (replaces []string, err error) {
	for _, old := range parts {
		from, to := max(next.From, old.From), min(next.To, old.To)
		if from > to {
			continue
		}
		if old.IsWhole && !next.IsWhole {
			next.From, next.To = 1, 0
			return nil, nil
		}
		here := p.eventsIn(from, to)
		lacking := without(here, old.Events)
		switch {
		case from == old.From && to == old.To && (!p.LacksEvents || without(old.Events, here) == nil):
			replaces = append(replaces, old.file)
			continue
		case lacking != nil && len(lacking) == len(here):
			continue
		case lacking != nil:
			return nil, errOverlap
		case from == next.From && to == next.To:
			next.From, next.To = 1, 0
		case from == next.From:
			next.From = to + 1
		case to == next.To:
			next.To = from - 1
		default:
			return nil, errOverlap
		}
		// What is left may lie otherwise among the parts.
		return p.fitAmong(next, parts)
	}
	return replaces, nil
}

// without returns the names that a sorted list lacks.
func without(names, sorted []string) (rest []string) {
	for _, name := range names {
		if _, found := slices.BinarySearch(sorted, name); !found {
			rest = append(rest, name)
		}
	}
	return rest
}

// Rows returns the range of the events from one time to another, both included.
func (t Trace) Rows(from, to int64) (first, end int) {
	first = t.Search(from)
	return first, max(first, t.Search(min(to, t.Info().End)+1))
}

// eventsIn returns the sorted names of the events that were loaded from one time to another.
func (t Trace) eventsIn(from, to int64) []string {
	first, end := t.Rows(from, to)
	names, types := map[string]bool{}, t.Types()
	for i, typ := range types {
		for range t.EventsOf(types[i:i+1], first, end) {
			names[strings.ToValidUTF8(typ.Name(), "\uFFFD")] = true
			break
		}
	}
	return slices.Sorted(maps.Keys(names))
}
