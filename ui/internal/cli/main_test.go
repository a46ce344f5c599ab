package cli

import (
	"testing"

	"tracetui/teval/scan"
)

func TestMain(m *testing.M) {
	scan.OnUnplannedBuild = func() { panic("an index is built where it cannot be cancelled: name it in a scan first") }
	m.Run()
}
