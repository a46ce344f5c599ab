package tracejson

import (
	"cmp"
	"encoding/json"
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/marks"
)

const (
	maxSampleTypes = 256
	// maxFrames also ends a chain of parents that leads back to itself.
	maxFrames = 4096
	unknown   = "[unknown]"
)

// samples holds the kinds of sample, and the frames that they name. Either may come first in the file.
type samples struct {
	types  map[string]*marks.Type // by name
	frames frames
}

// frames is the tree of stackFrames, by their ids.
type frames map[string]frame

type frame struct {
	store.Frame
	parent string
}

func newSamples() samples { return samples{map[string]*marks.Type{}, frames{}} }

func (l *loader) takeFrame(id string, e *entry) error {
	f := frame{parent: string(e.values[parentMember])}
	f.Symbol, f.Object = cmp.Or(string(e.values[nameMember]), unknown), cmp.Or(string(e.values[categoryMember]), unknown)
	l.samples.frames[id] = f
	l.held += int64(2*mapEntryBytes + len(id) + len(f.parent) + len(f.Symbol) + len(f.Object))
	return l.reserve()
}

func (l *loader) takeSample(e *entry) error {
	if e.empty {
		return nil
	}
	return l.takeTimed(e, l.addSample)
}

func (l *loader) addSample(e *entry, time int64) {
	t := l.sampleType(e.values[nameMember])
	if t == nil {
		l.surplus.Add(e.number)
		return
	}
	l.record.Begin(e.values[nameMember])
	l.record.Add(&marks.Period, l.decimal(weightOf(e)))
	l.record.Add(&marks.Category, e.values[categoryMember])
	l.addArguments(t, e.args)
	l.record.EndText()
	if stack := e.values[stackMember]; stack != nil {
		l.record.Hide(&marks.Stack, stack)
	} else if id := e.values[frameMember]; id != nil {
		l.record.Hide(&marks.Stack, id)
	}
	l.emit(e, time, l.streamOf(e), t)
}

// weightOf is 1 unless a sample gives a number, which is rounded.
func weightOf(e *entry) int64 {
	if thousandths, ok := nanoseconds(e.values[weightMember]); ok && thousandths >= 0 {
		return (thousandths + 500) / 1000
	}
	return 1
}

func (l *loader) streamOf(e *entry) store.StreamID {
	if cpu, ok := store.ParseInt(string(wholeNumber(e.values[cpuMember])), false); ok && uint64(cpu) < store.MaxCPUs {
		if stream, err := l.b.Stream("", int(cpu)); err == nil {
			return stream
		}
	}
	return l.stream
}

// sampleType returns nil beyond the limit. Each name is a type, since the weights of different ones cannot be added.
func (l *loader) sampleType(name []byte) *marks.Type {
	t := l.samples.types[string(name)]
	if t != nil || len(l.samples.types) == maxSampleTypes {
		return t
	}
	t, err := marks.NewType(l.b, system, cmp.Or(string(name), "sample"), store.NoRole, marks.Period)
	if err != nil {
		return nil
	}
	t.Stored.Weight, t.Stored.Stack = marks.Period.Name, l.samples.frames.appendStack
	l.samples.types[string(name)], l.types = t, append(l.types, t)
	return t
}

func (all frames) appendStack(stack []store.Frame, payload []byte) []store.Frame {
	id, given := marks.Stack.Text(payload)
	var names []string
	if _, isFrame := all[id]; !isFrame && json.Unmarshal([]byte(id), &names) == nil {
		for _, name := range slices.Backward(names) {
			stack = append(stack, store.Frame{Symbol: name, Object: unknown})
		}
		return stack
	}
	for ; given && len(stack) < maxFrames; given = id != "" {
		f, known := all[id]
		if !known {
			return append(stack, store.Frame{Symbol: unknown, Object: unknown})
		}
		stack, id = append(stack, f.Frame), f.parent
	}
	return stack
}
