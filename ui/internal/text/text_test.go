package text

import (
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestIsPlainSeesEveryByteInEveryPlace(t *testing.T) {
	for b := range 256 {
		for at := range 19 {
			s := []byte(strings.Repeat("~ ", 10)[:19])
			if s[at] = byte(b); IsPlain(string(s)) != (b >= ' ' && b <= '~') {
				t.Errorf("wrong for %q", s)
			}
		}
	}
}

func TestTextIsFitted(t *testing.T) {
	for _, c := range [][2]string{
		{Safe("é\x1b[0m\n\x7f\u009b\xff\u202e日"), `é\x1b[0m\n\x7f\u009b\xff\u202e日`},
		{Fit("abcdef", 6), "abcdef"}, {Fit("abcdef", 4), "abc…"}, {Fit("日本語", 6), "日本語"}, {Fit("日本語", 4), "日…"}, {Fit("abc", -1), ""},
		{strings.Join(Wrap("one two\tthree", 10), "|"), `one|two\tthree`},
		{ASCII("3 µs ▸ █ 日é"), "3 us > # ???"},
		{Bar(0.5, 3), "█▌"}, {Bar(1e-9, 3), "▏"}, {Bar(7, 2), "██"}, {Bar(math.NaN(), 3), ""},
		{Level(0) + Level(1e-9) + Level(0.5) + Level(1), " ▁▅█"},
	} {
		if c[0] != c[1] {
			t.Errorf("%q, want %q", c[0], c[1])
		}
	}
	if got := Width("aé日"); got != 4 {
		t.Errorf("width %d", got)
	}
}

func TestShellsReadBackAShellWord(t *testing.T) {
	words := []string{"", "plain", "=ls", "~", "a b", `comm == "it's"`, "$(echo x)", "`echo x`", "*", "{a,b}", "#", "!!", `\`, "é日"}
	alphabet, random := []rune("a7 '\"\\$`!*?[]{}()<>|&;#~=%é\n\t\x1b\u202e"), rand.New(rand.NewPCG(1, 2))
	for range 300 {
		word := make([]rune, random.IntN(6))
		for i := range word {
			word[i] = alphabet[random.IntN(len(alphabet))]
		}
		words = append(words, string(word))
	}
	for _, shell := range []string{"sh", "bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			// Control codes are spelled in $'...', which POSIX has had only since 2024.
			words := slices.DeleteFunc(append(slices.Clone(words), "\xff"), func(word string) bool { return shell == "sh" && Safe(word) != word })
			script := `printf '%s\0'`
			for _, word := range words {
				script += " " + ShellWord(word)
			}
			out, err := exec.Command(shell, "-c", script).Output()
			if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want || Safe(script) != script {
				t.Errorf("%v: %q gives %q, want %q", err, script, out, want)
			}
		})
	}
}
