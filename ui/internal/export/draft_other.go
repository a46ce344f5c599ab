//go:build !linux

package export

var writeDraft = writeNamed
