package kernel

import (
	"slices"
	"strconv"
	"strings"
)

// bitsOf lists the bits below a limit that are set in some words, the lowest word first.
func bitsOf(words []int64, wordBits, limit int) (set []int) {
	for bit := range min(limit, wordBits*len(words)) {
		if words[bit/wordBits]>>(bit%wordBits)&1 != 0 {
			set = append(set, bit)
		}
	}
	return set
}

// parseMask reads the CPUs below a limit from a list, "0-1,3", or from the kernel's groups of eight hex digits.
func parseMask(text string, limit int) (cpus []int) {
	const groupDigits = 8
	parts := strings.Split(text, ",")
	if last := parts[len(parts)-1]; len(last) == groupDigits && !strings.Contains(last, "-") {
		var words []int64
		for _, group := range slices.Backward(parts) {
			word, _ := strconv.ParseInt(group, 16, 64)
			words = append(words, word)
		}
		return bitsOf(words, 4*groupDigits, limit)
	}
	for _, part := range parts {
		firstText, lastText, isRange := strings.Cut(part, "-")
		if !isRange {
			lastText = firstText
		}
		first, firstErr := strconv.Atoi(firstText)
		last, lastErr := strconv.Atoi(lastText)
		for cpu := first; firstErr == nil && lastErr == nil && cpu <= last && cpu < limit && len(cpus) < limit; cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}
