//go:build amd64 || arm64

package prefetch

// fetch asks for some lines from each address on. Both numbers must be above 0. It never faults.
//
//go:noescape
func fetch(addresses *uintptr, count, lines int)
