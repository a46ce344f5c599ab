package linux

import "testing"

func TestSyscalls(t *testing.T) {
	write := map[string]int64{"x86_64": 1, "i386": 4, "aarch64": 64, "arm": 4, "riscv64": 64, "s390x": 4}
	for _, arch := range Architectures {
		// Since Linux 5.1 a new call has one number everywhere.
		if names := Syscalls(arch); names[write[arch]] != "write" || names[425] != "io_uring_setup" {
			t.Errorf("%s: %q and %q", arch, names[write[arch]], names[425])
		}
	}
	for _, arch := range []string{"", "vax"} {
		if Syscalls(arch) != nil {
			t.Errorf("%q has system calls", arch)
		}
	}
}

func TestErrno(t *testing.T) {
	for result, want := range map[int64]string{0: "", 2: "", -2: "ENOENT", -11: "EAGAIN", -512: "ERESTARTSYS", -4095: "errno 4095", -4096: ""} {
		if got, failed := Errno(result); got != want || failed != (want != "") {
			t.Errorf("%d: got %q, %v", result, got, failed)
		}
	}
}

func TestARMHasPrivateCalls(t *testing.T) {
	if name := Syscalls("armv7l")[0xf0005]; name != "set_tls" {
		t.Errorf("got %q", name)
	}
}

// The pairs are from the kernel's syscall.tbl files.
func TestCallNamer(t *testing.T) {
	for machine, calls := range map[string]map[string]string{
		"":       {"newuname": "uname", "newfstat": "fstat", "newfstatat": "newfstatat", "sendfile64": "sendfile", "umount": "umount2", "chown": "chown"},
		"x86_64": {"newuname": "uname", "select": "select", "futex": "futex", "getdents": "getdents"},
		"armv7l": {
			"newuname": "uname", "chown": "chown32", "chown16": "chown", "futex": "futex_time64", "futex_time32": "futex", "stat64": "stat64",
			"clock_gettime": "clock_gettime64", "clock_gettime32": "clock_gettime", "sendfile64": "sendfile64", "mmap_pgoff": "mmap2", "getdents": "getdents",
		},
	} {
		name := CallNamer(machine)
		for function, want := range calls {
			if got := name(function); got != want {
				t.Errorf("on %q, %s serves %s, not %s", machine, function, want, got)
			}
		}
	}
}
