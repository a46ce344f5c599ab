package perfdata

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/symbols"
)

// A mapping is a range of addresses that holds code.
type mapping struct {
	perffile.Mmap
	kernel bool
	// function is set for code that the kernel generated. Path is then its name.
	function bool
}

// A space is the address space of one process. Nothing tells of unmapping, so
// it only grows, and later mappings cover earlier ones.
type space struct {
	pid      int32
	parent   view // as it was at the fork
	mappings []*mapping
	index    func() *rangeIndex
}

// A view is a space as it was when it had so many mappings. The zero view is empty.
type view struct{ space, mappings uint32 }

// A history is the views that a pid had, in time order.
type history []datedView

type datedView struct {
	from int64
	view
}

func (h history) at(time int64) view {
	if n := sort.Search(len(h), func(i int) bool { return h[i].from > time }); n > 0 {
		return h[n-1].view
	}
	return view{}
}

func (h history) latest() view {
	if len(h) == 0 {
		return view{}
	}
	return h[len(h)-1].view
}

// spaces is every address space over time. It does not change once it is made.
type spaces struct {
	all       []*space // the first stands for none
	processes map[int32]history
	// kernel has modules and generated code. The image is apart, since old files let it cover everything.
	kernel history
	image  *mapping
}

func newSpaces(changes []change) spaces {
	s := spaces{all: []*space{nil}, processes: map[int32]history{}}
	for _, c := range changes {
		switch m, f := c.mapping, c.fork; {
		case f != nil && f.PID != f.ParentPID && f.PID == f.TID && !f.fromProc:
			child := s.open(f.PID, s.processes[f.ParentPID].latest())
			s.processes[f.PID] = append(s.processes[f.PID], datedView{c.time, child})
		case m == nil:
		case m.kernel && strings.HasPrefix(m.Path, strings.TrimSuffix(symbols.KernelName, "]")):
			s.image = m
		case m.kernel:
			s.kernel = s.extend(s.kernel, c.time, m)
		default:
			s.processes[m.PID] = s.extend(s.processes[m.PID], c.time, m)
		}
	}
	return s
}

func (s *spaces) open(pid int32, parent view) view {
	opened := &space{pid: pid, parent: parent}
	opened.index = sync.OnceValue(func() *rangeIndex { return newRangeIndex(opened.mappings) })
	// A parent that has mapped nothing itself need not be searched.
	if parent.space != 0 && parent.mappings == 0 {
		opened.parent = s.all[parent.space].parent
	}
	s.all = append(s.all, opened)
	return view{space: uint32(len(s.all) - 1)}
}

func (s *spaces) extend(h history, time int64, m *mapping) history {
	v := h.latest()
	if v.space == 0 {
		v = s.open(m.PID, view{})
	}
	s.all[v.space].mappings = append(s.all[v.space].mappings, m)
	v.mappings++
	return append(h, datedView{time, v})
}

// find returns the mapping that held an address, or nil.
func (s *spaces) find(v view, address uint64) *mapping {
	for ; v.space != 0; v = s.all[v.space].parent {
		if i := s.all[v.space].index().latest(address, int32(v.mappings)); i >= 0 {
			return s.all[v.space].mappings[i]
		}
	}
	return nil
}

// A rangeIndex is a segment tree over the bounds of mappings: one tree answers for every view of a space.
type rangeIndex struct {
	bounds []uint64
	// nodes lists, in order, the mappings that cover all of a node's range. Leaves start at len(bounds).
	nodes [][]int32
}

func newRangeIndex(mappings []*mapping) *rangeIndex {
	end := func(m *mapping) uint64 { return m.Start + min(m.Size, ^m.Start) }
	x := &rangeIndex{}
	for _, m := range mappings {
		x.bounds = append(x.bounds, m.Start, end(m))
	}
	slices.Sort(x.bounds)
	x.bounds = slices.Compact(x.bounds)
	x.nodes = make([][]int32, 2*len(x.bounds))
	for i, m := range mappings {
		for from, to := x.leaf(m.Start), x.leaf(end(m)); from < to; from, to = (from+1)/2, to/2 {
			if from%2 == 1 {
				x.nodes[from] = append(x.nodes[from], int32(i))
			}
			if to%2 == 1 {
				x.nodes[to-1] = append(x.nodes[to-1], int32(i))
			}
		}
	}
	return x
}

// leaf returns the node for an address, or 0 if it is below all bounds.
func (x *rangeIndex) leaf(address uint64) int {
	if n := sort.Search(len(x.bounds), func(i int) bool { return x.bounds[i] > address }); n > 0 {
		return len(x.bounds) + n - 1
	}
	return 0
}

// latest returns the last of the first count mappings that holds an address, or -1.
func (x *rangeIndex) latest(address uint64, count int32) int32 {
	found := int32(-1)
	for node := x.leaf(address); node > 0; node /= 2 {
		if n, _ := slices.BinarySearch(x.nodes[node], count); n > 0 {
			found = max(found, x.nodes[node][n-1])
		}
	}
	return found
}
