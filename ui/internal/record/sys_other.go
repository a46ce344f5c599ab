//go:build !linux

package record

import (
	"os"
	"os/exec"

	"tracetui/readers/tracefs"
)

func walk(string) (*os.File, error) { return nil, tracefs.Supported() }

// RunAs fails.
func RunAs(*exec.Cmd, string) error { return tracefs.Supported() }
