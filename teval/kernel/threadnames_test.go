package kernel

import "testing"

func TestRoleOf(t *testing.T) {
	for name, want := range map[string]Role{
		"rcu_preempt": Background, "kworker/u8:2": Background, "swapper/3": Background,
		"trace-cmd": Recorder, "tracetui": Recorder, "perf": Recorder,
		"performer": Program, "irq/24-eth0": Program, "timerlat/0": Program, "": Program,
	} {
		if got := RoleOf(name); got != want {
			t.Errorf("%q has role %d, want %d", name, got, want)
		}
	}
}
