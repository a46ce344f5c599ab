package tables_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/linux"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	"tracetui/teval/tracetest"
)

const millisecond = 1_000_000

// callEvents spells out lines of "ENTER EXIT PID CALL ARGS RESULT", in milliseconds and with "-" for a missing end.
// A line that begins with "!" is a statement of tracetest.
func callEvents(arch, calls string, raw bool) string {
	numbers := map[string]int64{}
	for number, name := range linux.Syscalls(arch) {
		numbers[name] = number
	}
	script := "arch " + arch + "\n"
	for i, line := range strings.Split(strings.TrimSpace(calls), ";") {
		if statement, isPlain := strings.CutPrefix(strings.TrimSpace(line), "!"); isPlain {
			script += statement + "\n"
			continue
		}
		w := strings.Fields(line)
		enter, exit := fmt.Sprintf("sys_enter id=%d args=%s", numbers[w[3]], w[4]), fmt.Sprintf("sys_exit id=%d", numbers[w[3]])
		if !raw {
			enter, exit = "sys_enter_"+w[3], "sys_exit_"+w[3]
			for n, argument := range strings.Split(w[4], ",") {
				enter += fmt.Sprintf(" arg%d=0x%s", n, argument)
			}
		}
		// Each call has a CPU of its own, so that the lines need not be in order.
		if w[0] != "-" {
			script += fmt.Sprintf("%s000000 %d %s %s\n", w[0], i+1, w[2], enter)
		}
		if w[1] != "-" {
			script += fmt.Sprintf("%s000000 %d %s %s ret=%s\n", w[1], i+1, w[2], exit, w[5])
		}
	}
	return script
}

// workIn lists a table's instances as "KEY... START-STOP", with "open" for the stop of one that has none.
func workIn(t *testing.T, script, table string, keys ...string) string {
	t.Helper()
	scope, err := tables.New(tracetest.Parse(t, script)).Scope(context.Background(), query.Query{Table: table, Unpaired: true})
	if err != nil {
		t.Fatal(err)
	}
	columns, err := scope.Keys(keys)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, list := range []query.List{scope.Set.Whole, scope.Set.Unpaired} {
		for i := range list.Count {
			in, line := list.At(i), ""
			for _, k := range columns {
				if cell := k.Cell(in); cell.Text != "" {
					line += cell.Text + " "
				} else if cell.Valid {
					line += fmt.Sprint(cell.Number, " ")
				}
			}
			start, stop := fmt.Sprint(in.Start/millisecond), fmt.Sprint(in.Stop/millisecond)
			if in.StartRow == query.NoRow {
				start = "open"
			} else if in.StopRow == query.NoRow {
				stop = "open"
			}
			lines = append(lines, line+start+"-"+stop)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func TestRequests(t *testing.T) {
	const dial = "1 2 7 socket 2,1 3; 3 4 7 connect 3 0;"
	const answer = "1 2 7 accept4 5 3;"
	for _, c := range []struct{ name, calls, want string }{
		{"the connect counts, and so does every read", dial + "5 6 7 write 3 9; 7 8 7 read 3 4; 9 20 7 read 3 4; 30 31 7 write 3 9; 32 33 7 read 3 4",
			"7 client 3 3-20; 7 client 3 30-33"},
		{"a connection made ahead", dial + "5 50 7 nanosleep 0 0; 51 52 7 write 3 9; 53 54 7 read 3 4", "7 client 3 51-54"},
		{"the wait for a request", answer + "3 10 7 read 3 9; 11 12 7 write 3 4; 13 14 7 writev 3 4; 15 40 7 read 3 9; 41 42 7 write 3 4; 43 - 7 read 3",
			"7 server 3 10-14; 7 server 3 40-42"},
		{"a message with no answer", answer + "3 4 7 read 3 9; 5 40 7 read 3 9; 41 42 7 write 3 4", "7 server 3 40-42"},
		{"a greeting", answer + "3 4 7 write 3 9; 5 6 7 read 3 9; 7 8 7 write 3 4", "7 server 3 6-8"},
		{"a client that hangs", dial + "5 6 7 write 3 9; 7 - 7 read 3", "7 client 3 3-open"},
		{"a connect that hangs", "1 2 7 socket 2,1 3; 3 - 7 connect 3", "7 client 3 3-open"},
		{"a server that hangs", answer + "3 4 7 read 3 9; 5 - 7 futex 0,0", "7 server 3 4-open"},
		{"a client that gives up", dial + "5 6 7 write 3 9; 7 90 7 ppoll 1,1 0; 91 92 7 close 3 0", "7 client 3 3-91"},
		{"a log over the network", dial + "5 6 7 write 3 9; 7 8 7 ppoll 1,2 0; 9 10 7 write 3 9; 11 - 7 ppoll 1,2", ""},
		{"a file", "1 2 7 openat 0 3; 3 4 7 write 3 9; 5 6 7 read 3 9", ""},
		{"a file that was open before", "3 4 7 write 3 9; 5 6 7 read 3 9; 7 8 7 fsync 3 0", ""},
		{"an eventfd that was open before", "3 4 7 write 3 8; 5 6 7 read 3 8", ""},
		{"a terminal", "3 4 7 write 0 9; 5 60 7 read 0 9", ""},
		{"two pipes", "3 4 7 write 3 9; 5 6 7 read 4 9", ""},
		{"a number that is used again", "1 2 7 openat 0 3; 3 4 7 read 3 9; 5 6 7 close 3 0; 7 8 7 accept4 5 3; 9 10 7 read 3 9; 11 12 7 write 3 9", "7 server 3 10-12"},
		{"two processes with one number", "1 2 7 recvfrom 3 9; 3 4 8 sendto 3 9", ""},
		{"a thread that answers for another", answer + "3 4 7 clone 10000,10000 8; 5 6 7 read 3 9; 7 8 8 write 3 9", "8 server 3 6-8"},
		{"a forked server", answer + "3 4 7 clone 11,11 8; 5 6 7 close 3 0; 7 8 8 write 3 9; 9 10 8 read 3 9; 11 12 8 write 3 9", "8 server 3 10-12"},
		{"a socket as standard input and output", answer + "3 4 7 clone 11,11 8; 5 6 8 dup3 3,0 0; 7 8 8 dup3 3,1 1; 9 10 8 read 0 9; 11 12 8 write 1 9",
			"8 server 0 10-12"},
		{"threads that share a futex",
			"1 8 8 futex a0,80 0; 2 3 7 recvfrom 3 9; 4 6 7 futex a0,81 1; !5000000 0 7 waking 8; 9 10 8 sendto 3 9", "8 server 3 3-10"},
		{"a client that was waiting when the trace began",
			"1 2 7 read 3 4; 3 30 7 nanosleep 0 0; 31 32 7 write 3 99; 33 34 7 read 3 4; 35 60 7 nanosleep 0 0; 61 62 7 write 3 99; 63 64 7 read 3 4",
			"7 client 3 31-34; 7 client 3 61-64; 7 client 3 open-2"},
		{"a client that never rests, and reads less than it writes",
			`1 1 7 read 3 4; 2 2 7 epoll_ctl 5,3,3 0; 3 3 7 epoll_pwait 5 1; 4 4 7 write 3 99; 5 20 7 epoll_pwait 5 1;
			21 21 7 read 3 4; 22 22 7 epoll_ctl 5,3,3 0; 23 23 7 epoll_pwait 5 1; 24 24 7 write 3 99; 25 25 7 read 3 4`,
			"7 client 3 24-25; 7 client 3 4-21; 7 client 3 open-1"},
		{"lost events", dial + "5 6 7 write 3 9; !7000000 0 lost; 8 9 7 read 3 4; 10 11 7 write 3 9; 12 13 7 read 3 4", "7 client 3 10-13"},
	} {
		for _, arch := range linux.Architectures {
			for _, raw := range []bool{true, false} {
				if got := workIn(t, callEvents(arch, c.calls, raw), "requests", "pid", "side", "fd"); got != c.want {
					t.Errorf("%s, on %s with raw=%v: got %q, want %q", c.name, arch, raw, got, c.want)
				}
			}
		}
	}
}

func TestTurnsOfEventLoops(t *testing.T) {
	for _, c := range []struct{ name, calls, want string }{
		{"turns", "- 2 7 epoll_wait 0 1; 5 9 7 epoll_wait 3,0,0,1 1; 20 - 7 epoll_wait 3,0,0,1", "7 2-5; 7 9-20"},
		{"a turn that hangs", "1 2 7 epoll_wait 3,0,0,1 1; 5 - 7 futex 0,0", "7 2-open"},
		{"a handler's own poll", "1 2 7 epoll_wait 3,0,0,1 1; 3 50 7 poll 1,1 1; 60 - 7 epoll_wait 3,0,0,1", "7 2-60"},
		{"a poll that only sleeps", "- 0 7 poll 0 0; 1 5 7 poll 0,0 0; 6 9 7 poll 0,0 0", ""},
		{"a client's time limit", "1 2 7 connect 3 0; 3 9 7 poll 1,1 1; 30 39 7 poll 1,1 1", ""},
		{"a poll that a stop restarted", "1 5 7 poll 1,2 -516; 6 50 7 restart_syscall 0 1; 52 - 7 poll 1,2", "7 5-6; 7 50-52"},
		{"a loop that ends", "1 2 7 select 4 1; 3 4 7 select 4 1; 9 - 7 exit_group 0", "7 2-3"},
		{"a shared poller", "1 2 7 clone 10000 8; 3 4 7 epoll_wait 3,0,0,1 1; 5 6 8 epoll_wait 3,0,0,1 1; 7 - 7 epoll_wait 3,0,0,1", ""},
		{"a poller for each thread", "1 2 7 clone 10000 8; 3 4 7 epoll_wait 3,0,0,1 1; 5 - 8 epoll_wait 4,0,0,1; 7 - 7 epoll_wait 3,0,0,1", "7 4-7"},
	} {
		if got := workIn(t, callEvents("x86_64", c.calls, true), "event-loop", "pid"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheFileOfADescriptor(t *testing.T) {
	const state = " inet_sock_set_state skaddr=9 dport=80 saddr=10.0.0.1 daddr=10.0.0.2 "
	script := callEvents("x86_64", `1 3 7 openat 0 3; !2000000 0 7 do_sys_open filename=/etc/hosts; 4 5 7 dup2 3,9 9; 6 7 7 close 3 0;
		10 11 7 read 9 1; 12 13 7 read 3 -9; 14 15 7 socket 2,1 3; 16 19 7 connect 3 0;
		!17000000 0 7`+state+`sport=0 newstate=TCP_SYN_SENT; !18000000 0 7`+state+`sport=4000 newstate=TCP_ESTABLISHED`, true)
	want := "close 3 /etc/hosts 3 6-7; connect 3 10.0.0.1:4000 -> 10.0.0.2:80 3 16-19; dup2 3 /etc/hosts 3 4-5; openat 3 /etc/hosts 0 1-3; " +
		"read 3 3 12-13; read 9 /etc/hosts 9 10-11; socket 3 10.0.0.1:4000 -> 10.0.0.2:80 2 14-15"
	if got := workIn(t, script, "syscalls", "syscall", "fd", "file", "start.args[0] + 0"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
