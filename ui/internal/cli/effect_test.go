package cli

import (
	"slices"
	"strings"
	"testing"

	"tracetui/ui/internal/view"
)

func TestAFlagWithNoEffectWarns(t *testing.T) {
	for command, flag := range map[string]string{
		"info PERF":                          "--from +1ms",
		"table PERF":                         "--to +1ms",
		"table PERF wakeup":                  "--linear",
		"table PERF wakeup --show instances": "--resolution 4",
		"table PERF wakeup --show histogram": "--by cpu",
		"events PERF --limit 3":              "--at +1ms",
		"timeline PERF --task audio":         "--at +1ms",
		"records PERF --stats":               "--arch arm",
		"PERF":                               "--mouse",
	} {
		plain, with := run(line(command)...), run(line(command+" "+flag)...)
		warning := "warning: " + strings.Fields(flag)[0] + " has no effect"
		if with.status != exitDone || with.stdout != plain.stdout || !strings.Contains(with.stderr, warning) || strings.Contains(plain.stderr, "no effect") {
			t.Errorf("%s %s: status %d and errors %q", command, flag, with.status, with.stderr)
		}
	}
	for command, warning := range map[string]string{
		"table PERF counts --show explain":                  "one moment",
		"table PERF cputime --unpaired":                     "pairs no events",
		"timeline PERF --task audio --cpu 1 --show explain": "the others are left out",
	} {
		if o := run(line(command)...); o.status != exitDone || !strings.Contains(o.stderr, warning) {
			t.Errorf("%s: status %d and errors %q", command, o.status, o.stderr)
		}
	}
}

func TestEveryOptionBelongsToACommand(t *testing.T) {
	taken := map[string]bool{}
	for _, kind := range view.Kinds() {
		for _, name := range slices.Concat(kind.Takes, kind.Ignores) {
			taken[name] = true
		}
	}
	for _, o := range new(view.CommandLine).Options() {
		if !o.Everywhere && !taken[o.Name] {
			t.Errorf("no command takes --%s", o.Name)
		}
		delete(taken, o.Name)
	}
	if len(taken) > 0 {
		t.Errorf("these are no options: %v", taken)
	}
}

func TestTheOverviewComparesWithinAWindow(t *testing.T) {
	before, after := file(t, "old", oneRun("hog", 1000, "x")), file(t, "new", oneRun("hog", 1500, "x"))
	for _, row := range jsonOf[[]map[string]any](t, after, "--baseline", before, "--from", "+0ms") {
		if row["table"] == "runtime" && row["base_max_ns"] == 1e6 && row["max_change_percent"] == 50.0 {
			return
		}
	}
	t.Errorf("1 ms against 1.5 ms is not there:\n%s", output(t, after, "--baseline", before, "--from", "+0ms"))
}

func TestALaneListsEachValueWhileItHolds(t *testing.T) {
	trace := file(t, "thermal.txt", []byte(`# tracer: nop
 k-5 [000] ..... 1.000000: thermal_temperature: thermal_zone=soc id=0 temp_prev=0 temp=50000
 k-5 [000] ..... 1.100000: thermal_temperature: thermal_zone=case id=1 temp_prev=0 temp=-3000
 k-5 [000] ..... 1.300000: thermal_temperature: thermal_zone=soc id=0 temp_prev=0 temp=52000
 k-5 [000] ..... 1.400000: thermal_temperature: thermal_zone=case id=1 temp_prev=0 temp=1000
`))
	const want = `start_ts,stop_ts,duration_ns,state,cpu,comm,pid,cause,lane,key,value
1200000000,1300000000,100000000,,,,,,thermal_temperature.temp,soc,50000
1300000000,1350000000,50000000,,,,,,thermal_temperature.temp,soc,52000
1200000000,1350000000,150000000,,,,,,thermal_temperature.temp,case,-3000
`
	if got := output(t, "timeline", trace, "--lane", "thermal_temperature.temp", "--by", "thermal_zone", "--from", "1.2", "--to", "1.35", "--format", "csv"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	for lane, why := range map[string]string{
		"thermal_temperature.tmp":          "did you mean thermal_temperature.temp?",
		"thermal_temperature.thermal_zone": "unknown numeric field",
		"thermal_temperature.temp@zone":    "unknown field",
		"nothing":                          "unknown lane",
	} {
		run("timeline", trace, "--lane", lane).refused(t, exitUsage, why)
	}
}
