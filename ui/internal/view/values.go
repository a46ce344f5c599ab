package view

import (
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"tracetui/internal/expr"
	"tracetui/teval"
)

// A Value is the place of an option in a CommandLine, with the ways to read it from a flag and to write it back.
type Value struct {
	// Define adds the flag that sets it.
	Define func(flags *pflag.FlagSet, name, help string)
	// given holds its text each time that the flag is to be given, and is empty while it has its default.
	given []string
	// bare is set for a flag that takes no text.
	bare bool
	// items holds the elements of a list.
	items []string
}

// arguments are the words of a command line that set the value.
func (v Value) arguments(name string) (args []string) {
	for _, text := range v.given {
		args = append(args, "--"+name)
		if !v.bare {
			args = append(args, text)
		}
	}
	return args
}

func unless(isDefault bool, text string) []string {
	if isDefault {
		return nil
	}
	return []string{text}
}

// plain makes a Value that one of pflag's own types can read.
func plain[T any](p *T, define func(flags *pflag.FlagSet, p *T, name string, initial T, help string), given []string) Value {
	var unset T
	return Value{Define: func(flags *pflag.FlagSet, name, help string) { define(flags, p, name, unset, help) }, given: given}
}

func word(p *string) Value { return plain(p, (*pflag.FlagSet).StringVar, unless(*p == "", *p)) }
func number(p *int) Value {
	return plain(p, (*pflag.FlagSet).IntVar, unless(*p == 0, strconv.Itoa(*p)))
}

func toggle(p *bool) Value {
	v := plain(p, (*pflag.FlagSet).BoolVar, unless(!*p, ""))
	v.bare = true
	return v
}

// list is names with commas between them.
func list(p *[]string) Value {
	v := plain(p, (*pflag.FlagSet).StringSliceVar, unless(len(*p) == 0, strings.Join(*p, ",")))
	v.items = *p
	return v
}

// expressions is a list whose elements may have commas inside brackets and quotes.
func expressions(p *[]string) Value {
	add := func(text string) error {
		for _, element := range expr.Split(text) {
			// A name may be quoted, as in CSV.
			if name, err := strconv.Unquote(element); err == nil && element[0] == '"' {
				element = name
			}
			*p = append(*p, element)
		}
		return nil
	}
	return Value{
		Define: func(flags *pflag.FlagSet, name, help string) { flags.Func(name, help, add) },
		given:  list(p).given,
		items:  *p,
	}
}

// repeated is texts that may hold commas, so that each needs a flag of its own.
func repeated(p *[]string) Value { return plain(p, (*pflag.FlagSet).StringArrayVar, *p) }

func numbers(p *[]int) Value {
	v := plain(p, (*pflag.FlagSet).IntSliceVar, nil)
	for _, n := range *p {
		v.given = append(v.given, strconv.Itoa(n))
	}
	return v
}

func policy(p *teval.Policy) Value {
	parse := func(text string) (err error) {
		*p, err = teval.ParsePolicy(text)
		return err
	}
	return Value{
		Define: func(flags *pflag.FlagSet, name, help string) { flags.Func(name, help, parse) },
		given:  unless(*p == teval.Last, p.String()),
	}
}
