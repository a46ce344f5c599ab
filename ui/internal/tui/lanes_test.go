package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracetui/teval/query"
	"tracetui/ui/internal/view"
)

func written(t testing.TB, lines ...string) view.Source {
	path := filepath.Join(t.TempDir(), "trace.txt")
	if err := os.WriteFile(path, []byte("# tracer: nop\n"+strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	return view.Source{Path: path}
}

// eventLine is an event of a thread such as "low-7" on CPU 0, some milliseconds after the first second.
func eventLine(thread string, ms int, event string) string {
	return fmt.Sprintf(" %s [000] ..... %d.%03d000: %s", thread, 1+ms/1000, ms%1000, event)
}

// thermal has one zone that warms by a degree each 100 ms, and one that stays cool.
func thermal(t testing.TB) view.Source {
	var lines []string
	for i := range 10 {
		lines = append(lines,
			eventLine("kworker-5", 100*i, fmt.Sprintf("thermal_temperature: thermal_zone=soc id=0 temp_prev=0 temp=%d", 50000+1000*i)),
			eventLine("kworker-5", 100*i+1, "thermal_temperature: thermal_zone=case id=1 temp_prev=0 temp=40500"))
	}
	return written(t, lines...)
}

func TestTemperaturesDrawByThemselves(t *testing.T) {
	d := start(t, thermal(t), view.View{}, 80, 24).keys("t").sees("temperature by thermal_zone · scale 40.5 °C to 59 °C", "soc 54 °C", "case 40.5 °C")
	d.keys(".").sees("temperature of soc = 55 °C", "1.500000000")
}

func TestAFieldBecomesALaneAndSplits(t *testing.T) {
	d := start(t, thermal(t), view.View{}, 80, 24).keys("e", "v", "ure.temp", "down", "up", "enter")
	if lanes := d.top().view().Lanes; !slices.Equal(lanes, []string{"thermal_temperature.temp"}) {
		t.Fatalf("the lanes are %v:\n%s", lanes, d.text())
	}
	d.sees("thermal_temperature.temp = 50,000", "scale 40,500 to 59,000")
	d.keys("b", "zone", "enter").sees("thermal_temperature.temp of soc = 50,000")
	again := startOn(t, d.session, d.top().view(), 80, 24).sees("by thermal_zone")
	if line := strings.Join(d.session.Command(again.top().view()), " "); !strings.Contains(line, "--lane thermal_temperature.temp@thermal_zone ") {
		t.Errorf("the command is %s", line)
	}
}

func TestASpikeShowsHoweverShort(t *testing.T) {
	var lines []string
	for i := range 3000 {
		depth := 1
		if i == 1234 {
			depth = 90
		}
		lines = append(lines, eventLine("x-5", i, fmt.Sprintf("queue: depth=%d", depth)))
	}
	d := start(t, written(t, lines...), view.View{}, 80, 24).keys("t").lacks("nothing to draw").sees("scale 1 to 90")
	if lane := d.line("▸ queue"); strings.Count(lane, "▇") != 1 {
		t.Errorf("the spike is not one column: %s", lane)
	}
}

func TestIdleStatesAndFrequenciesDrawByThemselves(t *testing.T) {
	d := start(t, written(t,
		eventLine("<idle>-0", 0, "cpu_frequency: state=800000 cpu_id=1"), eventLine("<idle>-0", 0, "cpu_idle: state=2 cpu_id=1"),
		eventLine("<idle>-0", 80, "cpu_idle: state=4294967295 cpu_id=1"), eventLine("<idle>-0", 100, "cpu_frequency: state=2400000 cpu_id=1"),
	), view.View{}, 100, 24).keys("t")
	d.sees("C-state by cpu_id", "cpu 1 state 2", "frequency by cpu_id · scale 800 MHz to 2400 MHz", "cpu 1 800 MHz")
	d.keys("G").sees("cpu 1 awake", "cpu 1 2400 MHz")
}

func TestAHeatMapOfValuesSpreadsThem(t *testing.T) {
	q := query.Query{Table: "counts", Value: "temp"}
	start(t, thermal(t), view.View{Subject: view.Table, Query: q, Show: view.HeatMap}, 80, 40).sees("59,000", "55,000", "40,000")
}

func TestABoostIsDrawnAndRead(t *testing.T) {
	const switched = "sched_switch: prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s ==> next_comm=%s next_pid=%d next_prio=%d"
	d := start(t, written(t,
		eventLine("<idle>-0", 0, fmt.Sprintf(switched, "swapper/0", 0, 120, "R", "low", 7, 89)),
		eventLine("low-7", 10, fmt.Sprintf(switched, "low", 7, 89, "R", "high", 8, 9)),
		eventLine("high-8", 20, "sched_pi_setprio: comm=low pid=7 oldprio=89 newprio=9"),
		eventLine("high-8", 21, fmt.Sprintf(switched, "high", 8, 9, "S", "low", 7, 9)),
		eventLine("low-7", 80, "sched_pi_setprio: comm=low pid=7 oldprio=9 newprio=89"),
		eventLine("low-7", 100, fmt.Sprintf(switched, "low", 7, 89, "S", "swapper/0", 0, 120)),
	), view.View{Subject: view.Timeline, Tasks: []string{"low"}}, 80, 24)
	d.sees("low (boosted to RT 90) running", "low RT 90 7", "RT 90 from high")
	d.keys("j").sees("low boosted 60.00 ms · to RT 90 from high")
	d.keys("k", ":", "1.09", "enter").sees("low (RT 10) running")
}

func TestTheHolderAndTheWakerArePinned(t *testing.T) {
	if v := audio(t).keys("m").top().view(); !slices.Equal(v.Tasks, []string{"192", "193"}) {
		t.Errorf("beside audio's wait for hog, %v are pinned", v.Tasks)
	}
	shop(t).table("spans").row("request").keys("m", "G").sees("frontend")
}

func TestQuietLanesAreHiddenUntilAskedFor(t *testing.T) {
	d := audio(t).keys("m")
	d.resize(120, 60)
	d.sees("quiet lanes", "workload process").lacks("kcompactd").lacks("trace-cmd")
	d.keys("a").sees("trace-cmd").keys("a").lacks("trace-cmd")
	d.keys("b").lacks("workload process")
	d.row("trace-cmd").sees("▸").keys("+")
	if name := d.top().(*timelineScreen).lane().Track.Name; name != "trace-cmd" {
		t.Errorf("%s is selected", name)
	}
}

func TestThreadsOfOneNameShowTheirPids(t *testing.T) {
	const switched = "sched_switch: prev_comm=a-very-long-name prev_pid=%d prev_prio=120 prev_state=R ==> next_comm=a-very-long-name next_pid=%d next_prio=120"
	source := written(t, eventLine("x-1234567", 0, fmt.Sprintf(switched, 1234567, 1234568)), eventLine("x-1234568", 5, fmt.Sprintf(switched, 1234568, 1234567)))
	start(t, source, view.View{Subject: view.Timeline}, 80, 24).sees("… 1234567", "… 1234568")
}

func TestAnExplanationShowsItsTimeline(t *testing.T) {
	d := audio(t).keys("enter", "x")
	d.resize(120, 36)
	d.sees("── timeline", "audio RT 50")
	if !strings.Contains(d.line("CPU 1  "), "hog") {
		t.Errorf("hog is not on its CPU:\n%s", d.text())
	}
}

func TestATablesOwnColumnsComeBeforeMinorStatistics(t *testing.T) {
	shop(t).table("syscalls").sees("errors").lacks("distribution")
}

func TestAnInstantIsDrawnAndRead(t *testing.T) {
	d := start(t, written(t,
		eventLine("app-7", 0, "tracing_mark_write: B|7|frame"), eventLine("app-7", 30, "tracing_mark_write: I|7|vsync"), eventLine("app-7", 100, "tracing_mark_write: E|7"),
	), view.View{Subject: view.Timeline}, 80, 24).keys("j", "g")
	if lane := d.line("▸ └"); strings.Count(lane, "▁") != 1 {
		t.Errorf("the instant is not one column: %s", lane)
	}
	d.keys(".").sees("1.030000000", "vsync 0 ns")
}
