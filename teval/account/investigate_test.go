package account_test

import (
	"context"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

var audioWakeups = Query{Table: "wakeup", Filter: `comm == "audio"`}

func TestHogDelaysAudio(t *testing.T) {
	x, _ := ExplainWorst(t, open(t, corpus.Shipped("shop.dat")), audioWakeups)
	Equal(t, "total", x.Total, 11_960_684)
	if top := x.Parts[0]; top.Longest.Cause != "hog" || top.Duration < x.Total*95/100 {
		t.Errorf("the largest part is %+v", top)
	}
	if !strings.HasPrefix(x.Sentence, "audio waited 12.0 ms for CPU 1; hog (RT 80) held it for") {
		t.Error(x.Sentence)
	}
	x, _ = ExplainWorst(t, open(t, corpus.Shipped("sched.data")), audioWakeups)
	Equal(t, "total in sched.data", x.Total, 9_669_860)
	t.Run("newest", func(t *testing.T) {
		path := corpus.Path(t, "newest/shop.dat")
		x, _ := ExplainWorst(t, open(t, path), audioWakeups)
		_, row, _ := strings.Cut(string(corpus.Read(t, path+".wakeup.csv")), "\naudio,")
		Equal(t, "total", x.Total, Number(t, strings.Split(row, ",")[4]))
	})
}

func TestBackupDelaysARequest(t *testing.T) {
	x, path := ExplainWorst(t, open(t, corpus.Shipped("shop.dat")), Query{Table: "spans", Filter: `name == "request"`})
	Equal(t, "total", x.Total, 61_279_902)
	var names []string
	for _, thread := range path.Threads {
		if names = append(names, thread.Name); thread.Name == "backup" && thread.Duration < x.Total*9/10 {
			t.Errorf("backup has %d ns of the path", thread.Duration)
		}
	}
	Equal(t, "threads", names, []string{"client", "frontend", "database", "backup"})
}

var ctx = context.Background()

func open(t *testing.T, path string) *tables.Source {
	t.Helper()
	trace, err := readers.Open(ctx, path, readers.Options{})
	Must(t, err)
	return tables.New(trace)
}
