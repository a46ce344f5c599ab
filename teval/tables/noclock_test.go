package tables_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"tracetui/teval/query"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

func TestOnlyCallsAndCountsHoldWithNoClock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "graph.txt")
	Must(t, os.WriteFile(path, []byte(` 0)               |  f() {
 0)               |    /* irq_handler_entry: irq=1 name=kbd */
 0)   1.250 us    |    g();
 0)               |    /* irq_handler_exit: irq=1 ret=handled */
 0) + 47.750 us   |  }
`), 0o600))
	a := open(t, path)
	Equal(t, "functions", Sorted(t, Run(t, a, Query{Table: "functions"}).Stats(), "name total exclusive"), "f 47750 46500; g 1250 1250")
	for _, q := range []Query{{Table: "irq"}, {Pair: &query.Pair{Start: "irq_handler_entry", Stop: "irq_handler_exit"}}} {
		if _, err := a.Run(ctx, q); !errors.Is(err, tables.ErrUnsupported) {
			t.Errorf("%+v: %v", q, err)
		}
	}
}
