package fleet

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var awkwardInName = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// PlainName is safe in a path on any system. Spark would pass over a name that starts with a dot or an underscore.
func PlainName(name string) string {
	const longest = 100
	name = strings.Trim(awkwardInName.ReplaceAllString(name, "-"), "-.")
	if name == "" || name[0] == '_' {
		name = "x" + name
	}
	return name[:min(len(name), longest)]
}

const ending = ".parquet"

// A file's name is the same in all subfolders. It ends in three hashes: of the trace's content, of its name, and of
// the part. A listing then tells which traces and names the folder has, with no need to open a file for each.
var fileName = regexp.MustCompile(`-([0-9a-f]{24})\.([0-9a-f]{8})\.[0-9a-f]{8}\.parquet$`)

func contentHash(t Trace) string { return fmt.Sprintf("%.12x", t.Hash) }

func shortHash(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }

func fileNameOf(t Trace, p Part) string {
	return PlainName(t.Title) + "-" + contentHash(t) + "." + shortHash(p.Trace) + "." + shortHash(fmt.Sprint(p.From, p.To, p.Events)) + ending
}

// list returns the names in a subfolder, which need not exist.
func list(folder, subfolder string) (names []string, err error) {
	entries, err := os.ReadDir(filepath.Join(folder, subfolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// subfoldersOf lists those that hold files, such as tables/wakeup.
func subfoldersOf(folder string) (subfolders []string, err error) {
	for _, parent := range []string{Tables, Events, path.Join(Ticks, Tables), path.Join(Ticks, Events)} {
		names, err := list(folder, parent)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if info, err := os.Stat(filepath.Join(folder, parent, name)); err == nil && info.IsDir() {
				subfolders = append(subfolders, path.Join(parent, name))
			}
		}
	}
	return subfolders, nil
}
