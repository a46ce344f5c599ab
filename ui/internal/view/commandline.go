package view

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"tracetui/teval/query"
	"tracetui/ui/internal/text"
)

// A CommandLine is what the flags and arguments say. Its times stay text until the trace's clock and start are known.
type CommandLine struct {
	Source       Source
	View         View
	Pair         query.Pair
	From, To, At string
	FailAbove    []string
	Fail         bool
}

// Window reads --from and --to. It is nil if neither is given.
func (c *CommandLine) Window(parse func(string) (int64, error)) (*query.Window, error) {
	if c.From == "" && c.To == "" {
		return nil, nil
	}
	w := new(query.Always)
	var badFrom, badTo error
	if c.From != "" {
		w.From, badFrom = parse(c.From)
	}
	if c.To != "" {
		w.To, badTo = parse(c.To)
	}
	if err := cmp.Or(badFrom, badTo); err != nil || w.From <= w.To {
		return w, err
	}
	return nil, errors.New("--to is before --from")
}

// ViewOf returns the view that a command line asks for, with its times read.
func (s *Session) ViewOf(c *CommandLine) (v View, err error) {
	parse := func(text string) (int64, error) { return s.Clock.ParseTime(text, s.Info.Start) }
	v = c.View
	v.Query.Window, err = c.Window(parse)
	if err == nil && c.At != "" {
		v.At = new(int64)
		*v.At, err = parse(c.At)
	}
	return v, err
}

// commandLineFor is the inverse of ViewOf. It leaves out what is the default.
func (s *Session) commandLineFor(v View) *CommandLine {
	c := &CommandLine{Source: s.Source, View: v}
	if v.Query.Pair != nil {
		c.Pair = *v.Query.Pair
	}
	if v.Show == Stats {
		c.View.Show = ""
	}
	if v.Rank == 1 && v.Show != Profile {
		c.View.Rank = 0
	}
	if w := v.Query.Window; w != nil && w.From != math.MinInt64 {
		c.From = s.Clock.Time(w.From)
	}
	if w := v.Query.Window; w != nil && w.To != math.MaxInt64 {
		c.To = s.Clock.Time(w.To)
	}
	if v.At != nil {
		c.At = s.Clock.Time(*v.At)
	}
	return c
}

// Arguments returns the command line that asks for a view, less the program's name.
func (s *Session) Arguments(v View) []string {
	kind, path := KindOf(v), s.Source.Path
	// A path that starts with a dash would be taken for a flag, and one such as "info" for a command.
	if path != "-" && (strings.HasPrefix(path, "-") || kind.Name == "" && !strings.ContainsAny(path, "./")) {
		path = "./" + path
	}
	args := []string{path}
	if kind.Name != "" {
		args = []string{kind.Name, path}
	}
	if kind.Subject == Table && !kind.IsPair() {
		args = append(args, v.Query.Table)
	}
	for _, o := range s.commandLineFor(v).Options() {
		// The line serves with --open and without.
		effective := kind.Ineffective(o, v, true) == "" || kind.Ineffective(o, v, false) == ""
		if kind.Accepts(o) && effective {
			args = append(args, o.Value.arguments(o.Name)...)
		}
	}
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
