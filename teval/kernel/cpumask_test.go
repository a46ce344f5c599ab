package kernel

import (
	"fmt"
	"testing"
)

func TestParseMask(t *testing.T) {
	for text, want := range map[string]string{
		"0-1,3": "[0 1 3]", "7": "[7]", "00000001,0000000b": "[0 1 3 32]", "38-99999": "[38 39]", "": "[]", "many": "[]",
	} {
		if got := fmt.Sprint(parseMask(text, 40)); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}
