package tui

import (
	"hash/fnv"
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// A style is a meaning; the theme gives it a look.
type style uint8

const (
	plainStyle style = iota
	dimStyle
	boldStyle
	accentStyle
	keyStyle
	selectedStyle
	cursorStyle
	goodStyle
	warnStyle
	badStyle
	interruptStyle
	matchStyle

	// hueStyle is the first of the colours that tell threads and functions apart, and labelStyle the first of the same with text on them.
	hueStyle
	labelStyle = hueStyle + hues
	styleCount = labelStyle + hues

	hues = 8
)

// A theme holds each style's escape codes: rendering cell by cell would take a hundred times as long.
type theme [styleCount]struct{ on, off string }

// newTheme asks the terminal nothing. Its colours are of middling lightness, and so read on black and on white.
func newTheme(terminal io.Writer) *theme {
	output := termenv.NewOutput(terminal, termenv.WithTTY(true))
	return themeFor(min(output.ColorProfile(), termenv.ANSI), !output.EnvNoColor() && output.ColorProfile() != termenv.Ascii)
}

func themeFor(profile termenv.Profile, coloured bool) *theme {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(profile)
	base := renderer.NewStyle()
	colour := func(of256, of16 string) lipgloss.TerminalColor {
		if !coloured {
			return lipgloss.NoColor{}
		}
		return lipgloss.CompleteColor{TrueColor: of256, ANSI256: of256, ANSI: of16}
	}
	ink := func(of256, of16 string) lipgloss.Style { return base.Foreground(colour(of256, of16)) }
	styles := [styleCount]lipgloss.Style{
		plainStyle: base, boldStyle: base.Bold(true), dimStyle: base.Faint(true), selectedStyle: base.Reverse(true), cursorStyle: base.Reverse(true),
		accentStyle: ink("32", "6"), keyStyle: ink("32", "6").Bold(true),
		goodStyle: ink("35", "2"), warnStyle: ink("172", "3"), badStyle: ink("167", "1"), interruptStyle: ink("170", "5"),
		matchStyle: ink("205", "5").Reverse(true).Bold(true),
	}
	if coloured && profile < termenv.ANSI {
		styles[dimStyle] = ink("244", "")
		styles[selectedStyle] = ink("231", "").Background(colour("25", ""))
	}
	// Of the 16 colours, blue is the bright one: a label cannot be read on the dark one.
	for i, hue := range [hues][2]string{{"71", "2"}, {"74", "6"}, {"179", "3"}, {"104", "12"}, {"37", "6"}, {"173", "1"}, {"107", "2"}, {"139", "5"}} {
		styles[hueStyle+style(i)], styles[labelStyle+style(i)] = ink(hue[0], hue[1]), ink(hue[0], hue[1]).Reverse(true)
		if coloured && profile < termenv.ANSI {
			styles[labelStyle+style(i)] = ink("16", "").Background(colour(hue[0], ""))
		}
	}
	t := new(theme)
	for i, s := range styles {
		t[i].on, t[i].off, _ = strings.Cut(s.Render("x"), "x")
	}
	return t
}

// hueOf gives a name the same colour wherever it appears.
func hueOf(name string) style {
	h := fnv.New32a()
	h.Write([]byte(name))
	return hueStyle + style(h.Sum32()>>8%hues)
}

// label is the style for text on a block of this hue.
func (s style) label() style { return s - hueStyle + labelStyle }
