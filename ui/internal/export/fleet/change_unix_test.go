//go:build unix

package fleet

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// seen returns what a query would read, and counts what else is in the folder.
func seen(t *testing.T, folder string) (files map[string]string, leftovers int) {
	files = map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if path != "." && strings.HasPrefix(path, ".") || entry.Type() == fs.ModeSymlink {
			leftovers++
		}
		if text, err := os.ReadFile(filepath.Join(folder, path)); err == nil && !strings.HasPrefix(path, ".") {
			files[path] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files, leftovers
}

func draft(c *change, files map[string]string) error {
	err := errors.Join(c.lock(), c.begin())
	for path, text := range files {
		err = errors.Join(err, c.write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		}))
	}
	return err
}

func TestAKilledChangeIsWholeOrNotThere(t *testing.T) {
	before := map[string]string{"tables/a/kept": "1", "tables/a/rewritten": "2", "tables/b/gone": "3"}
	after := map[string]string{"tables/a/kept": "1", "tables/a/rewritten": "4", "events/c/added": "5"}
	for name, step := range map[string]struct {
		reach func(*change) error
		want  map[string]string
	}{
		"while it drafts": {func(*change) error { return nil }, before},
		"among the links": {func(c *change) error { return errors.Join(c.commit(), c.hidden.link("old", c.hidden.path("now"))) }, before},
		"after the turn":  {(*change).commit, after},
		"while it settles": {func(c *change) error {
			return errors.Join(c.commit(), os.Rename(c.hidden.file("now", 0), filepath.Join(c.folder, c.paths[0])))
		}, after},
	} {
		folder := t.TempDir()
		first, killed, next := newChange(folder), newChange(folder), newChange(folder)
		err := errors.Join(draft(first, before), first.commit())
		first.close()
		err = errors.Join(err, draft(killed, map[string]string{"tables/a/rewritten": "4", "events/c/added": "5"}))
		killed.remove("tables/b/gone")
		// The system ends the locks of a process that is killed, and does nothing more.
		if err := errors.Join(err, step.reach(killed), killed.held.file.Close(), killed.alive.file.Close()); err != nil {
			t.Fatal(err)
		}
		killed.forgetSignal()
		if files, _ := seen(t, folder); !maps.Equal(files, step.want) {
			t.Errorf("killed %s, it leaves %v", name, files)
		}
		err = next.lock()
		next.close()
		if files, leftovers := seen(t, folder); err != nil || !maps.Equal(files, step.want) || leftovers > 0 {
			t.Errorf("killed %s, the next export leaves %v and %d more: %v", name, files, leftovers, err)
		}
	}
}
