package cli

import (
	"strings"
	"testing"
)

const chain = "../../../testdata/chain"

// Each stack of testdata/chain/chain.c has spin in it, and churn is inlined there.
func TestInlineAddsFrames(t *testing.T) {
	args := []string{"table", chain + "/amd64-shared.data.zst", "profile", "--symfs", chain, "--format", "folded"}
	if plain := run(args...).stdout; !strings.Contains(plain, "sized;spin;tiny ") || strings.Contains(plain, "churn") {
		t.Errorf("without --inline:\n%s", plain)
	}
	if inlined := run(append(args, "--inline")...).stdout; !strings.Contains(inlined, "sized;spin;churn;tiny ") {
		t.Errorf("with --inline:\n%s", inlined)
	}
}

// Periods from one sample to the next hold every sample but the last.
func TestTheProfileOfADelta(t *testing.T) {
	trace := chain + "/arm64-static.data.zst"
	samples := func(args ...string) float64 {
		return jsonOf[[]map[string]any](t, append(args, "--by", "none", "--symfs", chain)...)[0]["samples"].(float64)
	}
	delta := []string{"delta", trace, "--start", "cpu-clock", "--stop", "cpu-clock", "--show", "profile"}
	if inside, all := samples(delta...), samples("table", trace, "profile"); inside != all-1 {
		t.Errorf("%v of %v samples are inside", inside, all)
	}
	if o := run(append(delta, "--symfs", chain, "--format", "folded")...); !strings.Contains(o.stdout, "_start;run;outer;sized;spin ") {
		t.Errorf("its stacks are:\n%s%s", o.stdout, o.stderr)
	}
	if o := run(append(delta, "--tail", "--format", "csv")...); !strings.HasPrefix(o.stdout, "symbol,extra_self,slow_self,typical_self,") {
		t.Errorf("its tail is:\n%s%s", o.stdout, o.stderr)
	}
}
