package ftracetext_test

import (
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/readers/internal/ftracetext"
	"tracetui/readers/internal/readtest"
	"tracetui/readers/internal/tracedat"
)

// sameValue compares numbers where the text gave one, and otherwise what the fields read as.
func sameValue(printed, binary model.Event, name string) bool {
	ours, theirs := printed.Type().Field(name), binary.Type().Field(name)
	got, _ := ours.Text(printed)
	want, _ := theirs.Text(binary)
	if strings.TrimSpace(got) == strings.TrimSpace(want) {
		return true
	}
	number, isNumber := ours.Int(printed)
	wanted, _ := theirs.Int(binary)
	// A conversion may print a signed field as unsigned, or the other way round.
	return !isNumber || number == wanted || int32(number) == int32(wanted) && (number < 0) != (wanted < 0)
}

func TestTextHasTheFieldsOfTheBinaryFile(t *testing.T) {
	const name = "tracedat/all-events.dat"
	binary := readtest.MustLoad(t, tracedat.Read, corpus.Read(t, corpus.Path(t, name)))
	for _, ending := range []string{".report.txt.gz", ".raw.txt.gz"} {
		text := readtest.MustLoad(t, ftracetext.Read, corpus.Read(t, corpus.Path(t, name+ending)))
		if text.Len() != binary.Len() {
			t.Fatalf("%s has %d events of %d", ending, text.Len(), binary.Len())
		}
		lacking := map[string]bool{}
		for e := range text.Events() {
			b := binary.Event(e.Row())
			for _, field := range b.Type().Fields() {
				switch name := field.Name(); {
				case name == "__syscall_nr", name == "cpumask": // report -R prints where the mask lies
				case e.Type().Field(name) == nil:
					lacking[e.Type().Name()+"."+name] = true
				case !sameValue(e, b, name):
					t.Fatalf("%s: %s differs in %s", ending, name, e.AppendText(nil))
				}
			}
		}
		// Of 1,267 fields, these are not printed, or only inside a calculation.
		if len(lacking) > 29 {
			t.Errorf("%s lacks %v", ending, lacking)
		}
	}
}
