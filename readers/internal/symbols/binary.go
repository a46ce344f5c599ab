package symbols

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"strings"
)

// Binary returns the program or library that was mapped from a path. The build id and the inode may be unknown.
func (m *Machine) Binary(recorded string, buildID []byte, inode uint64) *Object {
	recorded = strings.TrimSuffix(recorded, " (deleted)")
	return newObject(path.Base(recorded), func() (lookup, problem) {
		binary, why := m.findBinary(recorded, buildID, inode)
		if binary == nil {
			return nil, why
		}
		if debug := m.findDebugFile(recorded, binary); debug != nil {
			binary.symbols = debug.symbols
		}
		if len(binary.symbols) == 0 {
			return nil, stripped
		}
		table := newTable(binary.symbols)
		// The segments are always the binary's: those of a debug file have no place in it.
		return func(offset uint64) (string, uint64, bool) {
			if address, ok := binary.address(offset); ok {
				return table.lookup(address)
			}
			return "", 0, false
		}, ""
	})
}

func (m *Machine) findBinary(recorded string, id []byte, inode uint64) (*image, problem) {
	if hasID(id) {
		paths := m.everywhere(recorded)
		for _, entry := range m.cached(id) {
			paths = append(paths, filepath.Join(entry, "elf"), filepath.Join(entry, "vdso"), entry)
		}
		return firstImage(paths, id)
	}
	// Perf records ids only of binaries with samples of their own, and of none in a pipe.
	// The user vouches for SymFS; any other file must seem to be the very one that was mapped.
	binary, why := firstImage([]string{under(cmp.Or(m.SymFS, "/"), recorded)}, nil)
	if binary == nil || m.SymFS != "" || inode != 0 && inode == binary.inode || inode == 0 && m.isThis() {
		return binary, why
	}
	return nil, unverified
}

func firstImage(paths []string, id []byte) (*image, problem) {
	why := notFound
	for _, name := range paths {
		switch im, err := readImage(name, id); {
		case err == nil:
			return im, ""
		case errors.Is(err, errOtherBuild):
			why = otherBuild
		case errors.Is(err, errNotELF) && why == notFound:
			why = unreadable
		}
	}
	return nil, why
}

// findDebugFile looks for the symbols that were stripped from a binary. Only a build id can show that they are its own.
func (m *Machine) findDebugFile(recorded string, binary *image) *image {
	if binary.full || !hasID(binary.buildID) {
		return nil
	}
	const debugRoot = "/usr/lib/debug/"
	paths := append(m.byID(binary.buildID), m.everywhere(debugRoot+recorded+".debug", debugRoot+recorded)...)
	if dir, link := path.Dir(recorded), binary.debugLink; link != "" {
		paths = append(paths, m.everywhere(dir+"/"+link, dir+"/.debug/"+link, debugRoot+dir+"/"+link)...)
	}
	for _, name := range paths {
		if debug, err := readImage(name, binary.buildID); err == nil && debug.full {
			return debug
		}
	}
	return nil
}
