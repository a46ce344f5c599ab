package teval_test

import (
	"fmt"
	"testing"

	"tracetui/teval"
)

func TestPolicyNames(t *testing.T) {
	for name, policy := range map[string]teval.Policy{"last": 0, "first": teval.First, "nested": teval.Nested, "fifo": teval.FIFO} {
		parsed, err := teval.ParsePolicy(name)
		want(t, "error", err, nil)
		want(t, "ParsePolicy", parsed, policy)
		want(t, "String", policy.String(), name)
	}
	_, err := teval.ParsePolicy("lifo")
	want(t, "error", fmt.Sprint(err), `unknown policy "lifo": want one of last, first, nested, fifo`)
}

func TestUndeclaredPolicyPanics(t *testing.T) {
	defer func() { want(t, "panic", fmt.Sprint(recover()), "teval: unknown Policy(9)") }()
	teval.NewPairer[int, int](9)
}
