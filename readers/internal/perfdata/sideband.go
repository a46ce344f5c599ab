package perfdata

import (
	"cmp"
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/perffile"
)

// sideband is what the records other than events say.
type sideband struct {
	changes []change
	cgroups map[uint64]string
	// deferred holds the user frames that the kernel wrote after their samples.
	deferred map[deferredKey][]uint64

	exits []store.Exit
	// hasThreadMap is set if perf listed the threads that it recorded, and allThreads if that was every one.
	hasThreadMap, allThreads bool

	losses                     []loss
	lostSamples                int64
	throttles, mapsTimedOut    int
	compressed, hardwareTraced bool
	skipped                    tally

	now  int64 // just after the latest event in the file, for records that have none
	held int64 // bytes that the budget has yet to hear of
}

// A change is something that happened to a thread or an address space: a COMM, a FORK or a new mapping.
type change struct {
	time    int64
	comm    *perffile.Comm
	fork    *fork
	mapping *mapping
}

type fork struct {
	perffile.Task
	// fromProc is set when perf made the record for a thread that was already running.
	fromProc bool
}

type deferredKey struct {
	tid    int32
	cookie uint64
}

type loss struct {
	time, count int64
	cpu         int32
}

// sidebandBytes is about what a record comes to in memory, beyond its own size.
const sidebandBytes = 200

// gather takes the sideband from a batch, and in a survey looks at its events too.
func (r *reader) gather(batch *perffile.Batch) error {
	var scratch perffile.Sample
	for i := range batch.Records {
		switch record := &batch.Records[i]; record.Type {
		case perffile.TypeSample, perffile.TypeSwitch, perffile.TypeSwitchCPUWide:
			if r.surveyed {
				r.surveyEvent(record, batch.First+int64(i), &scratch)
			}
		case perffile.TypeCompressed, perffile.TypeCompressed2:
			r.side.compressed = true
		case perffile.TypeAuxtrace:
			r.side.hardwareTraced = true
		case perffile.TypeThrottle:
			r.side.throttles++
		case perffile.TypeMmap, perffile.TypeMmap2, perffile.TypeKsymbol, perffile.TypeComm, perffile.TypeFork, perffile.TypeExit, perffile.TypeThreadMap,
			perffile.TypeLost, perffile.TypeLostSamples, perffile.TypeCgroup, perffile.TypeCallchainDeferred:
			if err := r.gatherRecord(record, batch.First+int64(i)); err != nil {
				r.side.skipped.add(record, err)
			}
		}
	}
	held := r.side.held
	r.side.held = 0
	return r.b.Reserve(held)
}

func (r *reader) gatherRecord(record *perffile.Record, number int64) error {
	var stamp perffile.Stamp
	body, err := r.file.Split(record, &stamp)
	if err != nil {
		return err
	}
	side := &r.side
	time, ok := r.timeOf(&stamp, number)
	if !ok {
		time = side.now
	}
	c := change{time: time}
	switch record.Type {
	case perffile.TypeMmap, perffile.TypeMmap2:
		if record.Misc&perffile.MiscMapsTimedOut != 0 {
			side.mapsTimedOut++
		}
		if record.Misc&perffile.MiscMmapData != 0 || record.Mode() > perffile.ModeUser {
			return nil
		}
		c.mapping = &mapping{Mmap: body.Mmap(), kernel: record.Mode() == perffile.ModeKernel}
	case perffile.TypeKsymbol:
		if k := body.Ksymbol(); !k.Removed {
			c.mapping = &mapping{Mmap: perffile.Mmap{Start: k.Start, Size: uint64(k.Size), Path: k.Name}, kernel: true, function: true}
		}
	case perffile.TypeComm:
		c.comm = new(body.Comm())
	case perffile.TypeFork:
		// Before there was a bit for it, such records could be told by their lack of a time.
		task := body.Task()
		c.fork = &fork{task, record.Misc&perffile.MiscForkFromProc != 0 || task.Time == 0 && stamp.Time == 0}
	case perffile.TypeExit:
		if task := body.Task(); !body.Short() && time <= store.MaxTime {
			side.exits = append(side.exits, store.Exit{Time: time, PID: task.TID, CPU: validCPU(stamp.CPU)})
		}
	case perffile.TypeThreadMap:
		side.hasThreadMap, side.allThreads = true, body.AllThreads()
	case perffile.TypeLost:
		side.losses = append(side.losses, loss{time, lostCount(&body), stamp.CPU})
	case perffile.TypeLostSamples:
		if record.Misc&perffile.MiscLostToFilter == 0 {
			side.lostSamples += lostCount(&body)
		}
	case perffile.TypeCgroup:
		id, path := body.Cgroup()
		side.cgroups[id] = path
	case perffile.TypeCallchainDeferred:
		cookie, chain := body.DeferredChain()
		side.deferred[deferredKey{stamp.TID, cookie}] = chain.All()
	}
	if body.Short() {
		return perffile.ErrMalformed
	}
	if side.held += int64(record.Size()) + sidebandBytes; c != (change{time: time}) {
		side.changes = append(side.changes, c)
	}
	return nil
}

func validCPU(cpu int32) int32 {
	if cpu < 0 || cpu >= store.MaxCPUs {
		return store.NoCPU
	}
	return cpu
}

// lostCount gives 0, which stands for unknown, where the count is beyond belief.
func lostCount(body *perffile.Body) int64 {
	if count := body.Lost(); count < 1<<40 {
		return int64(count)
	}
	return 0
}

// replay puts the changes in time order, and follows the address spaces through them.
func (r *reader) replay() {
	slices.SortStableFunc(r.side.changes, func(x, y change) int { return cmp.Compare(x.time, y.time) })
	r.spaces = newSpaces(r.side.changes)
	r.names.prepare(r.file, r.spaces)
}
