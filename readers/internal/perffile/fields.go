package perffile

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// A Field is a named value, written for people.
type Field struct{ Name, Value string }

// fields collects the description of a header, an attr or a record.
type fields []Field

func (l *fields) text(name, value string) { *l = append(*l, Field{name, value}) }

func (l *fields) textIfSet(name, value string) {
	if value != "" {
		l.text(name, value)
	}
}

func (l *fields) number(name string, value uint64) { l.text(name, decimal(value)) }

func (l *fields) numberIfSet(name string, value uint64) {
	if value != 0 {
		l.number(name, value)
	}
}

func (l *fields) signed(name string, value int32) { l.text(name, strconv.Itoa(int(value))) }

func (l *fields) hex(name string, value uint64) { l.text(name, hexadecimal(value)) }

func (l *fields) hexIfSet(name string, value uint64) {
	if value != 0 {
		l.hex(name, value)
	}
}

func (l *fields) flag(name string, set bool) { l.text(name, strconv.FormatBool(set)) }

// bytes shows the start of data that is not decoded.
func (l *fields) bytes(name string, data []byte) {
	const shown = 256
	text := hex.EncodeToString(data[:min(len(data), shown)])
	if len(data) > shown {
		text += fmt.Sprintf("... (%d bytes)", len(data))
	}
	l.text(name, text)
}

func (l *fields) list(name string, n int, item func(i int) string) {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	l.text(name, strings.Join(items, ","))
}

func (l *fields) words(name string, words Words, format func(uint64) string) {
	l.list(name, words.Len(), func(i int) string { return format(words.At(i)) })
}

// bits names each bit that is set, from a list that starts with the lowest.
func (l *fields) bits(name string, value uint64, names string) {
	var set []string
	for known := strings.Fields(names); value != 0; value &= value - 1 {
		bit := uint64(bits.TrailingZeros64(value))
		set = append(set, cmp.Or(nameAt(known, bit), "bit"+decimal(bit)))
	}
	l.text(name, cmp.Or(strings.Join(set, "|"), "0"))
}

// choose names a number, from a list that starts with 0.
func choose(value uint64, names string) string {
	return cmp.Or(nameAt(strings.Fields(names), value), decimal(value))
}

func decimal(value uint64) string { return strconv.FormatUint(value, 10) }

func hexadecimal(value uint64) string { return "0x" + strconv.FormatUint(value, 16) }
