package tui

import (
	"math/rand/v2"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/view"
)

func TestRandomKeysAndResizesStayInTheWindow(t *testing.T) {
	presses := []string{"enter", "enter", "enter", "enter", "esc", "esc", "down", "down", "space", "tab", "backspace", "pgdown", "pgup", "left", "right", "audio", "+1ms", "pid > 1"}
	for _, group := range keys.Groups() {
		for _, act := range group.Actions {
			if len(act.Help().Key) == 1 {
				presses = append(presses, act.Help().Key)
			}
		}
	}
	compared := shipped("sched.data")
	compared.Baseline = shipped("shop.dat").Path
	steps := 800
	if testing.Short() {
		steps = 150
	}
	sources := []view.Source{
		shipped("shop.dat"), compared, shipped("lost.dat"), shipped("zstd.data"), shipped("calls.htdump"), shipped("files.htdump"), shipped("build.flow.txt"), awkward(t),
	}
	t.Chdir(t.TempDir())
	for seed, source := range sources {
		t.Run(source.Name(), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			d := start(t, source, view.View{}, 80, 24)
			for range steps {
				switch n := random.IntN(100); {
				case n < 3:
					d.resize(1+random.IntN(250), 1+random.IntN(70))
				case n < 5:
					d.resize(1+random.IntN(30), 1+random.IntN(10))
				case n < 8:
					d.Update(tea.MouseMsg{X: random.IntN(d.canvas.Width), Y: random.IntN(d.canvas.Height), Button: tea.MouseButtonLeft})
				case n < 11 && d.overlay == nil:
					d.screens = d.screens[:1]
					tables := d.session.Tables()
					d.table(tables[random.IntN(len(tables))].Name)
				default:
					d.keys(presses[random.IntN(len(presses))])
				}
				d.settle()
				lines := strings.Split(d.View(), "\n")
				if len(lines) != d.canvas.Height {
					t.Fatalf("%d rows in a window of %d", len(lines), d.canvas.Height)
				}
				for _, line := range lines {
					if ansi.StringWidth(line) > d.canvas.Width {
						t.Fatalf("a row is wider than %d: %q", d.canvas.Width, line)
					}
				}
			}
		})
	}
}
