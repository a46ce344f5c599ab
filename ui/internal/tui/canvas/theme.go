package canvas

import (
	"hash/fnv"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// A Style is a meaning; the theme gives it a look.
type Style uint8

const (
	Plain Style = iota
	Dim
	Bold
	Accent
	Key
	Selected
	// selectedBar is not white like the text beside it, which on a light terminal would look like a hole in the row.
	selectedBar
	Cursor
	Good
	Warn
	Bad
	Interrupt
	// Waiting is for blocks only: in 16 colours it is yellow, in which text cannot be read on white.
	Waiting
	Match

	// FirstHue is the first of the colours that tell threads and functions apart, and labelStyle the first of the same with text on them.
	FirstHue
	labelStyle = FirstHue + hues
	styleCount = labelStyle + hues

	hues = 8

	// BlueHue and RedHue are two of the hues, for less and for more.
	BlueHue, RedHue = FirstHue + 3, FirstHue + 5
)

// A Theme holds each style's escape codes: rendering cell by cell would take a hundred times as long.
type Theme [styleCount]struct{ on, off string }

// NewTheme asks the terminal nothing. Its colours are of middling lightness, and so read on black and on white.
func NewTheme(terminal io.Writer) *Theme {
	output := termenv.NewOutput(terminal, termenv.WithTTY(true))
	profile := output.ColorProfile()
	coloured := profile != termenv.Ascii || !isMonochrome(os.Getenv("TERM"))
	return ThemeFor(min(profile, termenv.ANSI), coloured && !output.EnvNoColor())
}

// isMonochrome knows the few terminals without colour. Any other has the 16 colours at least.
func isMonochrome(name string) bool {
	return name == "" || name == "dumb" || strings.HasPrefix(name, "vt") || strings.HasSuffix(name, "-m") || strings.HasSuffix(name, "-mono")
}

// ThemeFor makes the theme for a number of colours. Without colour it still uses bold, faint and reverse.
func ThemeFor(profile termenv.Profile, coloured bool) *Theme {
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
		Plain: base, Bold: base.Bold(true), Dim: base.Faint(true), Selected: base.Reverse(true), Cursor: base.Reverse(true),
		Accent: ink("32", "12"), Key: ink("32", "12").Bold(true),
		Good: ink("35", "2"), Warn: ink("172", "5"), Waiting: ink("172", "3"), Bad: ink("167", "1"), Interrupt: ink("170", "5"),
		Match: ink("205", "5").Reverse(true).Bold(true),
	}
	styles[selectedBar] = styles[Selected]
	if coloured && profile < termenv.ANSI {
		styles[Dim] = ink("244", "")
		styles[Selected] = ink("231", "").Background(colour("25", ""))
		styles[selectedBar] = styles[Selected].Foreground(colour("75", ""))
	}
	// Of the 16 colours, blue, red and magenta are the bright ones: a label cannot be read on the dark ones.
	for i, hue := range [hues][2]string{{"71", "2"}, {"74", "6"}, {"179", "3"}, {"104", "12"}, {"37", "6"}, {"173", "9"}, {"107", "2"}, {"139", "13"}} {
		styles[FirstHue+Style(i)], styles[labelStyle+Style(i)] = ink(hue[0], hue[1]), ink(hue[0], hue[1]).Reverse(true)
		if coloured {
			styles[labelStyle+Style(i)] = ink("16", "0").Background(colour(hue[0], hue[1]))
		}
	}
	t := new(Theme)
	for i, s := range styles {
		t[i].on, t[i].off, _ = strings.Cut(s.Render("x"), "x")
	}
	return t
}

// HueOf gives a name the same colour wherever it appears.
func HueOf(name string) Style {
	h := fnv.New32a()
	h.Write([]byte(name))
	return FirstHue + Style(h.Sum32()>>8%hues)
}

// Label is the style for text on a block of this hue.
func (s Style) Label() Style { return s - FirstHue + labelStyle }
