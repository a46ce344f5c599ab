//go:build !linux

package tracefs

import (
	"errors"
	"os"
	"syscall"
)

type pipe int

func openPipe(string) (pipe, error)       { return 0, errors.ErrUnsupported }
func (pipe) read([][]byte) (int, error)   { return 0, errors.ErrUnsupported }
func (pipe) close()                       {}
func lock(string, bool) (*os.File, error) { return nil, errors.ErrUnsupported }
func uname() string                       { return "" }

var detached *syscall.SysProcAttr
