// Package suggest words the error for a name that does not exist.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// listed is the most names that an error spells out when none is near.
const listed = 12

// Unknown returns an error that says there is no such thing, and offers the
// nearest known name or else a few of them.
func Unknown(thing, name string, known []string) error { return &unknown{thing, name, known} }

// An unknown is worded only if it is shown. Many are made merely to learn that a name does not exist.
type unknown struct {
	thing, name string
	known       []string
}

func (u *unknown) Error() string {
	thing, name, known := u.thing, u.name, u.known
	if near, ok := Nearest(name, known); ok {
		return fmt.Sprintf("unknown %s %q: did you mean %s?", thing, name, near)
	}
	switch {
	case len(known) == 0:
		return fmt.Sprintf("unknown %s %q: there are none", thing, name)
	case len(known) > listed:
		known = append(slices.Clone(known[:listed]), "...")
	}
	return fmt.Sprintf("unknown %s %q: choose from %s", thing, name, strings.Join(known, ", "))
}

// Nearest returns the known name that is fewest edits from name, if a slip could explain the difference.
func Nearest(name string, known []string) (string, bool) {
	const longestName = 200
	name = strings.ToLower(name[:min(len(name), longestName)])
	best, fewest := "", len(name)/3+2
	for _, candidate := range known {
		lower := strings.ToLower(candidate[:min(len(candidate), longestName)])
		n := levenshtein.ComputeDistance(name, lower)
		if len(name) > 2 && strings.Contains(lower, name) {
			n = min(n, 2)
		}
		if n < fewest {
			best, fewest = candidate, n
		}
	}
	return best, best != ""
}
