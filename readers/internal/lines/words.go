package lines

// These run for every column of every line, where package bytes would build a set each time.

// IsBlank reports whether c is a space or a tab.
func IsBlank(c byte) bool { return c == ' ' || c == '\t' }

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsLetter reports whether c is a letter of ASCII.
func IsLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// Span counts the bytes of a class that text starts with.
func Span(text []byte, class func(byte) bool) int {
	n := 0
	for n < len(text) && class(text[n]) {
		n++
	}
	return n
}

// TrimLeft cuts the blanks from the start of text.
func TrimLeft(text []byte) []byte { return text[Span(text, IsBlank):] }

// TrimRight cuts the blanks from the end of text.
func TrimRight(text []byte) []byte {
	for len(text) > 0 && IsBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}
