package htdump

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
)

type expectedEvent struct {
	Class, Name   string
	Timestamp, ID int64
	Fields        map[string]json.RawMessage
}

func TestEventsEqualTheReferenceParser(t *testing.T) {
	for _, path := range corpus.Glob(t, "hawktracer/*.htdump") {
		var want struct{ Events []expectedEvent }
		if err := json.Unmarshal(corpus.Read(t, strings.TrimSuffix(path, "htdump")+"expected.json"), &want); err != nil {
			t.Fatal(err)
		}
		slices.SortFunc(want.Events, func(x, y expectedEvent) int {
			return cmp.Or(cmp.Compare(x.Timestamp, y.Timestamp), cmp.Compare(x.ID, y.ID))
		})
		data := corpus.Read(t, path)
		trace := readtest.MustLoad(t, Read, data)
		warnings := strings.Join(trace.Warnings(), "\n")
		isWarnedRightly := warnings == ""
		if strings.Contains(path, "null-string") {
			isWarnedRightly = strings.Contains(warnings, "NULL string")
		}
		if !Sniff(data) || trace.Len() != len(want.Events) || !isWarnedRightly {
			t.Fatalf("%s: %d events, want %d; %s", path, trace.Len(), len(want.Events), warnings)
		}
		for e := range trace.Events() {
			if w := want.Events[e.Row()]; !equal(e, w) {
				t.Fatalf("%s: got %s, want %s %s", path, describe(e), w.Class, w.Fields)
			}
		}
	}
}

func equal(e model.Event, w expectedEvent) bool {
	pid := "-1"
	if w.Name != "" {
		pid = string(w.Fields["thread_id"])
		if label, _ := e.Type().Field("label").Text(e); label != w.Name || e.Comm() != "thread "+pid {
			return false
		}
	}
	for _, f := range e.Type().Fields() {
		if !equalValue(e, f, w.Fields[f.Name()]) {
			return false
		}
	}
	return e.Time() == w.Timestamp && e.Type().Name() == w.Class && e.CPU() == -1 && strconv.Itoa(e.PID()) == pid && len(e.Type().Fields()) == len(w.Fields)
}

func equalValue(e model.Event, f *model.Field, want json.RawMessage) bool {
	n, _ := f.Int(e)
	switch f.Kind() {
	case model.Int:
		return strconv.FormatInt(n, 10) == string(want)
	case model.Uint, model.Pointer:
		return strconv.FormatUint(uint64(n), 10) == string(want)
	case model.Float:
		got, _ := f.Float(e)
		v, err := strconv.ParseFloat(strings.Trim(string(want), `"`), 64)
		return err == nil && (got == v || math.IsNaN(got) && math.IsNaN(v))
	}
	got, _ := f.Text(e)
	var text string
	var invalid struct{ Hex string }
	if json.Unmarshal(want, &text) == nil {
		return got == text
	}
	return json.Unmarshal(want, &invalid) == nil && hex.EncodeToString([]byte(got)) == invalid.Hex
}

func describe(e model.Event) string {
	return fmt.Sprintf("%d %s %s", e.Time(), e.Type().Name(), e.AppendText(nil))
}

// A dump is built record by record.
type dump struct{ bytes.Buffer }

func newDump() *dump {
	d := &dump{}
	d.record(byteOrderID, 0, 0, "")
	return d.class(byteOrderID, "HT_EndiannessInfoEvent", rootClass)
}

// record ends its text with a NUL.
func (d *dump) record(class uint32, time, id uint64, text string) *dump {
	le := binary.LittleEndian
	d.Write(le.AppendUint64(le.AppendUint64(le.AppendUint32(nil, class), time), id))
	d.WriteString(text + "\x00")
	return d
}

func (d *dump) class(id uint32, name, parent string, members ...member) *dump {
	described := string(binary.LittleEndian.AppendUint32(nil, id))
	d.record(classInfoID, 1, 1, described+name).WriteByte(byte(1 + len(members)))
	for _, m := range append([]member{{"base", parent, 24, structKind}}, members...) {
		d.record(fieldInfoID, 1, 1, described+m.typeName+"\x00"+m.name)
		d.Write(append(binary.LittleEndian.AppendUint64(nil, m.size), byte(m.kind)))
	}
	return d
}

var textMember = member{name: "text", kind: stringKind, size: 8}

func family() *dump {
	return newDump().class(10, "Child", "Parent", textMember).class(9, "Parent", rootClass, textMember).
		record(10, 50, 8, "a\x00b").record(9, 50, 7, "c").record(9, 40, 9, "d")
}

func TestInheritanceAndOrder(t *testing.T) {
	// Twice, as when a second listener is given the descriptions again.
	trace := readtest.MustLoad(t, Read, bytes.Repeat(family().Bytes(), 2))
	var got []string
	for e := range trace.Events() {
		got = append(got, describe(e))
	}
	if want := []string{"40 Parent text=d", "50 Parent text=c", "50 Child text=a Child_text=b"}; !slices.Equal(slices.Compact(got), want) || trace.Len() != 6 {
		t.Errorf("got %q, want %q twice", got, want)
	}
	if n := len(trace.Lookup("Parent")); n != 2 || len(trace.Warnings()) > 0 {
		t.Errorf("Parent selects %d types; %q", n, trace.Warnings())
	}
}

func TestPartCountsFromTheEarliestEvent(t *testing.T) {
	trace, err := readtest.Load(Read, readtest.Input(family().Bytes()), store.Options{From: "+10ns", Events: []string{"Parent"}})
	if err != nil || trace.Len() != 2 {
		t.Fatalf("got %v, %v", trace, err)
	}
}

func TestDamageKeepsWhatCameBefore(t *testing.T) {
	zeros := family()
	zeros.Write(make([]byte, 4096))
	for want, d := range map[string]*dump{
		"descends from itself":   family().class(11, "A", "B").class(12, "B", "A").record(11, 60, 10, ""),
		"no described parent":    family().class(11, "A", "B").record(11, 60, 10, ""),
		"size 1099511627776":     family().class(11, "A", rootClass, member{name: "n", kind: signedKind, size: 1 << 40}).record(11, 60, 10, ""),
		"kind 7":                 family().class(11, "A", rootClass, member{name: "n", kind: 7, size: 4}).record(11, 60, 10, ""),
		"class 77 is not":        family().class(11, "A", rootClass).record(77, 60, 10, ""),
		"time is damaged":        family().record(9, 1<<63, 10, ""),
		"where a record should ": zeros,
	} {
		trace := readtest.MustLoad(t, Read, d.Bytes())
		if trace.Len() != 3 || !strings.Contains(strings.Join(trace.Warnings(), "\n"), want) {
			t.Errorf("%d events and %q, want 3 and %q", trace.Len(), trace.Warnings(), want)
		}
	}
}

func TestLongStringIsCut(t *testing.T) {
	trace := readtest.MustLoad(t, Read, family().record(9, 60, 10, strings.Repeat("x", 3<<20)).record(9, 70, 11, "last").Bytes())
	text, _ := trace.Event(3).Type().Field("text").Text(trace.Event(3))
	if len(text) != store.MaxPayload-4 || describe(trace.Event(4)) != "70 Parent text=last" || len(trace.Warnings()) != 1 {
		t.Errorf("kept %d bytes; %q", len(text), trace.Warnings())
	}
}

func TestCutAtAnyByte(t *testing.T) {
	data := corpus.Read(t, corpus.Shipped("files.htdump"))
	events := 0
	for size := len(data) - 300; size <= len(data); size++ {
		trace, err := readtest.Load(Read, readtest.Input(data[:size]), store.Options{})
		if err != nil && events == 0 {
			continue
		}
		// Only a cut between two records goes unnoticed.
		if err != nil || trace.Len() < events || events > 0 && (trace.Len() == events) != (len(trace.Warnings()) == 1) {
			t.Fatalf("at %d bytes, after %d events: %v", size, events, err)
		}
		events = trace.Len()
	}
	if events != 6 {
		t.Errorf("the whole file has %d events, want 6", events)
	}
}

func TestSniffLeavesOtherFiles(t *testing.T) {
	if Sniff(nil) || Sniff(make([]byte, 4096)) || Sniff([]byte(strings.Repeat("HT_EndiannessInfoEvent\x00", 9))) {
		t.Error("claimed a file that is no dump")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(family().Bytes())
	f.Add(corpus.Read(f, corpus.Shipped("files.htdump")))
	f.Add(corpus.Read(f, corpus.Shipped("calls.htdump"))[:4096])
	f.Fuzz(func(t *testing.T, data []byte) {
		Sniff(data)
		readtest.Fuzz(t, Read, data)
	})
}

func BenchmarkRead(b *testing.B) {
	data := bytes.Repeat(corpus.Read(b, corpus.Shipped("calls.htdump")), 100)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		readtest.MustLoad(b, Read, data)
	}
}
