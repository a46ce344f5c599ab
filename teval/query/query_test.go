package query

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/sheet"
)

// randomScope has enough instances for several parts, and rows of every size. An instance's Item is its key.
func randomScope(t *testing.T, distinct int) (Scope, []Instance) {
	random := rand.New(rand.NewPCG(1, uint64(distinct)))
	instances := make([]Instance, 2*minPart+100)
	for i := range instances {
		item := int32(random.IntN(1 + random.IntN(distinct)))
		instances[i] = Interval(int64(i), int64(i+random.IntN(5000)), NoRow, NoRow, model.NoThread, item)
	}
	empty, err := store.NewBuilder(t.Context(), store.Options{}).Finish()
	if err != nil {
		t.Fatal(err)
	}
	trace, err := model.New(t.Context(), empty)
	if err != nil {
		t.Fatal(err)
	}
	// The least number and an empty cell must not be taken for each other.
	parity := Key{Name: "parity", Unit: sheet.ID, Cell: func(in *Instance) sheet.Cell { return sheet.Maybe(math.MinInt64, in.Item%2 == 0) }}
	half := TextKey("half", func(in *Instance) string { return fmt.Sprint("n", in.Item/2) })
	return Scope{Trace: trace, Set: &Set{
		Whole:     Generated(len(instances), func(i int) Instance { return instances[i] }),
		Keying:    Keying{By: []string{"half", "parity"}, Keys: []Key{half, parity}},
		Ownership: Ownership{CPU: func(*Instance) int { return 0 }},
	}}, instances
}

func TestRowsAgreeWithSortingEachKeysValues(t *testing.T) {
	for _, distinct := range []int{3, 40_000} {
		scope, instances := randomScope(t, distinct)
		want := map[string][]int64{}
		for _, in := range instances {
			name := fmt.Sprint("n", in.Item/2, in.Item%2 == 0)
			want[name] = append(want[name], in.Value)
		}
		r, err := Run(t.Context(), scope, Query{})
		if err != nil || r.Rows() != len(want) {
			t.Fatalf("%d rows, want %d: %v", r.Rows(), len(want), err)
		}
		stats := r.Stats()
		for row := range r.Rows() {
			values := want[fmt.Sprint(stats.Cell(row, 0).Text, " ", stats.Cell(row, 1).Valid)]
			slices.Sort(values)
			n := len(values)
			for name, figure := range map[string]int64{"count": int64(n), "min": values[0], "max": values[n-1], "p50": values[(n-1)/2], "p90": values[(9*n-1)/10]} {
				if column, _ := stats.Index(name); stats.Cell(row, column).Number != figure {
					t.Fatalf("%s of %s is %v, want %d", name, r.RowName(row), stats.Cell(row, column), figure)
				}
			}
			if best := instances[r.rows[row].best].Value; best != values[0] {
				t.Fatalf("the best of %s is %d, want %d", r.RowName(row), best, values[0])
			}
			if worst := r.Worst(row).Value; worst != values[n-1] {
				t.Fatalf("the worst of %s is %d, want %d", r.RowName(row), worst, values[n-1])
			}
		}
	}
}

func TestASummaryHasTheExactP99(t *testing.T) {
	scope, instances := randomScope(t, 3)
	for _, window := range []Window{Always, {From: 1000, To: 1249}} {
		var values []int64
		for _, in := range instances {
			if window.Holds(in.Start) {
				values = append(values, in.Value)
			}
		}
		slices.Sort(values)
		n := len(values)
		s, err := Summarize(t.Context(), scope, &window)
		if err != nil || s.Count != n || s.P99.Number != values[(99*n-1)/100] || s.Max.Number != values[n-1] {
			t.Errorf("got %+v, want p99 %d and max %d of %d: %v", s, values[(99*n-1)/100], values[n-1], n, err)
		}
	}
}
