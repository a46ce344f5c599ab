package perfscript

import (
	"fmt"
	"strings"

	"tracetui/readers/internal/symbols"
)

// demangled does for a symbol what a perf with fewer demanglers left undone.
func demangled(symbol string) string {
	// The demangler of C++ leaves the escapes in an older Rust name, so that is put together again.
	if name := withoutRustHash(symbol); name != symbol && (strings.Contains(name, "$") || strings.Contains(name, "..")) {
		mangled := []byte("_ZN")
		for part := range strings.SplitSeq(symbol, "::") {
			mangled = fmt.Appendf(mangled, "%d%s", len(part), part)
		}
		if plain := symbols.Signature(string(mangled) + "E"); !strings.HasPrefix(plain, "_ZN") {
			return plain
		}
	}
	return symbols.Signature(symbol)
}

func withoutRustHash(symbol string) string {
	const mark, digits = "::h", 16
	at := len(symbol) - len(mark) - digits
	if at < 0 || !strings.HasPrefix(symbol[at:], mark) || strings.Trim(symbol[at+len(mark):], hexDigits) != "" {
		return symbol
	}
	return symbol[:at]
}

// signatureOf takes off what tells only the copies of one function apart.
func signatureOf(symbol string) string {
	if strings.HasSuffix(symbol, "]") {
		symbol, _, _ = strings.Cut(symbol, " [clone ")
	}
	return withoutRustHash(symbol)
}

// bareName takes the return type and the parameters off a demangled C++ name, and the hash off a Rust one.
func bareName(symbol string) string {
	if target, isStub := strings.CutSuffix(symbol, "@plt"); isStub && !strings.HasSuffix(target, "@plt") {
		return bareName(target) + "@plt"
	}
	call := signatureOf(symbol)
	for _, qualifier := range [...]string{" &&", " &", " volatile", " const"} {
		call = strings.TrimSuffix(call, qualifier)
	}
	if at := lastGroup(call); at > 0 && call[at-1] != ' ' {
		return withoutReturnType(call[:at])
	}
	return withoutRustHash(symbol)
}

// lastGroup returns where the brackets open that a text ends with, or -1.
func lastGroup[T string | []byte](text T) int {
	if len(text) == 0 || text[len(text)-1] != ')' {
		return -1
	}
	depth := 0
	for at := len(text) - 1; at >= 0; at-- {
		switch text[at] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 {
				return at
			}
		}
	}
	return -1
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
