// Package tracetest makes tiny traces for tests, and checks what must hold of any trace.
package tracetest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/store"
	"tracetui/model"
)

// T is the part of testing.T that a property test has too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Parse makes a trace of a script. Lines or semicolons part its statements:
//
//	TIME CPU PID EVENT FIELD=VALUE...    any event; EVENT may be SYSTEM:NAME, or NAME<BASE for a subclass
//	TIME CPU PID switch STATE NEXT ...   sched_switch; thread 7 is called t7, and has priority 120
//	TIME CPU PID waking WOKEN ...        sched_waking, and likewise wakeup and wakeup_new
//	TIME CPU PID role:slice name=f ...   an event with a role; see roles
//	TIME CPU lost                        a gap
//	arch NAME
//	ticks
//	system JSON                          what /proc said, with no space
//
// A field is a number if all its values are. The events of a CPU keep the script's order.
func Parse(t T, script string) *model.Trace {
	t.Helper()
	p := parser{b: store.NewBuilder(context.Background(), store.Options{MemoryLimit: 1 << 30}), ids: map[string]store.TypeID{}}
	p.w, p.b.KeepOrder = p.b.NewWriter(), true
	for i, line := range strings.FieldsFunc(script, func(r rune) bool { return r == '\n' || r == ';' }) {
		p.w.Section(int64(i))
		if err := p.statement(strings.Fields(line)); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
	}
	s, err := p.b.Finish()
	Must(t, err)
	trace, err := model.New(context.Background(), s)
	Must(t, err)
	return trace
}

var roles = map[string]store.Role{
	"role:begin": store.SliceBegin, "role:end": store.SliceEnd, "role:slice": store.Slice,
	"role:async_begin": store.AsyncBegin, "role:async_end": store.AsyncEnd, "role:counter": store.Counter, "role:instant": store.Instant,
	"role:call": store.CallBegin, "role:return": store.CallEnd,
}

type parser struct {
	b     *store.Builder
	w     *store.Writer
	ids   map[string]store.TypeID
	types []*store.Type
}

func (p *parser) system(text string) error {
	system := new(store.System)
	err := json.Unmarshal([]byte(text), system)
	p.b.SetSystem(system)
	return err
}

func (p *parser) statement(words []string) error {
	switch {
	case len(words) == 0:
		return nil
	case words[0] == "arch":
		p.b.Info.Arch = words[1]
		return nil
	case words[0] == "system":
		return p.system(words[1])
	case words[0] == "ticks":
		p.b.Info.Ticks = true
		return nil
	}
	ts, badTime := strconv.ParseInt(words[0], 10, 64)
	cpu, badCPU := strconv.Atoi(words[1])
	stream, badStream := p.b.Stream("", cpu)
	if err := cmp.Or(badTime, badCPU, badStream); err != nil {
		return err
	}
	if words[2] == "lost" {
		p.b.AddGap(store.Gap{Stream: stream, Time: ts})
		return nil
	}
	pid, badPID := strconv.ParseInt(words[2], 10, 32)
	name, fields := expand(words[2], words[3], words[4:])
	id, badType := p.typeID(name)
	if err := cmp.Or(badPID, badType); err != nil {
		return err
	}
	p.w.Add(ts, stream, id, int32(pid), payload(p.types[id], fields))
	return nil
}

// expand spells out the scheduler's events. Fields that the script gives come last, and so win.
func expand(pid, name string, rest []string) (string, []string) {
	var fields string
	switch name {
	case "switch":
		fields = fmt.Sprintf("prev_comm=t%s prev_pid=%[1]s prev_prio=120 prev_state=%s next_comm=t%s next_pid=%[3]s next_prio=120", pid, rest[0], rest[1])
		rest = rest[2:]
	case "waking", "wakeup", "wakeup_new":
		fields, rest = fmt.Sprintf("comm=t%s pid=%[1]s prio=120", rest[0]), rest[1:]
	default:
		return name, rest
	}
	return "sched:sched_" + name, append(strings.Fields(fields), rest...)
}

func (p *parser) typeID(name string) (store.TypeID, error) {
	if id, known := p.ids[name]; known {
		return id, nil
	}
	classes := strings.Split(name, "<")
	typ := &store.Type{Name: classes[0], Bases: classes[1:]}
	if system, own, found := strings.Cut(typ.Name, ":"); found {
		typ.System, typ.Name, typ.Role = system, own, roles[name]
	}
	id, err := p.b.AddType(typ)
	p.ids[name], p.types = id, append(p.types, typ)
	return id, err
}

// payload also teaches the type the fields that it did not have.
func payload(typ *store.Type, fields []string) []byte {
	var slots store.Slots
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		slot := slices.IndexFunc(typ.Fields, func(f store.Field) bool { return f.Name == name })
		if slot < 0 {
			slot = len(typ.Fields)
			typ.Fields = append(typ.Fields, store.Field{Name: name, Place: store.Slot, Offset: slot, Hidden: name == "common_flags"})
		}
		if _, isNumber := store.ParseInt(value, false); !isNumber {
			typ.Fields[slot].Kind = store.Text
		}
		slots.Set(slot, []byte(value))
	}
	return slots.Payload()
}
