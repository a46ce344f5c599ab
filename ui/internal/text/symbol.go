package text

import "strings"

// longSymbol is the length from which a function's name is shortened.
const longSymbol = 48

// ShortSymbol leaves the template arguments out of a long name: std::vector<…>::push_back.
func ShortSymbol(name string) string {
	if len(name) < longSymbol || !strings.Contains(name, "<") {
		return name
	}
	var short strings.Builder
	depth := 0
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case c == '<' && (depth > 0 && !isOperatorSign(name, i) || opensArguments(name, i)):
			if depth == 0 {
				short.WriteString("<…>")
			}
			depth++
		case c == '>' && depth > 0 && name[i-1] != '-' && !isOperatorSign(name, i):
			depth--
		case depth == 0:
			short.WriteByte(c)
		}
	}
	if depth > 0 {
		return name
	}
	return short.String()
}

// opensArguments tells a template's bracket from an operator's sign, and from the one that starts Rust's <T as Trait>.
func opensArguments(name string, at int) bool {
	return at > 0 && name[at-1] != ' ' && !isOperatorSign(name, at)
}

func isOperatorSign(name string, at int) bool {
	return strings.HasSuffix(strings.TrimSuffix(name[:at], name[at:at+1]), "operator")
}
