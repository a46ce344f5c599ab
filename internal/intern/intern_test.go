package intern

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestNumbersAreThoseOfAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts Texts
	var table Table[string]
	numbers := map[string]int32{}
	for range 20_000 {
		text := strings.Repeat(strconv.Itoa(random.IntN(3000)), random.IntN(3)*random.IntN(200))
		want, known := numbers[text]
		if !known {
			want = int32(len(numbers))
			numbers[text] = want
		}
		if ofTexts, ofTable := texts.Number([]byte(text)), table.Number(text); ofTexts != want || ofTable != want {
			t.Fatalf("%q has the numbers %d and %d, want %d", text, ofTexts, ofTable, want)
		}
	}
	texts.Close()
	for text, number := range numbers {
		if texts.At(number) != text || *table.Values.At(int(number)) != text {
			t.Fatalf("number %d is no longer %q", number, text)
		}
	}
}

func TestEqualHashesAreToldApart(t *testing.T) {
	var index Index
	for round := range 2 {
		for value := range int32(100) {
			if got := index.Find(0xffffffff, func(n int32) bool { return n == value }, value+int32(round)*100); got != value {
				t.Fatalf("%d is found as %d", value, got)
			}
		}
	}
}
