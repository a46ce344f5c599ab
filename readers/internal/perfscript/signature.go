package perfscript

import (
	"regexp"
	"strings"
)

var (
	qualifiers = regexp.MustCompile(`\)( const| volatile| &&| &)*( \[clone [^]]*\])*$`)
	rustHash   = regexp.MustCompile(`::h[0-9a-f]{16}$`)
)

// bareName takes the return type and the parameters off a demangled C++ name, and the hash off a Rust one.
func bareName(symbol string) string {
	if target, isStub := strings.CutSuffix(symbol, "@plt"); isStub && !strings.HasSuffix(target, "@plt") {
		return bareName(target) + "@plt"
	}
	symbol = rustHash.ReplaceAllString(symbol, "")
	end := qualifiers.FindStringIndex(symbol)
	if end == nil {
		return symbol
	}
	depth := 0
	for at := end[0]; at > 0; at-- {
		switch symbol[at] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			if symbol[at-1] == ' ' {
				return symbol
			}
			return withoutReturnType(symbol[:at])
		}
	}
	return symbol
}

// withoutReturnType drops what stands before a template's name. Other functions are printed with no type.
func withoutReturnType(name string) string {
	if !strings.HasSuffix(name, ">") {
		return name
	}
	start, depth := 0, 0
	for at := range len(name) {
		if depth == 0 && (at == start || name[at-1] == ':') && strings.HasPrefix(name[at:], "operator") {
			break
		}
		switch name[at] {
		case '<', '(', '{':
			depth++
		case '>', ')', '}':
			depth--
		case ' ':
			if depth == 0 {
				start = at + 1
			}
		}
	}
	return name[start:]
}

// isGenerated reports whether an object is a JIT's list of names, which are shown as they are.
func isGenerated(object string) bool {
	return strings.HasSuffix(object, ".map") || strings.HasPrefix(object, "jitted-") || strings.HasPrefix(object, "[JIT]")
}

// shortenNames leaves a signature only on functions of one object that would otherwise have the same name.
func shortenNames(sites []site) {
	type function struct{ object, name string }
	bare := map[string]string{}
	first := map[function]string{}
	overloaded := map[function]bool{}
	for _, s := range sites {
		if _, known := bare[s.symbol]; !known {
			bare[s.symbol] = bareName(s.symbol)
		}
		f, signature := function{s.object, bare[s.symbol]}, s.symbol
		signature, _, _ = strings.Cut(rustHash.ReplaceAllString(signature, ""), " [clone ")
		if other, seen := first[f]; !seen {
			first[f] = signature
		} else if other != signature {
			overloaded[f] = true
		}
	}
	for i := range sites {
		s := &sites[i]
		if name := bare[s.symbol]; !isGenerated(s.object) && !overloaded[function{s.object, name}] {
			s.symbol = name
		}
	}
}
