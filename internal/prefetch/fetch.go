//go:build amd64 || arm64

package prefetch

// fetch takes at least one address, and never faults.
//
//go:noescape
func fetch(addresses *uintptr, count uint)
