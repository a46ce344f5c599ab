package main

import (
	"cmp"
	"regexp"
	"strings"

	"tracetui/readers/internal/tracefmt"
	"tracetui/readers/internal/tracefmt/printfmt"
)

// A capture is one value in an event's text, which several conversions may print.
type capture struct{ before, name, class string }

var (
	// label is the word that literal text calls the next value by.
	label = regexp.MustCompile(`(?:^|[ ,(\[])([A-Za-z_]\w*)(?:=|: ?| | = )$`)
	// joint stands between the parts of one word, as in 1.5 or 8:0.
	joint = regexp.MustCompile(`^[-.,:/|@+]$`)
	// pairStart is the text before a value that is found with no layout.
	pairStart = regexp.MustCompile(`^,? ?(\w+)=$`)
)

// layoutOf turns a print fmt into the notation of package ftracetext. It is empty if the text is just pairs, or cannot be read back.
func layoutOf(format *tracefmt.Format, program *printfmt.Program) string {
	if program == nil {
		return ""
	}
	parts, after := program.Parts()
	after = strings.TrimRight(after, " \n")
	var layout strings.Builder
	isPairs, hasName := after == "", false
	for len(parts) > 0 {
		count := valueLength(parts)
		c := captureOf(format, parts[:count])
		if strings.ContainsAny(c.before+after, "{}\n") {
			return ""
		}
		pair := pairStart.FindStringSubmatch(c.before)
		isPairs = isPairs && pair != nil && pair[1] == c.name && (c.class == "" || c.class == "d" || showsItsBase(parts[0]))
		hasName = hasName || c.name != ""
		layout.WriteString(c.before + "{" + strings.TrimSuffix(cmp.Or(c.name, "_")+":"+c.class, ":") + "}")
		parts = parts[count:]
	}
	if isPairs || !hasName {
		return ""
	}
	return strings.TrimLeft(layout.String(), " ") + after
}

// valueLength counts the parts that make one value: a word after "name=", the two
// numbers of a device, or parts with nothing between them, unless a text follows a number.
func valueLength(parts []printfmt.Part) int {
	isPair := strings.HasSuffix(strings.TrimSuffix(parts[0].Before, "0x"), "=")
	if !isPair && isDevice(parts) {
		return 2
	}
	count := 1
	for ; count < len(parts); count++ {
		next := parts[count]
		followsNumber := count == 1 && classOf(parts[0]) != "" && next.Verb == 's'
		if isJoined := next.Before == "" && !followsNumber || isPair && joint.MatchString(next.Before); !isJoined {
			break
		}
	}
	return count
}

func isDevice(parts []printfmt.Part) bool {
	return len(parts) > 1 && parts[0].Shows == printfmt.Major && parts[1].Field == parts[0].Field && (parts[1].Before == "," || parts[1].Before == ":")
}

func showsItsBase(p printfmt.Part) bool {
	return classOf(p) == "x" && (p.Verb == 'p' || p.Prefixed || strings.HasSuffix(p.Before, "0x"))
}

// captureOf names a value after its field, or else as the text calls it.
func captureOf(format *tracefmt.Format, parts []printfmt.Part) capture {
	first := parts[0]
	c := capture{before: first.Before}
	if len(parts) == 1 {
		c.class = classOf(first)
	}
	switch c.class {
	case "x":
		c.before = strings.TrimSuffix(c.before, "0x")
	case "o":
		c.before = strings.TrimSuffix(c.before, "0")
	}
	if called := label.FindStringSubmatch(c.before); called != nil {
		c.name = called[1]
	}
	switch {
	case isDevice(parts) && !strings.HasSuffix(c.before, "="):
		c.name, c.class = first.Field, "dev"
	case first.Shows == printfmt.Whole && (len(parts) == 1 || c.name == ""):
		c.name = first.Field
	case first.Shows == printfmt.Choice && len(parts) == 1 && c.name == "":
		// Only of a flag does the word tell the value.
		if c.name = first.Field; format.Field(first.Field).Size == 1 && isWord(first.IfSet) {
			c.class = "=" + first.IfSet
		}
	}
	return c
}

var isWord = regexp.MustCompile(`^\w+$`).MatchString

func classOf(p printfmt.Part) string {
	switch {
	case p.Verb == 'd' || p.Verb == 'i' || p.Verb == 'u':
		return "d"
	case p.Verb == 'x' || p.Verb == 'X', p.Verb == 'p' && (p.Extension == "" || p.Extension == "K" || p.Extension == "x"):
		return "x"
	case p.Verb == 'o':
		return "o"
	case p.Verb == 'p' && p.Symbolic:
		return "symbol"
	}
	return ""
}
