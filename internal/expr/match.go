package expr

import (
	"regexp"
	"strings"
)

func textTest(sign, literal string) (func(string) bool, error) {
	switch sign {
	case "==", "=":
		return func(text string) bool { return text == literal }, nil
	case "=~":
		re, err := regexp.Compile(literal)
		if err != nil {
			return nil, err
		}
		return re.MatchString, nil
	case "~":
		return glob(literal)
	case "!~":
		match, err := glob(literal)
		return func(text string) bool { return !match(text) }, err
	}
	order := orders[sign]
	return func(text string) bool { return order[strings.Compare(text, literal)+1] }, nil
}

// glob matches as ftrace does: unlike in path.Match, a star also covers slashes.
func glob(pattern string) (func(string) bool, error) {
	core, anyEnd := strings.CutSuffix(pattern, "*")
	core, anyStart := strings.CutPrefix(core, "*")
	if !strings.ContainsAny(core, "*?[") {
		switch {
		case anyStart && anyEnd:
			return func(text string) bool { return strings.Contains(text, core) }, nil
		case anyStart:
			return func(text string) bool { return strings.HasSuffix(text, core) }, nil
		case anyEnd:
			return func(text string) bool { return strings.HasPrefix(text, core) }, nil
		}
	}
	translated := globPart.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "*":
			return ".*"
		case part == "?":
			return "."
		case len(part) > 2 && part[0] == '[':
			return strings.Replace(part, "[!", "[^", 1)
		}
		return regexp.QuoteMeta(part)
	})
	return textTest("=~", "(?s)^"+translated+"$")
}

var globPart = regexp.MustCompile(`(?s)\[[^\]]+\]|.`)
