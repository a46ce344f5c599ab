package kernel

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tracetui/model"
	"tracetui/teval/scan"
)

// FileName returns the path or the addresses that a thread's descriptor stood for at a row, or "" if the trace does not tell.
func (u *Uses) FileName(thread model.Thread, fd, row int32) string {
	if !u.syscalls.TellsFiles() {
		return ""
	}
	seen := ""
	file, names := u.traceBack(thread, fd, row, func(t *descriptorTable, fd, row int32) {
		if seen == "" {
			seen = t.seenName(fd, row)
		}
	}), u.names()
	return cmp.Or(names[file.opened], seen, names[file.closed])
}

// FileOf returns the name of the file that a sleep's system call worked on, or "".
func (u *Uses) FileOf(sleep Stretch) string {
	call := u.syscalls.SleptIn(sleep)
	if call.Name == "" {
		return ""
	}
	fd, row, ok := u.syscalls.Descriptor(*u.syscalls.Of(call.thread).At(call.index))
	if !ok {
		return ""
	}
	return u.FileName(call.thread, fd, row)
}

// TellsFiles reports whether the trace may name the files of descriptors. Of a file in windows, any other may.
func (s *Syscalls) TellsFiles() bool {
	return len(s.namers) > 0 || len(s.trace.System().Files) > 0 || s.trace.Window().IsPart()
}

// findNamers lists the events that name a file or a socket while a system call works on it.
func (s *Syscalls) findNamers() {
	s.namers = scan.Types(s.trace, "do_sys_open", "vfs_getname", "inet_sock_set_state")
	for _, typ := range s.Enters {
		if s.signatures[typ.ID()].verb == opening {
			s.namers = append(s.namers, typ)
		}
	}
}

// prepareNames lets the first question read the names. Each is under the entry of the call that opened or closed its descriptor.
func (u *Uses) prepareNames() {
	u.names = sync.OnceValue(func() map[int32]string {
		trace := u.syscalls.trace
		n := fileNamer{Uses: u, names: map[int32]string{}, connecting: map[string]int32{}}
		for e := range trace.EventsOf(u.syscalls.namers, 0, trace.Len()) {
			if e.Type().Name() == "inet_sock_set_state" {
				n.nameSocket(e)
			} else {
				n.nameFile(e)
			}
		}
		delete(n.names, noRow)
		return n.names
	})
}

type fileNamer struct {
	*Uses
	names map[int32]string
	// connecting has the sockets whose own port is not yet chosen, by their peer.
	connecting map[string]int32
}

func (n *fileNamer) nameFile(e model.Event) {
	if v, call := n.callAt(e.Thread(), e.Row()); v == opening && n.names[call.Enter] == "" {
		n.names[call.Enter] = pathOf(e)
	}
}

func pathOf(e model.Event) string {
	for _, name := range []string{"__filename_val", "__pathname_val", "filename", "pathname"} {
		if field := e.Type().Field(name); field != nil && field.Kind() == model.Text {
			path, _ := field.Text(e)
			return strings.Trim(path, `"`)
		}
	}
	// In text, the path follows its address in quotes.
	_, quoted, _ := strings.Cut(string(e.AppendText(nil)), `"`)
	return quoted[:max(strings.LastIndexByte(quoted, '"'), 0)]
}

// nameSocket takes a change of state. The first within a connect or a close is of the call's own socket.
func (n *fileNamer) nameSocket(e model.Event) {
	words := strings.Fields(string(e.AppendText(nil)))
	local, peer := endOf(words, "s"), endOf(words, "d")
	if !peer.IsValid() || peer.Port() == 0 {
		return
	}
	name := local.String() + " -> " + peer.String()
	// Text leaves the socket's address out.
	socket, _ := e.Type().Field("skaddr").Text(e)
	socket += peer.String()
	if opened, waits := n.connecting[socket]; waits && local.Port() != 0 {
		n.names[opened] = name
		delete(n.connecting, socket)
	}
	v, call := n.callAt(e.Thread(), e.Row())
	switch state := valueOf(words, "newstate"); {
	case v == connecting && state == "TCP_SYN_SENT":
		opened := n.fileAt(e.Thread(), n.syscalls.intArgument(call.Enter, 0), call.Enter).opened
		n.names[opened], n.connecting[socket] = name, opened
	case v == closing && n.names[call.Enter] == "" && (state == "TCP_FIN_WAIT1" || state == "TCP_LAST_ACK"):
		n.names[call.Enter] = name
	}
}

// endOf reads the source or the destination from the wording of an event, which is the same in every format.
func endOf(words []string, end string) netip.AddrPort {
	address, _ := netip.ParseAddr(cmp.Or(valueOf(words, end+"addrv6"), valueOf(words, end+"addr")))
	port, _ := strconv.ParseUint(valueOf(words, end+"port"), 10, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}

func valueOf(words []string, name string) string {
	if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, name+"=") }); i >= 0 {
		return words[i][len(name)+1:]
	}
	return ""
}
