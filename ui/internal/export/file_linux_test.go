package export

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestALinkAndAModeAreKept(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link), Text.ToFile(link, nil, writing("new", nil))); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(target); err != nil || info.Size() != 3 || info.Mode() != 0o600 {
		t.Errorf("the target is %+v: %v", info, err)
	}
}

func TestAReadOnlyFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.Chmod(filepath.Dir(path), 0o555); err != nil {
		t.Fatal(err)
	}
	// Root may write anywhere, so this thread becomes nobody for a while. For other users that changes nothing.
	const nobody = 65534
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := errors.Join(unix.Setfsuid(nobody), Text.ToFile(path, nil, writing("new", nil)), unix.Setfsuid(os.Geteuid()))
	if !errors.Is(err, fs.ErrPermission) || err.Error() != "cannot write "+path+": permission denied" {
		t.Error(err)
	}
}
