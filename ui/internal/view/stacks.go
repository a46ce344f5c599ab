package view

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"tracetui/internal/memory"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// Stacks is a table's call stacks as one tree, together with the baseline's if there is one.
// A stack is written out only when it is asked for: all of them at once would cost their number times their depth.
type Stacks struct {
	Nodes []StackNode // each after its caller
	// Rows gives the node of each id of the report's sheet.
	Rows []int
	// Longest is the most bytes that a stack takes in one line.
	Longest int
	// Compared is set if there is a baseline.
	Compared bool
}

// A StackNode has the baseline's figures beside the trace's.
type StackNode struct {
	query.StackNode
	BaseWeight int64
	BaseCount  int
}

// Outward yields the nodes of a row's stack, from the innermost function out.
func (s *Stacks) Outward(id int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for node := s.Rows[id]; node >= 0 && yield(node); node = s.Nodes[node].Caller {
		}
	}
}

// Line joins the names of a row's stack with semicolons, outermost first. names gives that of each node.
func (s *Stacks) Line(id int, names func(node int) string) string {
	var frames []string
	for node := range s.Outward(id) {
		frames = append(frames, names(node))
	}
	slices.Reverse(frames)
	return strings.Join(frames, ";")
}

func (s *Stacks) name(node int) string { return s.Nodes[node].Name }

func (s *Session) flame(ctx context.Context, r *Report) error {
	if !r.Result.HasStacks() {
		return noStacks(r.Result.Table.Name)
	}
	own, err := r.Result.StackTree(ctx, r.View.Query.By)
	if err != nil {
		return err
	}
	stacks := &Stacks{Nodes: memory.Make[StackNode](len(own))}
	for i := range own {
		stacks.Nodes[i].StackNode = own[i]
	}
	if r.Comparison != nil {
		if !r.Comparison.Base.HasStacks() {
			return noStacks("the baseline's " + r.Result.Table.Name)
		}
		base, err := r.Comparison.Base.StackTree(ctx, r.View.Query.By)
		if err != nil {
			return err
		}
		stacks.addBaseline(base)
	}
	stacks.listRows()
	r.Stacks, r.Sheet = stacks, stacks.sheet(r.Result.ValueColumn())
	return nil
}

func (s *Stacks) addBaseline(base []query.StackNode) {
	s.Compared = true
	type place struct {
		name   string
		caller int
	}
	indexOf := map[place]int{}
	for i, node := range s.Nodes {
		memory.CheckEvery(i)
		indexOf[place{node.Name, node.Caller}] = i
	}
	merged := make([]int, len(base))
	for i, node := range base {
		caller := -1
		if node.Caller >= 0 {
			caller = merged[node.Caller]
		}
		index, shared := indexOf[place{node.Name, caller}]
		if !shared {
			index = len(s.Nodes)
			s.Nodes = memory.Append(s.Nodes, StackNode{StackNode: query.StackNode{Name: node.Name, Caller: caller, IsHeading: node.IsHeading}})
		}
		merged[i] = index
		s.Nodes[index].BaseWeight, s.Nodes[index].BaseCount = node.Weight, node.Count
	}
}

// listRows puts the stacks in the order of their names, which then breaks ties in sorting with no need to write them out.
func (s *Stacks) listRows() {
	callees := memory.Make[[]int](len(s.Nodes) + 1) // by caller + 1
	for i, node := range s.Nodes {
		callees[node.Caller+1] = append(callees[node.Caller+1], i)
	}
	var visit func(caller, length int)
	visit = func(caller, length int) {
		s.Longest = max(s.Longest, length)
		slices.SortFunc(callees[caller+1], func(x, y int) int { return cmp.Compare(s.name(x), s.name(y)) })
		for _, i := range callees[caller+1] {
			if s.Nodes[i].Count+s.Nodes[i].BaseCount > 0 {
				s.Rows = append(s.Rows, i)
			}
			visit(i, length+len(s.name(i))+1)
		}
	}
	visit(-1, 0)
}

func (s *Stacks) sheet(weight sheet.Column) sheet.Sheet {
	node := func(id int) *StackNode { return &s.Nodes[s.Rows[id]] }
	rows := sheet.Sheet{Rows: len(s.Rows), Order: []string{"-" + weight.Name}}.With(
		sheet.Numbers("count", sheet.Count, func(id int) int { return node(id).Count }),
		sheet.Numbers(weight.Name, weight.Unit, func(id int) int64 { return node(id).Weight }),
		sheet.Texts("stack", func(id int) string { return s.Line(id, s.name) }),
	)
	if !s.Compared {
		return rows
	}
	return rows.With(
		sheet.Numbers("base_count", sheet.Count, func(id int) int { return node(id).BaseCount }),
		sheet.Numbers("base_"+weight.Name, weight.Unit, func(id int) int64 { return node(id).BaseWeight }),
	)
}
