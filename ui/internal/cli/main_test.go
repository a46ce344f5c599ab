package cli

import (
	"os"
	"testing"

	"tracetui/readers/tracefs"
	"tracetui/teval/scan"
)

func TestMain(m *testing.M) {
	scan.OnUnplannedBuild = func() { panic("an index is built where it cannot be cancelled: name it in a scan first") }
	// No test may record the machine that it runs on.
	machine = func() tracefs.Machine { return tracefs.At(os.DevNull) }
	m.Run()
}
