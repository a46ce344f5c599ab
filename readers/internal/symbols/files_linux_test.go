package symbols

import (
	"debug/elf"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestFIFOIsNotOpened(t *testing.T) {
	m := symFS(t, nil)
	if err := syscall.Mkfifo(filepath.Join(m.SymFS, "fifo"), 0o600); err != nil {
		t.Fatal(err)
	}
	check(t, m.Binary("/fifo", nil, 0), 0x1010, "", notFound)
}

func TestWithoutBuildIDTheInodeDecides(t *testing.T) {
	app := filepath.Join(symFS(t, map[string][]byte{"app": program(buildID, elf.SHT_SYMTAB, "main")}).SymFS, "app")
	info, err := os.Stat(app)
	if err != nil {
		t.Fatal(err)
	}
	m := &Machine{Host: "another machine"}
	check(t, m.Binary(app, nil, inodeOf(info)), 0x1010, "main", "")
	check(t, m.Binary(app, nil, inodeOf(info)+1), 0x1010, "", unverified)
	check(t, m.Binary(app, nil, 0), 0x1010, "", unverified)
}
