package linux

import (
	"iter"
	"path"
)

// Lineage yields a cgroup, and then those above it, whose limits hold for it too.
func Lineage(cgroup string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for group := cgroup; path.IsAbs(group) && yield(group) && group != "/"; {
			group = path.Dir(group)
		}
	}
}
