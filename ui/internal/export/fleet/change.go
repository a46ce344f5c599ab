package fleet

// A trace has a file in each of many subfolders, and no system call moves them all. So they move by links.
// A hidden folder has the drafts under new/, hard links to the files that they replace under old/, and a
// link now that leads to old. Each path that will change first becomes a link through now, which changes
// nothing for a reader: one that leads nowhere is no file. One rename then turns now to new.
// At last each link gives way to the file that it leads to. If the process is killed at any point,
// readers see the folder as it was or as it will be, and the next export takes that last step.

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"tracetui/ui/internal/interrupt"
)

const (
	hiddenPrefix = ".tracetui-export-"
	folderLock   = ".tracetui-lock"
)

// A change writes and removes files of a folder, all at once. Its paths are within the folder.
type change struct {
	folder string
	// busy keeps a signal from tidying up in the middle of a step.
	busy         sync.Mutex
	forgetSignal func()
	// held is the lock of the folder, and alive that of the hidden one, which tells others that it is in use.
	held, alive *fileLock
	hidden      hidden
	numbers     map[string]int // by path: the name under new/ and old/
	paths       []string
	drafts      []*draftFile
}

func newChange(folder string) *change {
	c := &change{folder: folder}
	c.forgetSignal = interrupt.Defer(func() {
		// It stays locked, as the program is ending.
		c.busy.Lock()
		c.discard()
		c.held.release()
	})
	return c
}

func (c *change) close() {
	c.busy.Lock()
	c.discard()
	c.busy.Unlock()
	c.unlock()
	c.forgetSignal()
}

// lock waits for the folder, and settles what killed processes left there.
func (c *change) lock() error {
	if c.held != nil {
		return nil
	}
	held, err := lockFile(filepath.Join(c.folder, folderLock), true)
	if err != nil {
		return cannotWrite(c.folder, err)
	}
	c.busy.Lock()
	defer c.busy.Unlock()
	c.held = held
	names, err := list(c.folder, "")
	for _, name := range names {
		if other := (hidden{c.folder, name}); strings.HasPrefix(name, hiddenPrefix) && other != c.hidden {
			if dead, err := lockFile(other.path("alive"), false); err == nil {
				dead.release()
				other.settle()
			}
		}
	}
	return err
}

func (c *change) unlock() {
	c.busy.Lock()
	defer c.busy.Unlock()
	c.held.release()
	c.held = nil
}

// begin drops any drafts, and makes room for new ones. The folder must be locked.
func (c *change) begin() (err error) {
	c.busy.Lock()
	defer c.busy.Unlock()
	c.discard()
	c.hidden, c.numbers, c.paths = hidden{c.folder, hiddenPrefix + rand.Text()[:8]}, map[string]int{}, nil
	if err = os.MkdirAll(c.hidden.path("new"), 0o777); err == nil {
		c.alive, err = lockFile(c.hidden.path("alive"), true)
	}
	return cannotWrite(c.folder, err)
}

func (c *change) discard() {
	for _, d := range c.drafts {
		d.file.Close()
	}
	c.alive.release()
	if c.hidden.name != "" {
		c.hidden.settle()
	}
	c.alive, c.hidden, c.drafts = nil, hidden{}, nil
}

// cannotWrite leaves out the names of hidden files, which would only confuse.
func cannotWrite(path string, err error) error {
	if errno, isSystems := errors.AsType[syscall.Errno](err); isSystems {
		return fmt.Errorf("cannot write %s: %w", path, errno)
	}
	return err
}

func (c *change) number(path string) int {
	if _, known := c.numbers[path]; !known {
		c.numbers[path], c.paths = len(c.paths), append(c.paths, path)
	}
	return c.numbers[path]
}

// A draftFile is being written. Until it is closed, an earlier draft of its path can be read.
type draftFile struct {
	change *change
	path   string
	file   *os.File
}

func (c *change) create(path string) (*draftFile, error) {
	target, mode := filepath.Join(c.folder, path), os.FileMode(0o666)
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
	}
	c.busy.Lock()
	defer c.busy.Unlock()
	file, err := os.OpenFile(c.hidden.path(fmt.Sprint("draft", len(c.drafts))), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, cannotWrite(target, err)
	}
	d := &draftFile{c, path, file}
	c.drafts = append(c.drafts, d)
	return d, nil
}

func (d *draftFile) Write(p []byte) (int, error) {
	n, err := d.file.Write(p)
	return n, cannotWrite(filepath.Join(d.change.folder, d.path), err)
}

func (d *draftFile) Close() error {
	c := d.change
	c.busy.Lock()
	defer c.busy.Unlock()
	err := d.file.Close()
	if err == nil {
		err = os.Rename(d.file.Name(), c.hidden.file("new", c.number(d.path)))
	}
	return cannotWrite(filepath.Join(c.folder, d.path), err)
}

// write drafts a file at one go.
func (c *change) write(path string, write func(io.Writer) error) error {
	d, err := c.create(path)
	if err == nil {
		err = write(d)
	}
	if err != nil {
		return err
	}
	return d.Close()
}

// remove has a file go, if it is there and no draft takes its place.
func (c *change) remove(path string) {
	if exists(filepath.Join(c.folder, path)) {
		c.number(path)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// drafted lists the paths that have drafts.
func (c *change) drafted() (paths []string) {
	for _, path := range c.paths {
		if exists(c.source(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// source returns where to read what a path will hold. There is no such file for one that is going.
func (c *change) source(path string) string {
	if number, changes := c.numbers[path]; changes {
		return c.hidden.file("new", number)
	}
	return filepath.Join(c.folder, path)
}

// commit makes the change, and leaves it to close to replace the links. The folder must be locked.
func (c *change) commit() error {
	c.busy.Lock()
	defer c.busy.Unlock()
	h := c.hidden
	journal, _ := json.Marshal(c.paths) // Strings cannot fail.
	if err := cmp.Or(os.WriteFile(h.path("paths"), journal, 0o666), os.Mkdir(h.path("old"), 0o777)); err != nil {
		return cannotWrite(c.folder, err)
	}
	switch err := c.keepOld(); {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return cannotWrite(c.folder, err)
	case err != nil:
		return c.each(c.move)
	}
	if err := c.each(func(number int, target string) error { return h.link(h.linkFrom(target, number), target) }); err != nil {
		return err
	}
	return cannotWrite(c.folder, h.link("new", h.path("now")))
}

// keepOld fails where there are no links, as on FAT.
func (c *change) keepOld() error {
	for number, path := range c.paths {
		if err := os.Link(filepath.Join(c.folder, path), c.hidden.file("old", number)); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
	}
	return os.Symlink("old", c.hidden.path("now"))
}

func (c *change) each(step func(number int, target string) error) error {
	for number, path := range c.paths {
		target := filepath.Join(c.folder, path)
		err := os.MkdirAll(filepath.Dir(target), 0o777)
		if err == nil {
			err = step(number, target)
		}
		if err != nil {
			return cannotWrite(target, err)
		}
	}
	return nil
}

func (c *change) move(number int, target string) error {
	return moveOrRemove(c.hidden.file("new", number), target)
}
