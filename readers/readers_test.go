package readers

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"tracetui/internal/corpus"
	"tracetui/model"
)

func TestErrorsCanBeToldApart(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx     context.Context
		name    string
		options Options
		want    error
	}{
		{t.Context(), "missing", Options{}, fs.ErrNotExist},
		{t.Context(), "shop.dat.wakeup.csv", Options{}, ErrFormat},
		{t.Context(), "lost.dat", Options{From: "soon"}, ErrOption},
		{t.Context(), "sched.data", Options{Events: []string{"nope"}}, ErrOption},
		{cancelled, "lost.dat", Options{}, context.Canceled},
		{cancelled, "sched.data", Options{}, context.Canceled},
		{cancelled, "lost.dat.report.txt.gz", Options{}, context.Canceled},
	} {
		if _, err := Open(c.ctx, corpus.Shipped(c.name), c.options); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", c.name, err, c.want)
		}
	}
}

func TestProgressRisesAndArchIsTaken(t *testing.T) {
	var shares []float64
	trace, err := Open(t.Context(), corpus.Shipped("shop.dat"), Options{Arch: "s390x", Progress: func(done float64) { shares = append(shares, done) }})
	if err != nil {
		t.Fatal(err)
	}
	if len(shares) == 0 || !slices.IsSorted(shares) || shares[0] < 0 || shares[len(shares)-1] > 1 || trace.Info().Arch != "s390x" {
		t.Errorf("progress %v, on %s", shares, trace.Info().Arch)
	}
}

func openBytes(t *testing.T, data string, options Options) (*model.Trace, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	return Open(t.Context(), path, options)
}

func TestForeignFilesAreNamed(t *testing.T) {
	for data, want := range map[string]string{
		"\x7fELF\x02\x01\x01\x00":                                    "an ELF program",
		"\xd4\xc3\xb2\xa1\x02\x00\x04\x00":                           "Wireshark",
		"\n\r\r\n\x60\x00\x00\x00\x4d\x3c\x2b\x1a":                   "pcapng",
		"\n\x04\x08\x01\x10\x02\x12\x02\x08\x01\x48\x05":             "go tool pprof",
		"main 3\nmain;parse;std::vector<int>::size() const 12\n":     "a folded profile",
		"\xfd7zXZ\x00\x00":                                           "xz -dc",
		"execve(\"/bin/ls\", [\"ls\"], 0x7ffe) = 0\n":                "strace",
		"<!DOCTYPE html>\n<title>Home</title>\n":                     "a web page",
		strings.Repeat("Nothing but prose; and more of it.\n", 3000): "no line of a trace",
	} {
		if _, err := openBytes(t, data, Options{}); !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: %v, want %q", data, err, want)
		}
	}
}

const oneEvent = "              sh-7     [001] .....     1.000000: e: n=1\n"

func TestATraceFarDownInALog(t *testing.T) {
	trace, err := openBytes(t, strings.Repeat("[    0.100000] pci 0000:00:01.0: reg 0x10: [io 0xc000]\n", 5000)+oneEvent, Options{})
	if err != nil || trace.Len() != 1 {
		t.Fatal(err)
	}
}

func TestNoEventsAlwaysHasAReason(t *testing.T) {
	trace, err := openBytes(t, oneEvent, Options{From: "5.0"})
	if err != nil || !strings.Contains(strings.Join(trace.Warnings(), ""), "no events") {
		t.Error(err, trace.Warnings())
	}
}

func TestCompressedTextIsStreamed(t *testing.T) {
	const events = 60_000
	var packed bytes.Buffer
	packed.WriteString("\x50\x2a\x4d\x18\x04\x00\x00\x00size") // a skippable frame, as pzstd writes
	w, _ := zstd.NewWriter(&packed)
	if _, err := w.Write([]byte(strings.Repeat(oneEvent, events))); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	trace, err := openBytes(t, packed.String(), Options{})
	if err != nil || trace.Len() != events || len(trace.Warnings()) > 0 {
		t.Fatal(err, trace.Warnings())
	}
	cut, err := openBytes(t, packed.String()[:packed.Len()-10], Options{})
	if err != nil || cut.Len() < events/2 || !strings.Contains(cut.Warnings()[0], "zstd wrapper is cut short") {
		t.Fatal(err, cut.Warnings())
	}
}
