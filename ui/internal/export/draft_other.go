//go:build !linux

package export

// WriteDraft writes a new file.
var WriteDraft = writeNamed
