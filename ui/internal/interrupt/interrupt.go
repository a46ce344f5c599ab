// Package interrupt ends the program on a signal, at once and with nothing left behind.
//
// Cancelling a context was turned down: a read of a pipe, or a write to a full one, would not notice.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// tidying holds what must be done before the program ends.
var tidying struct {
	sync.Mutex
	steps []*func()
}

// Defer has a function run if a signal ends the program. Call the result once that is no longer needed.
func Defer(step func()) (forget func()) {
	tidying.Lock()
	defer tidying.Unlock()
	tidying.steps = append(tidying.steps, &step)
	return func() {
		tidying.Lock()
		defer tidying.Unlock()
		tidying.steps = slices.DeleteFunc(tidying.steps, func(other *func()) bool { return other == &step })
	}
}

// Watch makes the signals that ask a program to end run what was deferred, and exit with 128 plus their number.
func Watch() {
	received := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		// What nohup ignores stays ignored.
		if !signal.Ignored(s) {
			signal.Notify(received, s)
		}
	}
	go func() {
		var caught time.Time
		for s := range received {
			if cancel := catcher.Swap(nil); cancel != nil {
				caught = time.Now()
				(*cancel)()
			} else if time.Since(caught) > echo {
				end(s.(syscall.Signal))
			}
		}
	}()
}

// echo is how soon a signal counts as the same one. Programs such as timeout send it to a child, and then to its group.
const echo = 200 * time.Millisecond

var catcher atomic.Pointer[context.CancelFunc]

// Catch returns a context that the next such signal cancels, in place of ending the program.
func Catch(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	catcher.Store(&cancel)
	// The signal that ended a command in the same group may come a moment later.
	context.AfterFunc(ctx, func() { time.AfterFunc(echo, func() { catcher.CompareAndSwap(&cancel, nil) }) })
	return ctx, cancel
}

// patience bounds the wait for a step, which may be writing to a terminal that takes nothing.
const patience = time.Second

// end ends the program as a signal does.
func end(s syscall.Signal) {
	status := 128 + int(s)
	time.AfterFunc(patience, func() { os.Exit(status) })
	// The lock is kept, so that work which is cut short cannot end the program with a status of its own.
	tidying.Lock()
	for _, step := range slices.Backward(tidying.steps) {
		(*step)()
	}
	if s == syscall.SIGINT && len(tidying.steps) == 0 {
		raise(s)
	}
	os.Exit(status)
}

// raise dies of a signal, where the system can. A shell breaks out of a loop only if Ctrl-C killed its command.
func raise(s syscall.Signal) {
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(patience)
	}
}
