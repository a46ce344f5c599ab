package symbols

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"sync"
)

// maxSearched is the most files and folders under SymFS that are looked at.
const maxSearched = 200_000

// A folder is an index of the files under SymFS. The zero value has none.
type folder struct {
	byName map[string][]string
	all    []string

	readIDs sync.Once
	byID    map[string][]string
}

// folder lists SymFS on first use. The root directory is no copy of another machine's files, and is not searched.
func (m *Machine) folder() *folder {
	m.listFiles.Do(func() {
		root, err := filepath.Abs(m.SymFS)
		if m.SymFS != "" && err == nil && root != filepath.Dir(root) {
			m.files.list(root)
		}
	})
	return &m.files
}

func (f *folder) list(root string) {
	f.byName = map[string][]string{}
	seen := 0
	// The separator has a root that is a link followed. What cannot be listed counts as absent.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if seen++; seen > maxSearched {
			return fs.SkipAll
		}
		if err == nil && !entry.IsDir() {
			f.byName[entry.Name()] = append(f.byName[entry.Name()], name)
			f.all = append(f.all, name)
		}
		return nil
	})
}

func (f *folder) named(name string) []string { return f.byName[name] }

// built lists the files that have a build id.
func (f *folder) built(id []byte) []string {
	f.readIDs.Do(func() {
		f.byID = map[string][]string{}
		for _, name := range f.all {
			if file, err := openELF(name); err == nil {
				key := string(trimID(file.buildID))
				f.byID[key] = append(f.byID[key], name)
			}
		}
	})
	return f.byID[string(trimID(id))]
}

// trimID evens out how perf.data keeps ids: cut or padded with zeros to 20 bytes.
func trimID(id []byte) []byte {
	const kept = 20
	return bytes.TrimRight(id[:min(len(id), kept)], "\x00")
}
