package expr

import (
	"regexp"
	"slices"
	"strconv"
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

func (t token) is(sign string) bool { return t.kind == signToken && t.text == sign }

// signs lists longer signs before their prefixes.
var signs = []string{"&&", "||", "==", "!=", "<=", ">=", "=~", "!~", "<", ">", "~", "&", "!", "(", ")", "=", ",", "*", "%"}

// wordSigns are arithmetic, and also occur inside names: cpu-clock, cpu/cycles/.
const wordSigns = "+-/"

// subscript is part of the name before it: args[0].
var subscript = regexp.MustCompile(`^\[[0-9]+\]`)

// IsNameRune reports whether r can be part of a name or a number.
func IsNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.:"+wordSigns, r)
}

// A vocabulary tells the lexer which words to keep whole: cpu-clock is one name where there is such a field, and stop-start is two.
type vocabulary interface {
	has(name string) bool
	isText(name string) bool
}

type lexer struct {
	names  vocabulary
	tokens []token
}

// lex also returns the tokens before a fault.
func lex(source string, names vocabulary) ([]token, error) {
	l := lexer{names: names}
	for at := 0; ; {
		rest := strings.TrimLeftFunc(source[at:], unicode.IsSpace)
		at = len(source) - len(rest)
		if rest == "" {
			return append(l.tokens, token{endToken, "", at}), nil
		}
		next, size, err := l.one(rest, at)
		if err != nil {
			return l.tokens, err
		}
		l.tokens = append(l.tokens, next)
		at += size
	}
}

func (l *lexer) one(rest string, at int) (next token, size int, err error) {
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case first == '"' || first == '\'':
		return lexString(rest, at)
	case strings.ContainsRune(wordSigns, first) && l.followsValue():
		return token{signToken, rest[:1], at}, 1, nil
	case IsNameRune(first):
		word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, IsNameRune))]
		if len(word) > maxWord {
			// CheckSize refuses it. Cutting it up would take time by the square of its length.
			return token{nameToken, word, at}, len(word), nil
		}
		kind, text := l.word(word)
		if kind == nameToken {
			text += subscript.FindString(rest[len(text):])
		}
		return token{kind, text, at}, len(text), nil
	}
	for _, sign := range signs {
		if strings.HasPrefix(rest, sign) {
			return token{signToken, sign, at}, len(sign), nil
		}
	}
	return token{}, 0, errorAt(at, "unexpected %q: put text in quotes", first)
}

// previous returns the token so many places back, or an end token.
func (l *lexer) previous(places int) token {
	if places > len(l.tokens) {
		return token{}
	}
	return l.tokens[len(l.tokens)-places]
}

func (l *lexer) followsValue() bool {
	last := l.previous(1)
	return last.is(")") || last.kind != signToken && last.kind != endToken
}

// followsTextTest reports whether text is expected, which needs no quotes if it starts like a number: name == 2024-01-31.
func (l *lexer) followsTextTest() bool {
	name, sign := l.previous(2), l.previous(1)
	return name.kind == nameToken && isComparison(sign) && (isMatch(sign.text) || l.names.isText(name.text))
}

// word returns the token that a run of name runes starts with.
func (l *lexer) word(word string) (tokenKind, string) {
	kind := nameToken
	if strings.ContainsAny(word[:1], "0123456789+-.") {
		kind = numberToken
	}
	if !strings.ContainsAny(word, wordSigns) || l.followsTextTest() && kind == numberToken || l.isValue(word) {
		return kind, word
	}
	if word[0] == '-' && !startsWithDigit(strings.TrimLeft(word, "+-")) {
		return signToken, "-"
	}
	head := l.firstValue(word)
	tail := strings.TrimLeft(word[len(head):], wordSigns)
	if head == "" || kind == nameToken && tail != "" && l.firstValue(tail) == "" {
		// The error for a misspelt cpu-clock should be about all of it.
		return kind, word
	}
	return kind, head
}

const mostSignsInAName = 8

func signsIn(word string) (count int) {
	for _, sign := range wordSigns {
		count += strings.Count(word, string(sign))
	}
	return count
}

// firstValue returns the longest name or number that a word starts with, if a sign or nothing comes after it.
func (l *lexer) firstValue(word string) string {
	var ends []int
	for end := 1; end <= len(word) && len(ends) <= mostSignsInAName; end++ {
		if end == len(word) || strings.ContainsAny(word[end:end+1], wordSigns) {
			ends = append(ends, end)
		}
	}
	for _, end := range slices.Backward(ends) {
		if l.isValue(word[:end]) {
			return word[:end]
		}
	}
	return ""
}

func (l *lexer) isValue(word string) bool {
	unsigned := strings.TrimLeft(word, "+-")
	if unsigned == word && !startsWithDigit(word) {
		return word == bucketFunction || signsIn(word) <= mostSignsInAName && l.names.has(word)
	}
	_, notFloat := strconv.ParseFloat(word, 64)
	return notFloat == nil || startsWithDigit(unsigned) && !strings.ContainsAny(unsigned, wordSigns)
}

func startsWithDigit(word string) bool {
	return word != "" && strings.ContainsAny(word[:1], "0123456789.")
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
