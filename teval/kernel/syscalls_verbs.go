package kernel

import (
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/model"
)

// A verb is what a system call does, as far as descriptors and waits go.
type verb uint8

const (
	noVerb verb = iota

	// These take a descriptor as their first argument.
	readingData
	receiving // a read that only a socket allows
	writingData
	sending
	splicing
	connecting
	checkingSocket // getsockopt, which tells how a connect that did not block has ended
	usingFile      // what no socket allows
	controlling    // ioctl
	usingAny
	watching // epoll_ctl
	closing
	duplicating
	commanding // fcntl, which may duplicate
	accepting
	epolling

	opening // takes a path
	makingSocket
	makingSocketPair
	makingOther // a descriptor that is neither a file nor a socket
	mapping
	closingRange
	polling
	selecting
	sleeping
	futexing
	restarting
	forking
	cloning
	cloning3
	executing
	exiting
)

// namesOfVerbs has the names of every architecture that package linux knows.
var namesOfVerbs = map[verb]string{
	readingData:    "read readv",
	receiving:      "recv recvfrom recvmsg recvmmsg recvmmsg_time64",
	writingData:    "write writev sendfile sendfile64",
	sending:        "send sendto sendmsg sendmmsg",
	splicing:       "splice",
	connecting:     "connect",
	checkingSocket: "getsockopt",
	usingFile: "lseek _llseek pread64 pwrite64 preadv pwritev preadv2 pwritev2 fsync fdatasync ftruncate ftruncate64 fallocate " +
		"sync_file_range arm_sync_file_range fadvise64 fadvise64_64 arm_fadvise64_64 readahead getdents getdents64 copy_file_range",
	controlling: "ioctl",
	usingAny: "fstat fstat64 newfstatat fstatat64 statx fstatfs fstatfs64 fchmod fchown fchown32 fchdir flock syncfs " +
		"fgetxattr fsetxattr flistxattr fremovexattr bind listen shutdown setsockopt getsockname getpeername tee vmsplice " +
		"timerfd_settime timerfd_settime64 timerfd_gettime timerfd_gettime64 inotify_add_watch inotify_rm_watch " +
		"io_uring_enter io_uring_register pidfd_send_signal",
	watching:         "epoll_ctl",
	closing:          "close",
	duplicating:      "dup dup2 dup3",
	commanding:       "fcntl fcntl64",
	accepting:        "accept accept4",
	epolling:         "epoll_wait epoll_pwait epoll_pwait2",
	opening:          "open openat openat2 creat open_by_handle_at memfd_create",
	makingSocket:     "socket",
	makingSocketPair: "socketpair",
	makingOther: "eventfd eventfd2 timerfd_create signalfd signalfd4 epoll_create epoll_create1 inotify_init inotify_init1 " +
		"fanotify_init pidfd_open userfaultfd perf_event_open io_uring_setup mq_open",
	mapping:      "mmap mmap2",
	closingRange: "close_range",
	polling:      "poll ppoll ppoll_time64",
	selecting:    "select _newselect pselect6 pselect6_time64",
	sleeping: "nanosleep clock_nanosleep clock_nanosleep_time64 pause wait4 waitid waitpid rt_sigsuspend sigsuspend " +
		"rt_sigtimedwait rt_sigtimedwait_time64",
	futexing:   "futex futex_time64",
	restarting: "restart_syscall",
	forking:    "fork vfork",
	cloning:    "clone",
	cloning3:   "clone3",
	executing:  "execve execveat",
	exiting:    "exit exit_group",
}

var verbOfName = func() map[string]verb {
	verbs := map[string]verb{}
	for v, names := range namesOfVerbs {
		for name := range strings.FieldsSeq(names) {
			verbs[name] = v
		}
	}
	return verbs
}()

func (v verb) takesDescriptor() bool { return v >= readingData && v <= epolling }

func (v verb) polls() bool { return v == epolling || v == polling || v == selecting }

// waits reports whether the call does nothing but wait for something to happen.
func (v verb) waits() bool {
	return v.polls() || v == sleeping || v == futexing || v == accepting || v == restarting
}

// MostArguments is the number of arguments that a system call can have.
const MostArguments = 6

// A signature is what the events of one type tell of a call.
type signature struct {
	// verb and arguments are set for the events of single calls, and list for the raw ones.
	verb      verb
	arguments []*model.Field
	list      *model.Field
}

func (s *Syscalls) readSignatures() {
	// No architecture has a call with a verb beyond this.
	s.verbOfNumber = make([]verb, 1024)
	for number, name := range s.names {
		if number < int64(len(s.verbOfNumber)) {
			s.verbOfNumber[number] = verbOfName[name]
		}
	}
	for _, typ := range slices.Concat(s.Enters, s.Exits) {
		if missing := typ.ID() + 1 - len(s.signatures); missing > 0 {
			s.signatures = append(s.signatures, make([]signature, missing)...)
		}
		if s.byType == nil {
			s.signatures[typ.ID()].list = typ.Field("args")
			continue
		}
		arguments := typ.Fields()
		for i, field := range typ.Fields() {
			// Only the first field can be the call's number: some calls have an argument called nr.
			if field.Name() == "__syscall_nr" || field.Name() == "nr" && i == 0 {
				arguments = typ.Fields()[i+1:]
			}
		}
		s.signatures[typ.ID()] = signature{verb: verbOfName[s.byType[typ].name], arguments: arguments}
	}
}

func (s *Syscalls) verbOf(e model.Event) verb {
	if s.byType != nil {
		return s.signatures[e.TypeID()].verb
	}
	if number, ok := s.number.Int(e); ok && uint64(number) < uint64(len(s.verbOfNumber)) {
		return s.verbOfNumber[number]
	}
	return noVerb
}

// Argument returns one of the arguments of the call that an event enters, counted from 0.
func (s *Syscalls) Argument(enter model.Event, index int) (int64, bool) {
	signature := &s.signatures[enter.TypeID()]
	if index < len(signature.arguments) {
		return signature.arguments[index].Int(enter)
	}
	if value, ok := signature.list.Element(enter, index); ok {
		return value, true
	}
	text, _ := signature.list.Text(enter)
	return argumentOfBytes(text, index, s.trace.Info().Arch == "s390x")
}

// argumentOfBytes reads the list that trace-cmd report -R prints: ARRAY[03, 00, ...].
func argumentOfBytes(text string, index int, bigEndian bool) (value int64, ok bool) {
	list, isBytes := strings.CutPrefix(text, "ARRAY[")
	if !isBytes {
		return 0, false
	}
	bytes := strings.Split(strings.TrimSuffix(list, "]"), ", ")
	size := len(bytes) / MostArguments
	for i, digits := range bytes[index*size:][:size] {
		if bigEndian {
			i = size - 1 - i
		}
		b, _ := store.ParseInt(digits, true)
		value |= b << (8 * i)
	}
	return value, size > 0
}

// intArgument is an int argument of the call that enters at a row, or -1.
func (s *Syscalls) intArgument(row int32, index int) int32 {
	if row < 0 {
		return -1
	}
	if value, ok := s.Argument(s.trace.Event(int(row)), index); ok {
		return int32(value)
	}
	return -1
}

// result is what a call returned. It is false for a call with no exit.
func (s *Syscalls) result(call Syscall) (int64, bool) {
	if call.Exit < 0 {
		return 0, false
	}
	return s.Result.Int(s.trace.Event(int(call.Exit)))
}

func (s *Syscalls) succeeded(call Syscall) bool {
	result, returned := s.result(call)
	return returned && result >= 0
}

// Descriptor returns the descriptor that a call works on, or else the one that it opened, and a row at which that was open.
func (s *Syscalls) Descriptor(call Syscall) (fd, row int32, ok bool) {
	const mappedFile = 4
	fd, row = -1, call.Enter
	switch v := s.verbOf(s.trace.Event(call.firstRow())); {
	case v.takesDescriptor():
		fd = s.intArgument(call.Enter, 0)
	case v == mapping:
		fd = s.intArgument(call.Enter, mappedFile)
	case v == opening, v == makingSocket, v == makingOther:
		if result, returned := s.result(call); returned {
			fd, row = int32(result), call.Exit
		}
	}
	return fd, row, fd >= 0
}
