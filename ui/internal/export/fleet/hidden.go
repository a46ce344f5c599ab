package fleet

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// hidden is the folder of one change.
type hidden struct{ folder, name string }

func (h hidden) path(name string) string { return filepath.Join(h.folder, h.name, name) }

func (h hidden) file(side string, number int) string {
	return filepath.Join(h.path(side), strconv.Itoa(number))
}

// linkFrom is relative, so that it holds if the folder is moved.
func (h hidden) linkFrom(target string, number int) string {
	link, _ := filepath.Rel(filepath.Dir(target), h.file("now", number)) // Both are in one folder.
	return link
}

// link replaces whatever is at a path in one step.
func (h hidden) link(to, path string) error {
	if err := os.Symlink(to, h.path("link")); err != nil {
		return err
	}
	return os.Rename(h.path("link"), path)
}

// settle replaces each link by what it leads to, and removes the hidden folder. If it fails the links still hold, and the next export tries again.
func (h hidden) settle() {
	var paths []string
	// A change with no whole journal has made no link.
	if journal, err := os.ReadFile(h.path("paths")); err == nil && json.Unmarshal(journal, &paths) != nil {
		paths = nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return
	}
	for number, path := range paths {
		target := filepath.Join(h.folder, path)
		if link, _ := os.Readlink(target); link == h.linkFrom(target, number) && moveOrRemove(h.file("now", number), target) != nil {
			return
		}
	}
	_ = os.RemoveAll(h.path(""))
}

// moveOrRemove puts a file in place. If there is none, nothing is left there, nor an empty subfolder.
func moveOrRemove(source, target string) error {
	if exists(source) {
		return os.Rename(source, target)
	}
	err := os.Remove(target)
	_ = os.Remove(filepath.Dir(target))
	return err
}
