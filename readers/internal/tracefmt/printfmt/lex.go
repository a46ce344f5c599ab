package printfmt

import (
	"slices"
	"strconv"
	"strings"
)

// A token is its own text. The first byte tells a name, a number, a quoted string or character, and an operator apart.
type token string

var twoByteOperators = []string{"->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' }

func (t token) isName() bool   { return t != "" && isWord(t[0]) && !isDigit(t[0]) }
func (t token) isNumber() bool { return t != "" && isDigit(t[0]) }
func (t token) isString() bool { return t != "" && t[0] == '"' }
func (t token) isChar() bool   { return t != "" && t[0] == '\'' }

func lex(text string) (tokens []token, ok bool) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimLeft(text, " \t\r\n") {
		n := 1
		switch c := text[0]; {
		case isWord(c):
			for n < len(text) && isWord(text[n]) {
				n++
			}
		case c == '"' || c == '\'':
			for ; n < len(text) && text[n] != c; n++ {
				if text[n] == '\\' {
					n++
				}
			}
			if n++; n > len(text) {
				return nil, false
			}
		case len(text) > 1 && slices.Contains(twoByteOperators, text[:2]):
			n = 2
		}
		tokens, text = append(tokens, token(text[:n])), text[n:]
	}
	return tokens, true
}

// unquote gives the bytes of a string or character. An unknown escape stands for its own letter.
func (t token) unquote() string {
	var text []byte
	for rest := string(t[1 : len(t)-1]); rest != ""; {
		switch value, _, tail, err := strconv.UnquoteChar(rest, 0); {
		case rest[0] != '\\':
			text, rest = append(text, rest[0]), rest[1:]
		case err == nil:
			text, rest = append(text, byte(value)), tail
		case rest[1] == '0':
			text, rest = append(text, 0), rest[2:]
		default:
			text, rest = append(text, rest[1]), rest[2:]
		}
	}
	return string(text)
}

// splitArguments cuts at the commas outside any brackets, so that one argument's fault does not spoil the others.
func splitArguments(tokens []token) (arguments [][]token) {
	depth, from := 0, 0
	for i, t := range tokens {
		switch {
		case t == "(" || t == "[" || t == "{":
			depth++
		case t == ")" || t == "]" || t == "}":
			depth--
		case t == "," && depth == 0:
			arguments, from = append(arguments, tokens[from:i]), i+1
		}
	}
	return append(arguments, tokens[from:])
}
