//go:build !unix

package terminal

const keyboard = "CONIN$"

// Watch calls a function once. On Windows, Bubble Tea reads later changes of size with the keys.
func (t *Terminal) Watch(changed func()) { changed() }

// Suspend does nothing on a system without job control.
func (t *Terminal) Suspend() (stopped bool, err error) { return false, nil }
