package tracetest

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check runs a property with a fixed seed, unless the user has chosen one.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
