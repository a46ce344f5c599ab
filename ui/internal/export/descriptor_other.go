//go:build !unix

package export

import (
	"errors"
	"os"
)

func openDescriptor(string, int, bool) (*os.File, error) { return nil, errors.ErrUnsupported }
