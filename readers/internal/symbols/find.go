package symbols

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
)

const debugRoot = "/usr/lib/debug/"

func (m *Machine) findBinary(recorded string, id []byte, inode uint64) (*elfFile, problem) {
	if hasID(id) {
		return m.findByID(recorded, id)
	}
	// Perf records ids only of binaries with samples of their own, and of none in a pipe.
	// The user vouches for SymFS; any other file must seem to be the very one that was mapped.
	file, why := firstELF([]string{under(cmp.Or(m.SymFS, "/"), recorded)}, nil, (*elfFile).hasCode)
	switch {
	case why == notFound:
		return m.findByName(recorded)
	case file == nil || m.SymFS != "" || inode != 0 && inode == file.inode || inode == 0 && m.isThis():
		return file, why
	}
	return nil, unverified
}

func (m *Machine) findByID(recorded string, id []byte) (*elfFile, problem) {
	paths := m.everywhere(recorded)
	for _, entry := range m.cached(id) {
		paths = append(paths, filepath.Join(entry, "elf"), filepath.Join(entry, "vdso"), entry)
	}
	file, why := m.findBuild(paths, path.Base(recorded), id, (*elfFile).hasCode)
	if file == nil && recorded == VDSO {
		return nil, noVDSO
	}
	return file, why
}

// findByName takes the file under SymFS whose path ends most like the recorded one.
func (m *Machine) findByName(recorded string) (found *elfFile, why problem) {
	why, best := notFound, 0
	if recorded == VDSO {
		why = noVDSO
	}
	for _, name := range m.folder().named(path.Base(recorded)) {
		file, _ := firstELF([]string{name}, nil, (*elfFile).hasCode)
		switch likeness := sharedEnding(filepath.ToSlash(name), recorded); {
		case file == nil || likeness < best:
		case likeness > best:
			found, why, best = file, "", likeness
		case found != nil && (!hasID(file.buildID) || !sameBuild(file.buildID, found.buildID)):
			found, why = nil, ambiguous
		}
	}
	return found, why
}

// sharedEnding counts the last elements that two paths have in common.
func sharedEnding(x, y string) (n int) {
	for path.Base(x) == path.Base(y) && x != path.Dir(x) && y != path.Dir(y) {
		x, y, n = path.Dir(x), path.Dir(y), n+1
	}
	return n
}

// findBuild looks for a build at some paths, and then all through SymFS.
// There, files of the likely name come first, which mostly spares opening the rest.
func (m *Machine) findBuild(paths []string, name string, id []byte, suits func(*elfFile) bool) (*elfFile, problem) {
	file, why := firstELF(paths, id, suits)
	if file == nil {
		file, _ = firstELF(m.folder().named(name), id, suits)
	}
	if file == nil {
		file, _ = firstELF(m.folder().built(id), id, suits)
	}
	if file == nil {
		return nil, why
	}
	return file, ""
}

// firstELF returns the first of the files that suits, and has the build id if one is given.
func firstELF(paths []string, id []byte, suits func(*elfFile) bool) (*elfFile, problem) {
	why := notFound
	for _, name := range paths {
		switch file, err := openELF(name); {
		case errors.Is(err, errOversized):
			why = oversized
		case errors.Is(err, errNotELF) && why == notFound:
			why = unreadable
		case err != nil:
		case hasID(id) && !sameBuild(id, file.buildID):
			why = otherBuild
		case suits(file):
			return file, ""
		}
	}
	return nil, why
}

// findDebugFile looks for a section that was stripped from a binary. A build id, or else
// the checksum in the binary's link, must show that the file is the binary's own.
func (m *Machine) findDebugFile(recorded string, of *elfFile, section string) *elfFile {
	var linked []string
	if dir, link := path.Dir(recorded), of.debugLink; link != "" {
		linked = m.everywhere(dir+"/"+link, dir+"/.debug/"+link, debugRoot+dir+"/"+link)
		linked = append(linked, under(filepath.Dir(of.path), link))
	}
	if !hasID(of.buildID) {
		file, _ := firstELF(linked, nil, func(f *elfFile) bool { return f.has(section) && f.checksum() == of.debugSum })
		return file
	}
	paths := slices.Concat(m.byID(of.buildID), m.everywhere(debugRoot+recorded+".debug", debugRoot+recorded), linked)
	file, _ := m.findBuild(paths, of.debugLink, of.buildID, func(f *elfFile) bool { return f.has(section) })
	return file
}
