package perfdata

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/symbols"
)

// Why an address that is in no object has no name.
const (
	unmapped  = "no recorded mapping holds the address (as a caller, it comes from code with no frame pointers: compile with -fno-omit-frame-pointer, or record with --call-graph dwarf)"
	guestCode = "the code is a guest's or the hypervisor's (record inside the guest)"
)

// A lack is one cause of missing names or callers, and how much it affects.
type lack struct {
	why string
	// own counts the samples that were taken in such code, and callers those that only passed through it.
	own, callers int64
	objects      map[string]int64
}

// lacks is lacks by their cause.
type lacks map[string]*lack

func (all lacks) of(why string) *lack {
	if all[why] == nil {
		all[why] = &lack{why: why, objects: map[string]int64{}}
	}
	return all[why]
}

// sorted puts first what affects most samples.
func (all lacks) sorted() []*lack {
	return slices.SortedFunc(maps.Values(all), func(x, y *lack) int {
		return cmp.Or(cmp.Compare(y.own, x.own), cmp.Compare(y.callers, x.callers), cmp.Compare(x.why, y.why))
	})
}

func (l *lack) objectList() string {
	return firstFew(slices.SortedFunc(maps.Keys(l.objects), func(x, y string) int {
		return cmp.Or(cmp.Compare(l.objects[y], l.objects[x]), cmp.Compare(x, y))
	}))
}

func share(part, total int64) string {
	if part*2000 < total {
		return "under 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(total))
}

func (l *lack) shares(total int64) string {
	switch {
	case l.own == 0 && l.callers == 0:
		return "in tracepoints' fields"
	case l.callers == 0:
		return share(l.own, total) + " of samples"
	case l.own == 0:
		return "callers in " + share(l.callers, total) + " of samples"
	}
	return fmt.Sprintf("%s of samples, and callers in %s more", share(l.own, total), share(l.callers, total))
}

// warnings explains every stack that is incomplete and every address that has no name, by their share of the samples.
func (n *namer) warnings() (lines []string) {
	unnamed, unfinished, total := lacks{}, lacks{}, int64(0)
	for _, stacks := range n.stacks {
		for _, s := range stacks {
			total += s.samples
			n.countUnnamed(unnamed, s)
			n.countUnfinished(unfinished, s)
		}
	}
	if n.labelsKernel && !n.image.HasNames() {
		unnamed.of(n.image.NoName()).objects[symbols.KernelName]++
	}
	for _, l := range unfinished.sorted() {
		lines = append(lines, fmt.Sprintf("%s (%s) marked %s: %s", units.Plural(l.own, "stack"),
			share(l.own, total), incomplete.Symbol, strings.ReplaceAll(l.why, lastObjects, l.objectList())))
	}
	for _, l := range unnamed.sorted() {
		lines = append(lines, fmt.Sprintf("no symbols for %s (%s): %s", l.objectList(), l.shares(total), l.why))
	}
	return lines
}

func (n *namer) countUnnamed(unnamed lacks, s countedStack) {
	counted, leaf := make([]*lack, 0, 4), true
	for site := range s.sites() {
		if frame := n.name(site); frame.why != "" {
			l := unnamed.of(frame.why)
			l.objects[frame.Object] += s.samples
			if leaf {
				l.own, counted = l.own+s.samples, append(counted, l)
			} else if !slices.Contains(counted, l) {
				l.callers, counted = l.callers+s.samples, append(counted, l)
			}
		}
		leaf = false
	}
}

// noName says why a place has no symbol.
func noName(s site, p place) string {
	switch {
	case s.mode > perffile.ModeUser:
		return guestCode
	case p.object == nil:
		return unmapped
	}
	return p.object.NoName()
}

// lastObjects stands in a cause for the objects in which stacks end.
const lastObjects = "\x00"

func (n *namer) countUnfinished(unfinished lacks, s countedStack) {
	if s.end() == complete {
		return
	}
	var last site
	for last = range s.sites() {
	}
	l := unfinished.of(n.noCaller(s.end(), last))
	l.own += s.samples
	l.objects[n.name(last).Object] += s.samples
}

// noCaller says why a stack ends at a site, and what would help.
func (n *namer) noCaller(end ending, last site) string {
	const largestDump = 65528
	switch {
	case end == otherArch:
		return "dumps are unwound only for 64-bit programs on x86-64 and arm64 (record with --call-graph fp)"
	case end == shortCopy:
		return "the kernel could not copy the whole stack, which happens while a page of it is being faulted in"
	case end == deepStack && n.dumpSize >= largestDump:
		return "the stack is deeper than the largest dump (record with --call-graph fp)"
	case end == deepStack:
		return fmt.Sprintf("the stack is deeper than the dump of %s bytes (record with --call-graph dwarf,%d)",
			units.Count(int64(n.dumpSize)), min(4*n.dumpSize, largestDump))
	}
	switch m := n.spaces.find(last.view, last.address); {
	case m == nil || last.mode != perffile.ModeUser:
		return "no recorded mapping holds the code, as while a program starts, or after records were lost"
	case symbols.IsAnonymous(m.Path) || m.IsJIT():
		return "generated code keeps no frame pointer (for Java, -XX:+PreserveFramePointer)"
	default:
		return "in " + lastObjects + ", " + n.binary(m).NoRule()
	}
}
