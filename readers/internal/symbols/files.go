package symbols

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"tracetui/internal/units"
)

// MaxTable is the most bytes of a symbol table, its strings, call frame information, a kallsyms or a JIT map.
const MaxTable = 256 << 20

var errNotRegular = errors.New("not a regular file")

// openRegular opens a path that a recording names, which may be a FIFO or a device.
func openRegular(name string) (*os.File, fs.FileInfo, error) {
	// Opening a device can act on it, so look first. Should a FIFO take the file's place, do not wait.
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, nil, cmp.Or(err, errNotRegular)
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, cmp.Or(err, errNotRegular)
	}
	return file, info, nil
}

// readRegular reads no more than the file claims to have, which for those of /proc is nothing.
func readRegular(name string) ([]byte, error) {
	file, info, err := openRegular(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size := info.Size(); size > MaxTable || !fits(uint64(size)) {
		return nil, fmt.Errorf("%s is too large", units.Bytes(size))
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// under returns where a path of the recorded machine is below root, which it cannot leave, or "".
func under(root, recorded string) string {
	local, err := filepath.Localize(path.Clean("/" + recorded)[1:])
	if err != nil {
		return ""
	}
	return filepath.Join(root, local)
}

// everywhere lists where a path may be. What is found there must be checked by its build id.
func (m *Machine) everywhere(recorded ...string) (paths []string) {
	for _, name := range recorded {
		if m.SymFS != "" {
			paths = append(paths, under(m.SymFS, name))
		}
		paths = append(paths, under("/", name))
	}
	return paths
}

// isThis reports whether the recording was made on a machine of this one's name.
func (m *Machine) isThis() bool {
	host, _ := os.Hostname()
	return m.Host != "" && m.Host == host
}

// cached lists the folders, or in old caches files, that perf's build-id cache may have for an id.
func (m *Machine) cached(id []byte) (paths []string) {
	var caches []string
	if m.SymFS != "" {
		caches = append(caches, filepath.Join(m.SymFS, ".debug"))
	}
	if dir := os.Getenv("PERF_BUILDID_DIR"); dir != "" {
		caches = append(caches, dir)
	} else if home, err := os.UserHomeDir(); err == nil {
		caches = append(caches, filepath.Join(home, ".debug"))
	}
	for _, cache := range caches {
		for _, name := range idPaths(id) {
			paths = append(paths, under(cache, name))
		}
	}
	return paths
}

// byID lists the files that may hold the debug symbols of a build.
func (m *Machine) byID(id []byte) (paths []string) {
	for _, entry := range m.cached(id) {
		paths = append(paths, filepath.Join(entry, "debug"))
	}
	for _, name := range idPaths(id) {
		paths = append(paths, m.everywhere("/usr/lib/debug/"+name+".debug")...)
	}
	return paths
}

// idPaths spells a build id as a path, at each length that it may have had before it was padded.
func idPaths(id []byte) (paths []string) {
	for _, size := range []int{len(id), 16, 8} {
		if size > 1 && size <= len(id) && sameBuild(id, id[:size]) {
			paths = append(paths, ".build-id/"+hex.EncodeToString(id[:1])+"/"+hex.EncodeToString(id[1:size]))
		}
	}
	return paths
}

func sameBuild(recorded, found []byte) bool { return bytes.Equal(trimID(recorded), trimID(found)) }

func hasID(id []byte) bool { return !sameBuild(id, nil) }
