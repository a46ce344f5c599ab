package tables_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

const (
	cpus  = 3
	tasks = 5
)

// A machine is a scheduler that makes random moves, writes their events and keeps its own accounts.
type machine struct {
	*rapid.T
	now      int64
	lines    []string
	current  [cpus]int
	handlers [cpus][]string // the exits to come
	tasks    [tasks + 1]task
}

type task struct {
	state kernel.State
	cpu   int
	depth int // of open spans
	spent map[kernel.State]int64
}

func (m *machine) emit(cpu int, format string, args ...any) {
	m.lines = append(m.lines, fmt.Sprintf("%d %d %d ", m.now, cpu, m.current[cpu])+fmt.Sprintf(format, args...))
}

func (m *machine) draw(what string, below int) int { return rapid.IntRange(0, below-1).Draw(m.T, what) }

func simulate(t *rapid.T) *machine {
	m := &machine{T: t}
	for cpu := range cpus {
		m.emit(cpu, "switch R 0")
	}
	for pid := 1; pid <= tasks; pid++ {
		m.tasks[pid] = task{state: kernel.Runnable, cpu: pid % cpus, spent: map[kernel.State]int64{}}
		m.emit(0, "wakeup_new %d target_cpu=%d", pid, pid%cpus)
	}
	for range 20 + m.draw("moves", 150) {
		m.pass(int64(m.draw("pause", 10)))
		m.move(m.draw("cpu", cpus), 1+m.draw("pid", tasks))
	}
	for cpu := range cpus {
		for len(m.handlers[cpu]) > 0 {
			m.leaveHandler(cpu)
		}
	}
	m.emit(0, "end")
	return m
}

func (m *machine) pass(d int64) {
	m.now += d
	for _, task := range m.tasks[1:] {
		if task.state == kernel.Running && len(m.handlers[task.cpu]) > 0 {
			task.spent[kernel.Interrupted] += d
		} else {
			task.spent[task.state] += d
		}
	}
}

func (m *machine) move(cpu, pid int) {
	own, other, nesting := &m.tasks[m.current[cpu]], &m.tasks[pid], len(m.handlers[cpu])
	switch move := m.draw("move", 8); {
	case move == 0 && nesting < 2:
		event := [...]string{"softirq_%s vec=1", "irq_handler_%s irq=5 name=disk"}[nesting]
		m.emit(cpu, event, "entry")
		m.handlers[cpu] = append(m.handlers[cpu], fmt.Sprintf(event, "exit"))
	case move == 1 && other.state.WaitsForCPU():
		m.emit(cpu, "sched_migrate_task pid=%d dest_cpu=%d", pid, cpu)
		other.cpu = cpu
	case move <= 3 && other.state.Asleep():
		m.emit(cpu, "waking %d target_cpu=%d", pid, other.cpu)
		other.state = kernel.Runnable
	case nesting > 0:
		m.leaveHandler(cpu)
	case move == 4 && m.current[cpu] != 0:
		own.depth++
		m.emit(cpu, "print buf=B|1|f%d", pid%2)
	case move == 5 && own.depth > 0:
		own.depth--
		m.emit(cpu, "print buf=E")
	default:
		if !other.state.WaitsForCPU() {
			pid = 0
		}
		m.switchTo(cpu, pid)
	}
}

func (m *machine) leaveHandler(cpu int) {
	last := len(m.handlers[cpu]) - 1
	m.emit(cpu, "%s", m.handlers[cpu][last])
	m.handlers[cpu] = m.handlers[cpu][:last]
}

func (m *machine) switchTo(cpu, pid int) {
	how := m.draw("state", 3)
	m.emit(cpu, "switch %s %d next_prio=%d", [...]string{"S", "D", "R+"}[how], pid, 100+pid)
	m.tasks[m.current[cpu]].state = [...]kernel.State{kernel.Sleeping, kernel.Blocked, kernel.Preempted}[how]
	m.tasks[pid].state, m.tasks[pid].cpu, m.current[cpu] = kernel.Running, cpu, pid
}

// loseEvents drops a few events, with a mark or without.
func (m *machine) loseEvents() {
	for range m.draw("losses", 4) {
		i := m.draw("line", len(m.lines))
		words := strings.Fields(m.lines[i])
		m.lines[i] = words[0] + " " + words[1] + [...]string{" lost", " 1 tick"}[m.draw("mark", 2)]
	}
}

// damage loses events with and without a mark, and moves some in time.
func (m *machine) damage() {
	for range 1 + m.draw("faults", 8) {
		i := m.draw("line", len(m.lines))
		words := strings.Fields(m.lines[i])
		switch m.draw("fault", 4) {
		case 0:
			words = append(words[:2], "lost")
		case 1:
			words = append(words[:2], "1", "tick")
		case 2:
			words[0] = fmt.Sprint(m.draw("time", int(m.now)+1))
		default:
			words[0] = fmt.Sprint(rapid.SampledFrom([]int64{math.MinInt64, 1 - 1<<62, -1, 1<<62 - 1, math.MaxInt64}).Draw(m.T, "limit"))
		}
		m.lines[i] = strings.Join(words, " ")
	}
}

func (m *machine) analyzer() *tables.Source {
	script := strings.Join(m.lines, "\n")
	m.Log(script)
	return Scripted(m.T, script)
}

func TestLanesAgreeWithTheMachine(t *testing.T) {
	Check(t, func(t *rapid.T) {
		m := simulate(t)
		a := m.analyzer()
		for pid := 1; pid <= tasks; pid++ {
			want, got := m.tasks[pid].spent, map[kernel.State]int64{}
			for s := range a.Schedule.ThreadLane(a.Trace.ThreadAt(pid, a.Trace.Event(0)))(0, m.now) {
				got[s.State] += s.Duration()
			}
			for state := range kernel.Dead {
				Equal(t, fmt.Sprintf("t%d %s", pid, state), got[state], want[state])
			}
			row := Cells(t, Run(t, a, Query{Table: "cputime", Filter: fmt.Sprint("pid == ", pid)}).Stats(), "on_cpu", "runnable", "sleep", "blocked")
			Equal(t, "cputime", Line(row[0]), fmt.Sprint(want[kernel.Running]+want[kernel.Interrupted], want[kernel.Runnable]+want[kernel.Preempted], want[kernel.Sleeping], want[kernel.Blocked]))
		}
	})
}

// A wait is a thread's time waiting for a CPU, on however many queues.
type wait struct {
	State       kernel.State
	Start, Stop int64
}

// waitsInLane lists a thread's runnable stretches that have both ends.
func waitsInLane(a *tables.Source, thread model.Thread) (waits []wait) {
	var open wait
	lastRow := -1
	for s := range a.Schedule.ThreadLane(thread)(math.MinInt64, math.MaxInt64) {
		if !s.State.WaitsForCPU() {
			continue
		}
		if lastRow < 0 {
			open = wait{s.State, s.Start, s.Stop}
		}
		open.Stop, lastRow = s.Stop, s.StopRow
		if lastRow >= 0 && !continuesWaiting(a.Trace, s) {
			waits = append(waits, open)
			lastRow = -1
		}
	}
	return waits
}

func continuesWaiting(trace *model.Trace, s kernel.Stretch) bool {
	return trace.Event(s.StopRow).Type().Name() == "sched_migrate_task"
}

func TestWakeupAndPreemptAreTheRunnableStretches(t *testing.T) {
	Check(t, func(t *rapid.T) {
		m := simulate(t)
		// With a time of its own for each event, no stretch is too short for a lane.
		for i, line := range m.lines {
			_, rest, _ := strings.Cut(line, " ")
			m.lines[i] = fmt.Sprint(3*i, " ", rest)
		}
		m.loseEvents()
		a := m.analyzer()
		inTables := map[model.Thread][]wait{}
		for table, state := range map[string]kernel.State{"wakeup": kernel.Runnable, "preempt": kernel.Preempted} {
			r, err := a.Run(ctx, Query{Table: table})
			if errors.Is(err, tables.ErrUnsupported) {
				continue
			}
			Must(t, err)
			for in := range r.All() {
				inTables[in.Thread] = append(inTables[in.Thread], wait{state, in.Start, in.Stop})
			}
		}
		for thread := range model.Thread(a.Trace.Threads()) {
			if !a.Trace.IsIdle(thread) {
				slices.SortFunc(inTables[thread], func(x, y wait) int { return cmp.Compare(x.Start, y.Start) })
				Equal(t, fmt.Sprint("the waits of t", a.Trace.PID(thread)), inTables[thread], waitsInLane(a, thread))
			}
		}
	})
}

// A summary takes short cuts, and must come to what the rows do.
func TestSummariesAgreeWithTheRows(t *testing.T) {
	Check(t, func(t *rapid.T) {
		m := simulate(t)
		m.loseEvents()
		a := m.analyzer()
		var window *query.Window
		if rapid.Bool().Draw(t, "windowed") {
			window = &query.Window{From: m.now / 3, To: m.now / 2}
		}
		summaries, err := a.Survey(ctx, window, nil)
		Must(t, err)
		for _, s := range summaries {
			r := Run(t, a, Query{Table: s.Table.Name, By: by("none"), Window: window})
			Equal(t, s.Table.Name, s.Count, r.Count())
			if r.HasStatistics() && s.Count > 0 {
				Equal(t, s.Table.Name, []sheet.Cell{s.P99, s.Max}, Cells(t, r.Stats(), "p99", "max")[0])
			}
		}
	})
}

func TestSumsAndTilingsSurviveDamage(t *testing.T) {
	Check(t, func(t *rapid.T) {
		m := simulate(t)
		if rapid.Bool().Draw(t, "damaged") {
			m.damage()
		}
		a := m.analyzer()
		Analyse(t, a.Trace)
		from := int64(m.draw("from", int(m.now)+1))
		window := query.Window{From: from, To: from + int64(m.draw("length", int(m.now-from)+1))}
		for thread := range model.Thread(a.Trace.Threads()) {
			Explain(t, a, query.Subject{Start: window.From, Stop: window.To, Thread: thread, CPU: -1, StartRow: -1, StopRow: -1})
		}
		info := a.Trace.Info()
		for _, w := range []query.Window{window, {From: info.Start, To: info.End}} {
			for cpu := range cpus {
				var total int64
				for in := range Run(t, a, Query{Table: "cpu-share", Filter: fmt.Sprint("cpu == ", cpu), Window: &w}).All() {
					Equal(t, "a share is negative", in.Value < 0, false)
					total += in.Value
				}
				Equal(t, "a CPU's shares", total, max(min(w.To, info.End)-max(w.From, info.Start), 0))
			}
		}
	})
}

func TestExclusiveTimesAddUpToTheRoot(t *testing.T) {
	Check(t, func(t *rapid.T) {
		lines, stack, now := []string{"0 > root 0"}, []string{"root"}, 0
		for _, move := range rapid.SliceOfN(rapid.IntRange(0, 6), 0, 80).Draw(t, "moves") {
			now += 1 + move
			switch depth := len(stack); {
			case move < 3:
				stack = append(stack, fmt.Sprint("f", move))
				lines = append(lines, fmt.Sprint(now, " > ", stack[depth], " ", depth))
			case move == 3:
				lines = append(lines, fmt.Sprintf("%d 0 1 switch S 0; %d 0 0 switch R 1", now-2, now))
			case depth > 1:
				// One return in three is missed.
				if move > 4 {
					lines = append(lines, fmt.Sprint(now, " < ", stack[depth-1], " ", depth-1))
				}
				stack = stack[:depth-1]
			}
		}
		lines = slices.Concat([]string{"0 0 0 switch R 1"}, lines, []string{fmt.Sprint(now, " < root 0")})
		a := Scripted(t, graph(strings.Join(lines, ";")))
		all := Query{Table: "functions", By: by("none")}
		Equal(t, "exclusive", figure(t, a, all, "exclusive"), int64(now))
		Equal(t, "inclusive", figure(t, a, all, "inclusive"), int64(now))
		Equal(t, "exclusive on the CPU", figure(t, a, all, "exclusive_on_cpu"), figure(t, a, Query{Table: "cputime"}, "on_cpu"))
	})
}
