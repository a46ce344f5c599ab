package expr

import (
	"regexp/syntax"

	"tracetui/internal/units"
)

// The limits of an expression, which keep compiling it quick.
const (
	// MaxLength is in bytes.
	MaxLength = 256 << 10
	// MaxDepth limits the nesting of brackets, negations and arithmetic.
	MaxDepth = 200

	maxTerms = 16 << 10
	maxNames = 512
	maxWord  = 1 << 10
	// A pattern's size is its length, with its repetitions written out.
	maxPattern     = 8 << 10
	maxAllPatterns = 32 << 10
)

// CheckSize refuses an expression that is past a limit. It needs no names, and so no trace, and leaves all other faults to Compile.
func CheckSize(source string) error {
	if len(source) > MaxLength {
		return errorAt(MaxLength, "longer than %s bytes", units.Count(MaxLength))
	}
	tokens, _ := lex(source, wholeWords{})
	terms, patterns := 1, 0
	for i, t := range tokens {
		if t.is("&&") || t.is("||") {
			terms++
		}
		size := 0
		switch {
		case i == 0 || t.kind == signToken:
		case tokens[i-1].is("=~"):
			size = patternSize(t.text)
		case tokens[i-1].is("~"), tokens[i-1].is("!~"):
			size = len(t.text)
		}
		switch patterns += size; {
		case terms > maxTerms:
			return errorAt(t.offset, "more than %s terms: test many values with in (a, b)", units.Count(maxTerms))
		case t.kind != stringToken && len(t.text) > maxWord:
			return errorAt(t.offset, "a word is longer than %s bytes", units.Count(maxWord))
		case size > maxPattern:
			return patternTooLarge(t.offset)
		case patterns > maxAllPatterns:
			return errorAt(t.offset, "the patterns are longer than %s bytes in all", units.Count(maxAllPatterns))
		}
	}
	return nil
}

// CheckRegexp refuses a regular expression that is past the limit, and leaves other faults to its compiler.
func CheckRegexp(pattern string) error {
	if patternSize(pattern) > maxPattern {
		return patternTooLarge(0)
	}
	return nil
}

func patternTooLarge(offset int) error {
	return errorAt(offset, "a pattern is longer than %s bytes, with its repetitions written out", units.Count(maxPattern))
}

func patternSize(pattern string) int {
	if len(pattern) > maxPattern {
		return len(pattern)
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return len(pattern)
	}
	return max(len(pattern), writtenOut(tree))
}

// writtenOut cannot overflow: the parser refuses repetitions that multiply to more than 1,000.
func writtenOut(re *syntax.Regexp) (size int) {
	if re.Op == syntax.OpLiteral {
		return len(re.Rune)
	}
	for _, part := range re.Sub {
		size += writtenOut(part)
	}
	return max(size, 1) * max(re.Min, re.Max, 1)
}
