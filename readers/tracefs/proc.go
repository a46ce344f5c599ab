package tracefs

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/linux"
	"tracetui/internal/store"
)

// A procReader serves one pass over the processes.
type procReader struct {
	root folder
	now  func() int64
	// sockets has their names by inode, for each network namespace that was met.
	sockets map[string]map[string]string
	cgroups map[string]bool
}

func (r *procReader) threads(tgid int) (threads []store.SeenThread, names map[int32]string) {
	tasks, names := r.root.sub(fmt.Sprintf("proc/%d/task", tgid)), map[int32]string{}
	for _, pid := range tasks.numbers("") {
		task := tasks.sub(strconv.Itoa(pid))
		t := store.SeenThread{PID: int32(pid), TGID: int32(tgid), Seen: store.Seen{From: r.now()}}
		status := task.text("status")
		t.CPUs, t.Cgroup, t.To = field(status, "Cpus_allowed_list"), cpuCgroup(task.text("cgroup")), r.now()
		if status != "" {
			// The kernel's events have no room for more, and a worker's status adds its current work.
			name := field(status, "Name")
			threads, names[t.PID] = append(threads, t), name[:min(len(name), 15)]
			r.cgroups[t.Cgroup] = true
		}
	}
	return threads, names
}

// cpuCgroup picks the hierarchy that has the CPU controller: one of version 1, or else the unified one.
func cpuCgroup(lines string) (path string) {
	for line := range strings.Lines(lines) {
		switch parts := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(parts) < 3:
		case slices.Contains(strings.Split(parts[1], ","), "cpu"):
			return parts[2]
		case parts[0] == "0":
			path = parts[2]
		}
	}
	return path
}

// limits returns the quota and the period of the cgroups that were met, and of those above them. They are 0 where there is no limit.
func (r *procReader) limits() map[string][2]int64 {
	limits := map[string][2]int64{}
	for path := range r.cgroups {
		for group := range linux.Lineage(path) {
			if _, done := limits[group]; done {
				break
			}
			text := r.root.sub("sys/fs/cgroup").sub(group).text("cpu.max")
			if old := r.root.sub("sys/fs/cgroup/cpu").sub(group); text == "" {
				text = old.text("cpu.cfs_quota_us") + " " + old.text("cpu.cfs_period_us")
			}
			var limit [2]int64
			_, _ = fmt.Sscan(text, &limit[0], &limit[1])
			limits[group] = limit
		}
	}
	return limits
}

func (r *procReader) files(tgid int) (files []store.SeenFile) {
	process := r.root.sub("proc/" + strconv.Itoa(tgid))
	fds := process.sub("fd").numbers("")
	var sockets map[string]string
	for _, fd := range fds[:min(len(fds), mostDescriptors)] {
		from := r.now()
		name, err := os.Readlink(process.path("fd/" + strconv.Itoa(fd)))
		seen := store.Seen{From: from, To: r.now()}
		if inode, isSocket := strings.CutPrefix(name, "socket:["); isSocket {
			if sockets == nil {
				sockets = r.socketsOf(process)
			}
			name = cmp.Or(sockets[strings.TrimSuffix(inode, "]")], name)
		}
		if err == nil {
			files = append(files, store.SeenFile{Seen: seen, TGID: int32(tgid), FD: int32(fd), Name: name})
		}
	}
	return files
}

func (r *procReader) socketsOf(process folder) map[string]string {
	namespace, _ := os.Readlink(process.path("ns/net"))
	if r.sockets[namespace] != nil {
		return r.sockets[namespace]
	}
	names := map[string]string{}
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		for line := range strings.Lines(process.text("net/" + table)) {
			const local, remote, inode = 1, 2, 9
			if words := strings.Fields(line); len(words) > inode {
				names[words[inode]] = table[:3] + " " + address(words[local]).String()
				if peer := address(words[remote]); peer.Port() != 0 {
					names[words[inode]] += " -> " + peer.String()
				}
			}
		}
	}
	for line := range strings.Lines(process.text("net/unix")) {
		const inode, path = 6, 7
		if words := strings.Fields(line); len(words) > path {
			names[words[inode]] = "unix " + strings.Join(words[path:], " ")
		}
	}
	r.sockets[namespace] = names
	return names
}

// address reads "0100007F:1F90". Each four bytes of the host are printed as a number in the machine's byte order.
func address(text string) netip.AddrPort {
	host, port, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(host)
	for at := 0; at+4 <= len(raw); at += 4 {
		binary.NativeEndian.PutUint32(raw[at:], binary.BigEndian.Uint32(raw[at:]))
	}
	addr, _ := netip.AddrFromSlice(raw)
	number, _ := strconv.ParseUint(port, 16, 16)
	return netip.AddrPortFrom(addr.Unmap(), uint16(number))
}

func readMachine(root folder) store.System {
	machine := store.System{Isolated: root.text("sys/devices/system/cpu/isolated"), Disks: map[string]string{}, IRQs: map[int]store.IRQ{}}
	disks := root.sub("sys/class/block")
	for _, disk := range disks.list() {
		machine.Disks[strings.Replace(disks.text(disk+"/dev"), ":", ",", 1)] = cmp.Or(disks.text(disk+"/dm/name"), disk)
	}
	for _, irq := range root.sub("sys/kernel/irq").numbers("") {
		if name := root.text(fmt.Sprintf("sys/kernel/irq/%d/actions", irq)); name != "" {
			machine.IRQs[irq] = store.IRQ{Name: name, CPUs: root.text(fmt.Sprintf("proc/irq/%d/smp_affinity_list", irq))}
		}
	}
	return machine
}
