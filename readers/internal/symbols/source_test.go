package symbols

import (
	"debug/elf"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
)

// compareWithAddr2line checks the lines of every inlined call, all through a binary's code.
// It asks LLVM's program, since that of binutils 2.40 takes DWARF 5's file 1 for file 0.
func compareWithAddr2line(t *testing.T, name string) {
	if _, err := exec.LookPath("llvm-addr2line"); err != nil {
		t.Skip(err)
	}
	f, err := elf.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	text, object := f.Section(".text"), (&Machine{SymFS: path.Dir(name)}).Binary("/"+path.Base(name), nil, 0)
	var addresses strings.Builder
	var ours []string
	for at := uint64(0); at < text.Size; at += 1 + text.Size/5000 {
		var places []string
		for _, line := range object.Lines(text.Offset + at) {
			places = append(places, fmt.Sprintf("%s:%d", path.Base(line.File), line.Number))
		}
		if _, _, named := object.Lookup(text.Offset + at); named && len(places) > 0 && !slices.Contains(places, ".:0") {
			fmt.Fprintf(&addresses, "%#x\n", text.Addr+at)
			ours = append(ours, strings.Join(places, " "))
		}
	}
	command := exec.Command("llvm-addr2line", "--addresses", "--inlines", "--basenames", "-e", name)
	command.Stdin = strings.NewReader(addresses.String())
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	answers := regexp.MustCompile(`(?m)^0x\w+$`).Split(string(out), -1)[1:]
	if len(answers) != len(ours) || len(ours) < 100 {
		t.Fatalf("%d addresses have lines, and addr2line gives %d", len(ours), len(answers))
	}
	place := regexp.MustCompile(`\S+:[\d?]+`)
	for i, answer := range answers {
		if want := strings.ReplaceAll(strings.Join(place.FindAllString(answer, -1), " "), ":?", ":0"); ours[i] != want {
			t.Fatalf("%s is at %s, want %s", strings.Fields(addresses.String())[i], ours[i], want)
		}
	}
}

func TestLinesEqualAddr2line(t *testing.T) {
	compareWithAddr2line(t, "../../../testdata/chain/amd64-shared")
}

func TestCorpusLinesEqualAddr2line(t *testing.T) {
	compareWithAddr2line(t, corpus.Path(t, "profiles/symfs/opt/app/app-nofp"))
}
