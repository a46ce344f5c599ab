// Package text makes what a trace says safe to show, and fits it into columns.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// IsPlain reports whether s is all printable ASCII, so that it is safe and as wide as it is long.
func IsPlain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Safe spells out whatever a terminal would act on or could not show: control
// codes, invalid UTF-8, and invisible marks such as those that turn text around.
func Safe(s string) string {
	if IsPlain(s) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		}
		s = s[size:]
	}
	return out.String()
}

// Width is the number of terminal columns that safe text takes.
func Width(s string) int {
	if IsPlain(s) {
		return len(s)
	}
	return ansi.StringWidth(s)
}

// Fit cuts safe text to a width, and marks the cut.
func Fit(s string, width int) string {
	if len(s) <= width {
		return s
	}
	return ansi.Truncate(s, max(width, 0), "…")
}

// Wrap makes text safe and breaks it into lines, at spaces where it can.
func Wrap(s string, width int) []string {
	return strings.Split(ansi.Wrap(Safe(s), max(width, 2), ""), "\n")
}

// ShellWord quotes s so that a shell takes it as one word, and pasting it runs nothing.
func ShellWord(s string) string {
	needsQuotes := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+=.,:/@%", r)
	}
	switch {
	case s != "" && s[0] != '=' && !strings.ContainsFunc(s, needsQuotes):
		return s
	case Safe(s) == s:
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	var out strings.Builder
	for _, b := range []byte(s) {
		if b < ' ' || b > '~' || strings.IndexByte(`'\!`, b) >= 0 {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return "$'" + out.String() + "'"
}

// Bar draws a share of a width, in eighths of a column. Anything above nothing shows.
func Bar(share float64, width int) string {
	if !(share > 0) || width <= 0 {
		return ""
	}
	eighths := max(1, int(min(share, 1)*float64(width*8)))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// IsBlock reports whether a character is one that Bar or Level draws.
func IsBlock(glyph string) bool { return glyph >= "▁" && glyph <= "▏" }

var levels = [...]string{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}

// Level draws a share as the height of one column. Anything above nothing shows.
func Level(share float64) string {
	if !(share > 0) {
		return " "
	}
	return levels[int(min(share*8, 7))]
}

var toASCII = strings.NewReplacer(
	"µ", "u", "°", " ", "·", ".", "›", ">", "‹", "<", "…", "~", "–", "-", "─", "-", "━", "=", "│", "|", "├", "|", "┤", "|", "┬", "+", "╷", "|",
	"╭", "+", "╮", "+", "╰", "+", "╯", "+", "▸", ">", "◂", "<", "▾", "v", "▴", "^", "▲", "^", "◆", "*", "×", "x", "←", "<", "→", ">", "↑", "^", "↓", "v",
	"█", "#", "▉", "#", "▊", "#", "▋", "#", "▌", "|", "▍", "|", "▎", "|", "▏", "|",
	"▁", "_", "▂", "_", "▃", "-", "▄", "-", "▅", "=", "▆", "=", "▇", "#", "░", ":", "▒", "%", "▓", "D", "▚", "!", "┄", "-", "└", "`",
)

// ASCII replaces each character that we draw with by a plain one, and any other by question marks of its width.
func ASCII(s string) string {
	if IsPlain(s) {
		return s
	}
	var out strings.Builder
	for _, r := range toASCII.Replace(s) {
		if r <= unicode.MaxASCII {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Repeat("?", ansi.StringWidth(string(r))))
		}
	}
	return out.String()
}
