//go:build unix

package terminal

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

const keyboard = "/dev/tty"

// Watch calls a function whenever the terminal is resized, or the program goes on after a stop. It returns when the terminal is closed.
func (t *Terminal) Watch(changed func()) {
	received := make(chan os.Signal, 2)
	signal.Notify(received, syscall.SIGWINCH, syscall.SIGCONT)
	defer signal.Stop(received)
	for {
		changed()
		select {
		case s := <-received:
			if s == syscall.SIGCONT {
				// If this fails the terminal is gone, which the reader of the keys will find out.
				_ = t.Take()
			}
		case <-t.closed:
			return
		}
	}
}

// Suspend stops the program as Ctrl-Z does, and reports whether it was stopped.
// With no shell to start it again, as under ssh -t, the kernel drops the signal.
func (t *Terminal) Suspend() (stopped bool, err error) {
	// A stop takes effect well within this time, and the time runs on while it lasts.
	const patience = 200 * time.Millisecond
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	t.release()
	// The whole group stops, with whatever pipes the trace in.
	if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
		return false, t.Take()
	}
	sent := time.Now()
	select {
	case <-continued:
		stopped = true
	case <-time.After(patience):
		stopped = time.Since(sent) > 2*patience
	}
	return stopped, t.Take()
}
