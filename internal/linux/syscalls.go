package linux

import (
	"maps"
	"slices"
	"strings"
)

// Architectures lists those that Syscalls knows, as uname -m names them.
var Architectures = []string{"x86_64", "i386", "aarch64", "arm", "riscv64", "s390x"}

// family gives the name in Architectures for any that uname -m or Go has.
func family(machine string) string {
	switch {
	case machine == "amd64":
		return "x86_64"
	case machine == "x86", len(machine) == 4 && machine[0] == 'i' && machine[2:] == "86":
		return "i386"
	case strings.HasPrefix(machine, "aarch64"), machine == "arm64":
		return "aarch64"
	case strings.HasPrefix(machine, "arm"):
		return "arm"
	}
	return machine
}

// armPrivate are the calls that ARM has outside the common table.
var armPrivate = map[int64]string{
	0xf0001: "breakpoint", 0xf0002: "cacheflush", 0xf0003: "usr26", 0xf0004: "usr32", 0xf0005: "set_tls", 0xf0006: "get_tls",
}

// Syscalls returns an architecture's system calls by number; none if it is not known.
func Syscalls(machine string) map[int64]string {
	switch machine = family(machine); machine {
	case "x86_64":
		return load("amd64")
	case "i386":
		return load("386")
	case "aarch64":
		return load("arm64")
	case "arm":
		names := load("arm")
		maps.Copy(names, armPrivate)
		return names
	case "riscv64", "s390x":
		return load(machine)
	}
	return nil
}

var compat = map[string]string{"x86_64": "i386", "aarch64": "arm", "riscv64": "riscv32", "s390x": "s390", "ppc64": "ppc"}

// Compat returns the architecture of 32-bit programs on a machine's kernel.
func Compat(machine string) string {
	if narrow, known := compat[family(machine)]; known {
		return narrow
	}
	return machine
}

// servedBy names the calls whose function in the kernel has another name.
var servedBy = map[string]string{
	"newuname": "uname", "newstat": "stat", "newlstat": "lstat", "newfstat": "fstat",
	"umount": "umount2", "oldumount": "umount", "sendfile64": "sendfile", "fadvise64_64": "fadvise64",
	"arm64_personality": "personality", "s390_personality": "personality", "s390_ipc": "ipc",
	"mmap_pgoff": "mmap2", "old_mmap": "mmap", "llseek": "_llseek", "sysctl": "_sysctl",
}

// CallNamer returns a function that gives a system call's name, as Syscalls has it, for the kernel function that
// serves it. Events such as sys_enter_newuname are named after the function. An unknown machine is taken to have 64 bits.
func CallNamer(machine string) func(function string) string {
	calls := slices.Collect(maps.Values(Syscalls(machine)))
	narrow := family(machine) == "i386" || family(machine) == "arm"
	return func(function string) string {
		if narrow {
			if name, renamed := narrowCall(function, calls); renamed {
				return name
			}
		}
		if name, renamed := servedBy[function]; renamed {
			return name
		}
		// Only a 32-bit call has this suffix, whatever the machine is taken to be.
		return strings.TrimSuffix(function, "_time32")
	}
}

// narrowCall knows that where a 32-bit call has a wider successor, for user ids or for times,
// the function with the plain name serves the new call, and one with a suffix the old.
func narrowCall(function string, calls []string) (name string, renamed bool) {
	switch function {
	case "sendfile64", "fadvise64_64":
		return function, true
	case "select":
		return "_newselect", true
	}
	for _, suffix := range []string{"16", "_time32", "32"} {
		if old, found := strings.CutSuffix(function, suffix); found && slices.Contains(calls, old) {
			return old, true
		}
	}
	successors := []string{function + "32", function + "_time64"}
	if strings.HasSuffix(function, "time") {
		successors = append(successors, function+"64")
	}
	for _, successor := range successors {
		if slices.Contains(calls, successor) {
			return successor, true
		}
	}
	return "", false
}
