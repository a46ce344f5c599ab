package proto

import (
	_ "embed"
	"iter"
	"strconv"
	"strings"
	"sync"
)

// A Description gives the names that a type of event and its fields have in the kernel.
type Description struct {
	Number      int
	Group, Name string
	Fields      []FieldDescription
}

// A FieldDescription is one field of a type.
type FieldDescription struct {
	Number int
	Name   string
	Value  ValueType
}

// A ValueType is a field's type in the schema.
type ValueType string

// The types that a kernel's fields are given.
const (
	Int32  ValueType = "int32"
	Uint32 ValueType = "uint32"
	Int64  ValueType = "int64"
	Uint64 ValueType = "uint64"
	String ValueType = "string"
	Bytes  ValueType = "bytes"
)

// MaxFields bounds the fields of a type, and their numbers.
const MaxFields = 1024

//go:embed events.tsv
var kernelEvents string

// KernelEvents lists the types that Perfetto's schema has. A trace does not describe these.
var KernelEvents = sync.OnceValue(func() []Description { return parseDescriptions(kernelEvents) })

// FrameEvents lists the messages of a FrameTimeline packet.
func FrameEvents() []Description {
	const (
		display = "1:cookie:int64 2:token:int64 3:pid:int32"
		surface = "1:cookie:int64 2:token:int64 3:display_frame_token:int64 4:pid:int32 5:layer_name:string"
	)
	return parseDescriptions(`
1 frame_timeline expected_display_frame ` + display + `
2 frame_timeline actual_display_frame ` + display + ` 4:present_type:int32 5:on_time_finish:int32 6:gpu_composition:int32 7:jank_type:int32
3 frame_timeline expected_surface_frame ` + surface + `
4 frame_timeline actual_surface_frame ` + surface + ` 6:present_type:int32 7:on_time_finish:int32 8:gpu_composition:int32 9:jank_type:int32
5 frame_timeline frame_end 1:cookie:int64`)
}

// A FrameEvent is one end of a frame. The end has no process.
type FrameEvent struct {
	Type  int
	Body  Message
	PID   int32
	Layer string
}

// FrameEvent decodes a FrameTimeline.
func (m Message) FrameEvent() FrameEvent {
	f := m.Fields()
	f.Next()
	if isSurface := f.Number == 3 || f.Number == 4; isSurface {
		return FrameEvent{f.Number, f.Bytes, f.Bytes.int32(4), f.Bytes.string(5)}
	}
	return FrameEvent{Type: f.Number, Body: f.Bytes, PID: f.Bytes.int32(3)}
}

// parseDescriptions reads lines of a number, a group, a name, and NUMBER:NAME:TYPE for each field.
func parseDescriptions(text string) (all []Description) {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		d := Description{Group: words[1], Name: words[2]}
		d.Number, _ = strconv.Atoi(words[0])
		for _, word := range words[3:] {
			digits, rest, _ := strings.Cut(word, ":")
			name, value, _ := strings.Cut(rest, ":")
			number, _ := strconv.Atoi(digits)
			d.Fields = append(d.Fields, FieldDescription{number, name, ValueType(value)})
		}
		all = append(all, d)
	}
	return all
}

// descriptorTypes is by the numbers of protobuf's FieldDescriptorProto.
var descriptorTypes = map[uint64]ValueType{3: Int64, 4: Uint64, 5: Int32, 8: Uint32, 9: String, 12: Bytes, 13: Uint32}

// Description decodes one of a bundle's Descriptors.
func (m Message) Description() Description {
	descriptor := m.message(2)
	d := Description{Number: int(m.int32(1)), Group: m.string(3), Name: descriptor.string(1)}
	for field := range descriptor.messages(2) {
		if value, number := descriptorTypes[field.Uint(5)], field.Uint(3); value != "" && number < MaxFields && len(d.Fields) < MaxFields {
			d.Fields = append(d.Fields, FieldDescription{int(number), field.string(1), value})
		}
	}
	return d
}

// A Generic is the body of a NamedGeneric event, which spells out its own name and those of its fields.
type Generic Message

// Name is the event's.
func (g Generic) Name() []byte { return Message(g).message(1) }

// Fields yields each one's name and value. The value's number tells its type.
func (g Generic) Fields() iter.Seq2[[]byte, Fields] {
	return func(yield func([]byte, Fields) bool) {
		for field := range Message(g).messages(2) {
			for f := field.Fields(); f.Next(); {
				if f.Number != 1 && !yield(field.message(1), f) {
					return
				}
			}
		}
	}
}

// Description describes the type by this event. Its fields are numbered in their order.
func (g Generic) Description() Description {
	d := Description{Name: string(g.Name())}
	types := map[int]ValueType{3: String, 4: Int64, 5: Uint64}
	for name, value := range g.Fields() {
		if types[value.Number] != "" && len(d.Fields) < MaxFields {
			d.Fields = append(d.Fields, FieldDescription{len(d.Fields), string(name), types[value.Number]})
		}
	}
	return d
}
