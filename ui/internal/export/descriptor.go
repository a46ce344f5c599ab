package export

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// descriptorPath matches the name of a file that a process has open, once the links to its folder are followed.
// Whoever opened that file decided where writing starts, as a shell does for >>, so it is never replaced.
var descriptorPath = regexp.MustCompile(`^(?:/dev|(/proc/\d+)(?:/task/\d+)?)/fd/(\d+)$`)

func descriptorAt(path string) (number int, isOwn, found bool) {
	parts := descriptorPath.FindStringSubmatch(path)
	if parts == nil {
		return 0, false, false
	}
	number, err := strconv.Atoi(parts[2])
	self, _ := filepath.EvalSymlinks("/proc/self")
	return number, parts[1] == "" || parts[1] == self, err == nil
}

// IsStdout reports whether a path leads to the program's standard output, as /dev/stdout does.
func IsStdout(path string) bool {
	number, isOwn, found := descriptorAt(followLinks(path))
	return found && isOwn && number == 1
}

// followLinks returns where a path leads, though there may be no file there yet. It stops at a descriptor.
func followLinks(path string) string {
	// Past this many, opening the path fails too.
	const mostLinks = 40
	for range mostLinks {
		// Nothing may be cleaned away before it is followed: link/.. is not the link's own folder.
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			break
		}
		path = filepath.Join(dir, name)
		full, _ := filepath.Abs(path)
		if descriptorPath.MatchString(full) {
			return full
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target
		}
	}
	return path
}
