package keys

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/keys.md")

func keyTables() string {
	var tables strings.Builder
	for _, group := range Groups() {
		fmt.Fprintf(&tables, "\n### %s\n\n| Key | Does |\n|---|---|\n", group.Title)
		for _, act := range group.Actions {
			fmt.Fprintf(&tables, "| `%s` | %s |\n", strings.ReplaceAll(act.Help().Key, " ", "` `"), act.Help().Desc)
		}
	}
	return tables.String() + "\n"
}

func TestKeysPage(t *testing.T) {
	const (
		path  = "../../../../docs/keys.md"
		begin = "<!-- From ui/internal/tui/keys/keys.go, by: go test ./ui/internal/tui/keys -run TestKeysPage -update -->\n"
		end   = "<!-- End of the generated part. -->\n"
	)
	// Git may check the page out with CR LF.
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(corpus.Read(t, path)), "\r\n", "\n"), begin)
	tables, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("%s lacks the lines\n%s%s", path, begin, end)
	}
	if *update {
		if err := os.WriteFile(path, []byte(before+begin+keyTables()+end+after), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(keyTables(), tables); diff != "" {
		t.Errorf("%s is out of date; run this test with -update (-keys +page):\n%s", path, diff)
	}
}
