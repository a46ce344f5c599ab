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
	for _, o := range view.Options {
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
