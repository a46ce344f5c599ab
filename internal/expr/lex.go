package expr

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	signToken
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

// signs lists longer signs before their prefixes.
var signs = []string{"&&", "||", "==", "!=", "<=", ">=", "=~", "!~", "<", ">", "~", "&", "!", "(", ")", "="}

// IsNameRune reports whether r can be part of a name or a number. There is no
// arithmetic, so a dash is free to appear in names such as cpu-clock.
func IsNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.-:+/", r)
}

func lex(source string) ([]token, error) {
	var tokens []token
	for at := 0; ; {
		rest := strings.TrimLeftFunc(source[at:], unicode.IsSpace)
		at = len(source) - len(rest)
		if rest == "" {
			return append(tokens, token{endToken, "", at}), nil
		}
		next, size, err := lexOne(rest, at)
		if err != nil {
			return nil, err
		}
		tokens, at = append(tokens, next), at+size
	}
}

func lexOne(rest string, at int) (next token, size int, err error) {
	first, _ := utf8.DecodeRuneInString(rest)
	if first == '"' || first == '\'' {
		return lexString(rest, at)
	}
	if IsNameRune(first) {
		word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, IsNameRune))]
		if strings.ContainsRune("0123456789+-.", first) {
			return token{numberToken, word, at}, len(word), nil
		}
		return token{nameToken, word, at}, len(word), nil
	}
	for _, sign := range signs {
		if strings.HasPrefix(rest, sign) {
			return token{signToken, sign, at}, len(sign), nil
		}
	}
	return token{}, 0, errorAt(at, "unexpected %q: put text in quotes", first)
}

// lexString lets a backslash escape only the quote and itself, so that regexps are written as they are.
func lexString(rest string, at int) (token, int, error) {
	var text strings.Builder
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == rest[0]:
			return token{stringToken, text.String(), at}, i + 1, nil
		case rest[i] == '\\' && i+1 < len(rest) && (rest[i+1] == rest[0] || rest[i+1] == '\\'):
			i++
		}
		text.WriteByte(rest[i])
	}
	return token{}, 0, errorAt(at, "this quote is never closed")
}

// Quote writes text as a string of the language.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
