package teval

import (
	"fmt"
	"slices"
	"strings"
)

// A Policy says what a [Pairer] does with a start for a key that is already open.
type Policy uint8

const (
	// Last replaces the open start with the new one.
	Last Policy = iota
	// First keeps the open start and ignores the new one.
	First
	// Nested keeps both; a stop closes the newest start.
	Nested
	// FIFO keeps both; a stop closes the oldest start.
	FIFO
)

var policyNames = []string{Last: "last", First: "first", Nested: "nested", FIFO: "fifo"}

// String returns "last", "first", "nested" or "fifo".
func (p Policy) String() string {
	if int(p) < len(policyNames) {
		return policyNames[p]
	}
	return fmt.Sprintf("Policy(%d)", uint8(p))
}

// ParsePolicy is the inverse of [Policy.String].
func ParsePolicy(name string) (Policy, error) {
	i := slices.Index(policyNames, name)
	if i < 0 {
		return Last, fmt.Errorf("unknown policy %q: want one of %s", name, strings.Join(policyNames, ", "))
	}
	return Policy(i), nil
}
