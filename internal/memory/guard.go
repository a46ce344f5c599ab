package memory

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"tracetui/internal/units"
)

// advice says how to need less memory.
const advice = "open a part of the trace with --load-from and --load-to or --load-events, or ask for fewer rows with --filter or --by"

// A Shortage is the error of work that does not fit in memory.
type Shortage struct {
	// Needed is what the program would have held at the step that failed. Later steps may need more.
	Needed, Available int64
}

func (s *Shortage) Error() string {
	needed, available := units.Bytes(s.Needed), units.Bytes(s.Available)
	if needed == available {
		return fmt.Sprintf("this needs more than the %s of memory that is available: %s", available, advice)
	}
	return fmt.Sprintf("this needs at least %s of memory, and %s is available: %s", needed, available, advice)
}

// guards holds the work that is being watched.
var guards = struct {
	sync.Mutex
	active map[*guard]bool
}{active: map[*guard]bool{}}

type guard struct {
	shed   func()
	cancel context.CancelCauseFunc
	lift   func()
	tight  atomic.Bool
}

type guardKey struct{}

// Guard runs work, and stops it with a *Shortage if memory runs out: by cancelling its context,
// or from inside Make. Before that it calls shed, which may be nil, to drop what can be built again.
func Guard(ctx context.Context, shed func(), work func(context.Context) error) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	watching, stopWatching := context.WithCancel(ctx)
	g := &guard{shed: shed, cancel: cancel}
	var watcher sync.WaitGroup
	g.lift = func() {
		stopWatching()
		watcher.Wait()
		g.tight.Store(false)
		guards.Lock()
		defer guards.Unlock()
		delete(guards.active, g)
	}
	guards.Lock()
	guards.active[g] = true
	guards.Unlock()
	watcher.Go(func() { g.watch(watching) })
	defer func() {
		g.lift()
		// What cancelled work returns may be incomplete, even with no error.
		if shortage, short := errors.AsType[*Shortage](context.Cause(ctx)); short {
			err = shortage
		}
		cancel(nil)
	}()
	defer Catch(cancel)
	return work(context.WithValue(ctx, guardKey{}, g))
}

// StopGuard ends the watch of the Guard that made a context. It is for work that mostly waits, and guards its own jobs.
func StopGuard(ctx context.Context) {
	if g, guarded := ctx.Value(guardKey{}).(*guard); guarded {
		g.lift()
	}
}

// Catch is deferred. It hands on the *Shortage with which Make ended a goroutine's work, and lets any other panic pass.
func Catch(caught func(error)) {
	switch cause := recover().(type) {
	case nil:
	case *Shortage:
		caught(cause)
	default:
		panic(cause)
	}
}

// watch looks the more often the less is left, and so costs nothing where memory is plenty.
func (g *guard) watch(ctx context.Context) {
	const bytesPerMillisecond = 8 << 20 // more than work is likely to fill
	for {
		spare := g.look()
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Duration(1+min(spare/bytesPerMillisecond, 1000)) * time.Millisecond):
		}
	}
}

// look cancels the work if memory has run out, and returns what is spare.
func (g *guard) look() int64 {
	spare, shortage := look()
	if shortage != nil {
		g.cancel(shortage)
	}
	g.tight.Store(spare < tightSpare)
	return spare
}

func look() (spare int64, shortage *Shortage) {
	allocating.Lock()
	defer allocating.Unlock()
	return makeRoom(0)
}

// tightSpare is what work on all cores may use up while a watcher waits for its turn, or for a collection.
const tightSpare = 32 << 20

// Pace is called between the steps of work that can be cancelled. Near the limit it looks for itself, and so waits while room is made.
func Pace(ctx context.Context) {
	if g, guarded := ctx.Value(guardKey{}).(*guard); guarded && g.tight.Load() {
		g.look()
	}
}

// makeRoom frees what it must so that some bytes can be allocated, and returns what is then spare.
func makeRoom(bytes int64) (spare int64, shortage *Shortage) {
	now := read()
	if now.spare() < bytes {
		debug.FreeOSMemory()
		now = read()
	}
	if now.spare() < bytes && shedAll() {
		debug.FreeOSMemory()
		now = read()
	}
	if now.spare() < bytes {
		return 0, &Shortage{Needed: now.used + bytes + now.margin(), Available: now.used + now.free}
	}
	return now.spare() - bytes, nil
}

func shedAll() (tried bool) {
	guards.Lock()
	defer guards.Unlock()
	for g := range guards.active {
		if g.shed != nil {
			g.shed()
			tried = true
		}
	}
	return tried
}

func isGuarding() bool {
	guards.Lock()
	defer guards.Unlock()
	return len(guards.active) > 0
}
