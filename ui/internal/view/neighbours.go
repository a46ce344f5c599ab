package view

import (
	"cmp"
	"context"
	"slices"

	"tracetui/internal/suggest"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// Relation says what a row of a function's neighbours is to that function.
type Relation string

// The relations.
const (
	Caller Relation = "caller"
	Itself Relation = "self"
	Callee Relation = "callee"
)

// NoCaller stands for the caller of a function that a stack starts with.
const NoCaller = "[top of the stack]"

// A Neighbour is a function that calls another or is called by it, with the weight of the stacks in which it does.
type Neighbour struct {
	Relation Relation
	Name     string
	Weight   int64
}

// Neighbours is one function between its callers and its callees.
type Neighbours struct {
	// Rows has the callers, then the function's own weight, then the callees.
	Rows []Neighbour
	// Inclusive is the weight of the stacks that have the function, and Total that of all.
	Inclusive, Total int64
}

// ShowsNeighbours reports whether a view is of one function's callers and callees.
func (v View) ShowsNeighbours() bool {
	return v.Focus != "" && (cmp.Or(v.Show, Stats) == Stats || v.Show == Profile)
}

// neighbours replaces a report's rows by the callers and callees of the function that its view focuses on.
func (s *Session) neighbours(ctx context.Context, r *Report) error {
	if !r.Result.HasStacks() {
		return noStacks(r.Result.Table.Name)
	}
	nodes, err := r.Result.StackTree(ctx, nil)
	if err != nil {
		return err
	}
	n := neighboursOf(nodes, r.View.Focus)
	if n.Rows == nil {
		return suggest.Unknown("function", r.View.Focus, functionNames(nodes))
	}
	if r.Comparison != nil {
		r.Notes = append(r.Notes, "the callers and callees are of this trace alone, not of the baseline")
	}
	r.Neighbours, r.Sheet = n, n.sheet(r.Result.ValueColumn())
	r.Bar = func(id int) float64 { return float64(n.Rows[id].Weight) / float64(max(n.Inclusive, 1)) }
	return nil
}

func functionNames(nodes []query.StackNode) (names []string) {
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// neighboursOf counts each stack once on each side, also where the function recurses: its caller is that of
// the outermost call, and its callee that of the innermost. Each side then adds up to the inclusive weight.
func neighboursOf(nodes []query.StackNode, function string) *Neighbours {
	type sides struct {
		inside         bool
		caller, callee string
	}
	n, weights := new(Neighbours), map[Neighbour]int64{}
	of := make([]sides, len(nodes))
	for i, node := range nodes {
		above := NoCaller
		if node.Caller >= 0 {
			of[i], above = of[node.Caller], nodes[node.Caller].Name
		}
		switch own := &of[i]; {
		case node.Name == function && !own.inside:
			*own = sides{inside: true, caller: above}
		case node.Name == function:
			own.callee = ""
		case own.inside && own.callee == "":
			own.callee = node.Name
		}
		n.Total += node.Weight
		if !of[i].inside || node.Count == 0 {
			continue
		}
		n.Inclusive += node.Weight
		weights[Neighbour{Relation: Caller, Name: of[i].caller}] += node.Weight
		if of[i].callee == "" {
			weights[Neighbour{Relation: Itself, Name: function}] += node.Weight
		} else {
			weights[Neighbour{Relation: Callee, Name: of[i].callee}] += node.Weight
		}
	}
	if len(weights) > 0 {
		// The function has its row even if it has no weight of its own.
		weights[Neighbour{Relation: Itself, Name: function}] += 0
	}
	for row, weight := range weights {
		row.Weight = weight
		n.Rows = append(n.Rows, row)
	}
	order := []Relation{Caller, Itself, Callee}
	slices.SortFunc(n.Rows, func(x, y Neighbour) int {
		return cmp.Or(slices.Index(order, x.Relation)-slices.Index(order, y.Relation), cmp.Compare(y.Weight, x.Weight), cmp.Compare(x.Name, y.Name))
	})
	return n
}

func (n *Neighbours) sheet(weight sheet.Column) sheet.Sheet {
	return sheet.New(len(n.Rows),
		sheet.Texts("relation", func(id int) string { return string(n.Rows[id].Relation) }),
		sheet.Texts("symbol", func(id int) string { return n.Rows[id].Name }),
		sheet.Numbers(weight.Name, weight.Unit, func(id int) int64 { return n.Rows[id].Weight }),
		sheet.Cells("function_percent", sheet.Percent, func(id int) sheet.Cell { return sheet.PercentCell(n.Rows[id].Weight, n.Inclusive) }),
		sheet.Cells("all_percent", sheet.Percent, func(id int) sheet.Cell { return sheet.PercentCell(n.Rows[id].Weight, n.Total) }),
	)
}
