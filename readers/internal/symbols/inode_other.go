//go:build !unix

package symbols

import "io/fs"

// inodeOf matches no recorded inode: no Linux recording was made on this system.
func inodeOf(fs.FileInfo) uint64 { return 0 }
