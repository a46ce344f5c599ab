package tracefmt

import (
	"strconv"
	"strings"

	"tracetui/internal/store"
	"tracetui/readers/internal/tracefmt/printfmt"
)

// maxFields bounds the fields of one event. The kernel allows a probe 128.
const maxFields = 1024

// A declaration is one "field:" line of a format.
type declaration struct {
	name, ctype  string // the type has no brackets
	array        bool
	count        int // of an array's elements, or 0 when it is no plain number
	offset, size int
	signed       string // "0", "1", or empty from old kernels
}

func parseDeclaration(line string) (d declaration, ok bool) {
	tag, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
	if tag != "field" && tag != "field special" {
		return d, false
	}
	text, attributes, _ := strings.Cut(rest, ";")
	d.offset, d.size = -1, -1
	for attribute := range strings.SplitSeq(attributes, ";") {
		switch key, value, _ := strings.Cut(strings.TrimSpace(attribute), ":"); key {
		case "offset":
			d.offset = parseSize(value)
		case "size":
			d.size = parseSize(value)
		case "signed":
			d.signed = value
		}
	}
	if from, to := strings.IndexByte(text, '['), strings.LastIndexByte(text, ']'); from >= 0 && to > from {
		d.array, d.count = true, max(parseSize(text[from+1:to]), 0)
		text = text[:from] + " " + text[to+1:]
	}
	text = strings.TrimSpace(text)
	start := strings.LastIndexAny(text, " \t*)") + 1
	d.ctype, d.name = strings.TrimSpace(text[:start]), text[start:]
	return d, d.name != "" && d.offset >= 0 && d.size >= 0
}

func parseSize(text string) int {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 24)
	if err != nil {
		return -1
	}
	return int(n)
}

func (k *Kernel) fieldOf(d declaration) store.Field {
	f := store.Field{Name: d.name, Offset: d.offset, Size: d.size, BigEndian: k.BigEndian, Hidden: strings.HasPrefix(d.name, "common_")}
	if ctype, ok := strings.CutPrefix(d.ctype, "__data_loc"); ok {
		// Synthetic events give the four bytes a slot of eight.
		f.Place, f.Size, d.ctype = store.DataLoc, min(d.size, 4), ctype
	} else if ctype, ok := strings.CutPrefix(d.ctype, "__rel_loc"); ok {
		f.Place, f.Size, d.ctype = store.RelLoc, min(d.size, 4), ctype
	} else if d.size == 0 {
		f.Place = store.ToEnd
	}
	ctype, known := printfmt.ParseType(d.ctype, k.LongSize)
	signed := d.signed == "1" || d.signed == "" && ctype.Signed
	switch scalar := f.Place == store.Fixed && !d.array; {
	case scalar && !isWordSize(d.size):
		f.Kind, f.Elem = store.Array, 1
	case scalar && ctype.Pointer:
		f.Kind = store.Pointer
	case scalar && signed:
		f.Kind = store.Int
	case scalar:
		f.Kind = store.Uint
	// The oldest kernels declare a string as "__data_loc name".
	case ctype.Char || d.ctype == "":
		f.Kind = store.Text
	case f.Place == store.Fixed && d.count > 0 && d.size%d.count == 0 && isWordSize(d.size/d.count):
		f.Kind, f.Elem, f.Signed = store.Array, d.size/d.count, signed
	case known:
		f.Kind, f.Elem, f.Signed = store.Array, ctype.Size, ctype.Signed
	default:
		f.Kind, f.Elem = store.Array, 1
	}
	return f
}

func isWordSize(size int) bool { return size == 1 || size == 2 || size == 4 || size == 8 }
