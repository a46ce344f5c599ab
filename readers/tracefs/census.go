package tracefs

// /proc is read when a recording starts and ends, and in between for what would be gone by then.
// A process is read again when its age has doubled, as the young ones change and die soonest.
// Command lines and environments hold secrets, and are never read.

import (
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"tracetui/internal/linux"
	"tracetui/internal/store"
)

const (
	censusPeriod = 200 * time.Millisecond
	// censusRest is how many times longer the census rests than it worked.
	censusRest = 50
	// mostDescriptors bounds those that are read of one process.
	mostDescriptors = 10_000
)

type census struct {
	root folder
	now  func() int64
	// longest is the most time between two readings of a process, if the census can afford it.
	longest  int64
	blind    bool
	recorder []int32

	// reading is held through a whole update, and mu only while what follows changes.
	reading, mu sync.Mutex
	processes   map[int]*process
	limits      map[string][2]int64
	machine     store.System // what is not about a process
}

type process struct {
	// met is when it was first listed, listed when it last was, and read when its last reading began.
	met, listed, read int64
	names             map[int32]string
	threads           map[int32][]store.SeenThread
	files             map[int32][]store.SeenFile
}

func newCensus(m Machine, now func() int64, longest time.Duration) *census {
	c := &census{root: m.Root, now: now, longest: int64(longest), blind: m.hasOwnPIDs(), processes: map[int]*process{}, limits: map[string][2]int64{}}
	if !c.blind {
		c.recorder = []int32{int32(os.Getpid())}
	}
	return c
}

// update reads the processes that are due, and returns how long to rest.
func (c *census) update() time.Duration {
	c.reading.Lock()
	defer c.reading.Unlock()
	began := time.Now()
	c.readProcesses(false)
	return max(censusPeriod, censusRest*time.Since(began))
}

// updateAll sleeps before and after, so that even on an idle machine there are events around the readings.
func (c *census) updateAll() {
	c.reading.Lock()
	defer c.reading.Unlock()
	time.Sleep(time.Millisecond)
	c.readProcesses(true)
	machine := readMachine(c.root)
	c.mu.Lock()
	c.machine = machine
	c.mu.Unlock()
	time.Sleep(time.Millisecond)
}

func (c *census) readProcesses(all bool) {
	if c.blind {
		return
	}
	proc := &procReader{root: c.root, now: c.now, sockets: map[string]map[string]string{}, cgroups: map[string]bool{}}
	now := c.now()
	for _, tgid := range c.root.sub("proc").numbers("") {
		c.mu.Lock()
		p := c.processes[tgid]
		if p == nil {
			p = &process{met: now, threads: map[int32][]store.SeenThread{}, files: map[int32][]store.SeenFile{}, names: map[int32]string{}}
			if c.processes[tgid] = p; all {
				p.met -= c.longest
			}
		}
		p.listed = now
		c.mu.Unlock()
		if all || now-p.read >= min(p.read-p.met, c.longest) {
			c.readProcess(proc, tgid, p)
		}
	}
	limits := proc.limits()
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.Copy(c.limits, limits)
	maps.DeleteFunc(c.limits, func(_ string, limit [2]int64) bool { return limit[0] <= 0 })
}

// readProcess lengthens what the reading before also found, and adds the rest.
func (c *census) readProcess(proc *procReader, tgid int, p *process) {
	began := c.now()
	threads, names := proc.threads(tgid)
	files := proc.files(tgid)
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.Copy(p.names, names)
	for _, t := range threads {
		known := p.threads[t.PID]
		if last := len(known) - 1; last >= 0 && known[last].CPUs == t.CPUs && known[last].Cgroup == t.Cgroup {
			known[last].To = t.To
		} else {
			p.threads[t.PID] = append(known, t)
		}
	}
	for _, f := range files {
		known := p.files[f.FD]
		if last := len(known) - 1; last >= 0 && known[last].Name == f.Name && known[last].To >= p.read {
			known[last].To = f.To
		} else {
			p.files[f.FD] = append(known, f)
		}
	}
	p.read = began
}

// forget keeps the last reading of a living process, however old it is.
func (c *census) forget(before int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// What was last seen before that time may have lived until after it.
	before -= c.longest
	var latest int64
	for _, p := range c.processes {
		latest = max(latest, p.listed)
	}
	used := map[string]bool{}
	for tgid, p := range c.processes {
		if p.listed < min(before, latest) {
			delete(c.processes, tgid)
			continue
		}
		dropOld(p.threads, min(before, p.read))
		dropOld(p.files, min(before, p.read))
		maps.DeleteFunc(p.names, func(pid int32, _ string) bool { return p.threads[pid] == nil })
		for _, known := range p.threads {
			for _, t := range known {
				for group := range linux.Lineage(t.Cgroup) {
					used[group] = true
				}
			}
		}
	}
	maps.DeleteFunc(c.limits, func(group string, _ [2]int64) bool { return !used[group] })
}

func dropOld[T interface{ Last() int64 }](all map[int32][]T, before int64) {
	for id, known := range all {
		if all[id] = slices.DeleteFunc(known, func(seen T) bool { return seen.Last() < before }); len(all[id]) == 0 {
			delete(all, id)
		}
	}
}

func (c *census) snapshot() (*store.System, map[int32]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	system, names := c.machine, map[int32]string{}
	system.Version, system.Recorder, system.CPUMax = store.SystemVersion, c.recorder, maps.Clone(c.limits)
	for _, tgid := range slices.Sorted(maps.Keys(c.processes)) {
		p := c.processes[tgid]
		maps.Copy(names, p.names)
		for _, pid := range slices.Sorted(maps.Keys(p.threads)) {
			system.Threads = append(system.Threads, p.threads[pid]...)
		}
		for _, fd := range slices.Sorted(maps.Keys(p.files)) {
			system.Files = append(system.Files, p.files[fd]...)
		}
	}
	return &system, names
}
