package view

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"tracetui/teval"
	"tracetui/ui/internal/text"
)

// Arguments returns the command line that asks for a view, less the program's name.
func (s *Session) Arguments(v View) []string {
	var args []string
	flag := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, "--"+name, value)
			}
		}
	}
	number := func(name string, n int) {
		if n != 0 {
			flag(name, strconv.Itoa(n))
		}
	}
	option := func(name string, set bool) {
		if set {
			args = append(args, "--"+name)
		}
	}
	q, path := v.Query, s.Source.Path
	// A path that starts with a dash would be taken for a flag, and one such as "info" for a command.
	if path != "-" && (strings.HasPrefix(path, "-") || v.Subject == Overview && !strings.ContainsAny(path, "./")) {
		path = "./" + path
	}
	switch p := q.Pair; {
	case v.Subject == Overview:
		args = []string{path}
	case v.Subject != Table:
		args = []string{string(v.Subject), path}
	case p == nil:
		args = []string{"table", path, q.Table}
	default:
		args = []string{"delta", path}
		flag("start", p.Start)
		flag("stop", p.Stop)
		flag("key", p.Keys...)
		flag("start-if", p.StartIf)
		flag("stop-if", p.StopIf)
		if p.Policy != teval.Last {
			flag("policy", p.Policy.String())
		}
		flag("thread", p.Thread)
	}
	flag("event", q.Event)
	flag("if", q.If)
	flag("value", q.Value)
	flag("by", strings.Join(q.By, ","))
	flag("filter", q.Filter)
	option("unpaired", q.Unpaired)
	flag("sort", strings.Join(v.Sort, ","))
	number("limit", v.Limit)
	if cmp.Or(v.Show, Stats) != Stats {
		flag("show", string(v.Show))
	}
	if v.Rank > 1 {
		number("rank", v.Rank)
	}
	option("tail", v.Tail)
	option("linear", v.Linear)
	number("resolution", v.Resolution)
	flag("fields", strings.Join(v.Fields, ","))
	flag("task", v.Tasks...)
	for _, cpu := range v.CPUs {
		flag("cpu", strconv.Itoa(cpu))
	}
	if w := q.Window; w != nil && w.From != math.MinInt64 {
		flag("from", s.Clock.Time(w.From))
	}
	if w := q.Window; w != nil && w.To != math.MaxInt64 {
		flag("to", s.Clock.Time(w.To))
	}
	if v.At != nil {
		flag("at", s.Clock.Time(*v.At))
	}
	if v.Subject == Overview || v.Subject == Table {
		flag("baseline", s.Source.Baseline)
	}
	load := s.Source.Options
	flag("load-from", load.From)
	flag("load-to", load.To)
	flag("load-events", strings.Join(load.Events, ","))
	flag("symfs", load.SymFS)
	flag("kallsyms", load.Kallsyms)
	flag("arch", load.Arch)
	return args
}

// Command returns the words of the line that reopens a view in the explorer, quoted for a shell.
func (s *Session) Command(v View) []string {
	words := []string{"tracetui"}
	for _, arg := range s.Arguments(v) {
		words = append(words, text.ShellWord(arg))
	}
	if v.Subject != Overview {
		words = append(words, "--open")
	}
	return words
}
