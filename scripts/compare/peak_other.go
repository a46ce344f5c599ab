//go:build !unix

package main

import "os"

// peakMemory returns 0: what Windows keeps of a finished process has no sizes in it.
func peakMemory(*os.ProcessState) int64 { return 0 }
