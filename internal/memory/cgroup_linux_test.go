package memory

import (
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"testing"
)

// Each group may have 1000 bytes and has 900: 100 of its own, 500 of shared memory, and 300 of files that are cached.
var (
	version1 = map[string]string{
		"memory/memory.limit_in_bytes":     "9223372036854771712",
		"memory/a/memory.limit_in_bytes":   "1000",
		"memory/a/memory.usage_in_bytes":   "900",
		"memory/a/memory.stat":             "cache 0\nshmem 0\ntotal_cache 800\ntotal_rss 100\ntotal_shmem 500\ntotal_inactive_file 200\ntotal_active_file 100\n",
		"memory/a/b/memory.limit_in_bytes": "9223372036854771712",
	}
	version2 = map[string]string{
		"a/memory.max":     "1000",
		"a/memory.current": "900",
		"a/memory.stat":    "anon 100\nfile 800\nshmem 500\nshmem_thp 0\ninactive_anon 600\ninactive_file 200\nactive_file 100\n",
		"a/b/memory.max":   "max",
	}
)

func TestSharedMemoryIsFreeOnlyAsFarAsSwapTakesIt(t *testing.T) {
	for name, c := range map[string]struct {
		files, more map[string]string
		groups      string
		swap, want  int64
	}{
		"v1":           {files: version1, groups: "4:memory:/a/b\n0::/\n", want: 400},
		"v1, joined":   {files: version1, groups: "4:cpu,memory:/a/b\n", want: 400},
		"v1 with swap": {files: version1, groups: "4:memory:/a/b\n", swap: 9000, want: 900},
		"v1 that may swap little": {files: version1, groups: "4:memory:/a/b\n", swap: 9000, want: 450,
			more: map[string]string{"memory/a/memory.memsw.limit_in_bytes": "1050", "memory/a/memory.memsw.usage_in_bytes": "900"}},
		"v2":                  {files: version2, groups: "0::/a/b\n", want: 400},
		"v2 with little swap": {files: version2, groups: "0::/a/b\n", swap: 70, want: 470},
		"v2 that may not swap": {files: version2, groups: "0::/a/b\n", swap: 9000, want: 400,
			more: map[string]string{"a/b/memory.swap.max": "0", "a/b/memory.swap.current": "0"}},
		"no limit": {files: version2, groups: "0::/\n", want: math.MaxInt64},
	} {
		mount, files := t.TempDir(), maps.Clone(c.files)
		maps.Copy(files, c.more)
		for path, text := range files {
			path = filepath.Join(mount, path)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text+"\n"), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
		if got := groupHeadroom(mount, c.groups, c.swap); got != c.want {
			t.Errorf("%s: %d bytes are free, not %d", name, got, c.want)
		}
	}
}
