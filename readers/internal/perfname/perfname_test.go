package perfname

import (
	"slices"
	"testing"
)

func TestPlain(t *testing.T) {
	for name, want := range map[string][]string{
		"cycles":                     nil,
		"page-faults/period=1/":      {"page-faults"},
		"cpu_atom/cycles/":           {"cycles"},
		"cpu_core/cycles/P":          {"cycles", "cycles:P", "cpu_core/cycles/"},
		"cpu/mem-loads,ldlat=30/":    {"mem-loads"},
		"cpu/event=0x3c,umask=0x00/": nil,
	} {
		if got := Plain(name); !slices.Equal(got, want) {
			t.Errorf("%s: %q", name, got)
		}
	}
}
