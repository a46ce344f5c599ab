package perfscript

import (
	"encoding/binary"
	"iter"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/store"
)

// mapEntryBytes is about what a map takes for a key and a value, beyond their text.
const mapEntryBytes = 96

// A siteID indexes the sites. 0 is none.
type siteID uint32

// stacks interns the sites and call chains of a file. It is all of the reader that the trace keeps.
type stacks struct {
	sites  []site
	chains []string // of little-endian siteIDs, innermost first

	siteIDs  map[string]siteID // by their text
	chainIDs map[string]int
	scratch  []byte
	held     int64 // bytes that the budget has yet to hear of
}

func newStacks() *stacks {
	return &stacks{sites: []site{{}}, siteIDs: map[string]siteID{}, chainIDs: map[string]int{}}
}

func (t *stacks) site(text []byte) siteID {
	if id, known := t.siteIDs[string(text)]; known {
		return id
	}
	return t.addSite(text, parseSite(text))
}

func (t *stacks) addSite(key []byte, s site) siteID {
	id := siteID(len(t.sites))
	t.sites, t.siteIDs[string(key)] = append(t.sites, s), id
	t.held += int64(2 * (mapEntryBytes + len(key)))
	return id
}

// withSource returns a site with what the line under it says: "app.cpp:15", perhaps with " (inlined)".
func (t *stacks) withSource(id siteID, text []byte) siteID {
	t.scratch = append(binary.LittleEndian.AppendUint32(append(t.scratch[:0], '\n'), uint32(id)), text...)
	if id, known := t.siteIDs[string(t.scratch)]; known {
		return id
	}
	s := t.sites[id]
	s.inlined = s.inlined || strings.HasSuffix(string(text), " (inlined)")
	where, _, _ := strings.Cut(string(text), " ")
	if at := strings.LastIndexByte(where, ':'); at > 0 && where[0] != '?' {
		if line, err := strconv.Atoi(where[at+1:]); err == nil && line > 0 {
			s.file, s.line = where[:at], line
		}
	}
	return t.addSite(t.scratch, s)
}

func (t *stacks) intern(chain []siteID) int {
	t.scratch = t.scratch[:0]
	for _, id := range chain {
		t.scratch = binary.LittleEndian.AppendUint32(t.scratch, uint32(id))
	}
	number, known := t.chainIDs[string(t.scratch)]
	if !known {
		number = len(t.chains)
		t.chains = append(t.chains, string(t.scratch))
		t.chainIDs[t.chains[number]] = number
		t.held += int64(mapEntryBytes + len(t.scratch))
	}
	return number
}

func (t *stacks) finish() {
	t.siteIDs, t.chainIDs = nil, nil
	t.placeInlined()
	shortenNames(t.sites)
}

// chain returns the sites of the stack whose number is in a field.
func (t *stacks) chain(field *store.Field, payload []byte) []site {
	number, ok := field.Int(payload)
	if !ok || number < 0 || number >= int64(len(t.chains)) {
		return nil
	}
	var sites []site
	for ids := t.chains[number]; ids != ""; ids = ids[4:] {
		sites = append(sites, t.sites[binary.LittleEndian.Uint32([]byte(ids[:4]))])
	}
	return settleInlining(sites)
}

// attach gives a type the stacks whose numbers are in a field of its payloads.
func (t *stacks) attach(typ *store.Type, field store.Field) {
	field.Kind = store.Uint
	typ.Stack = func(frames []store.Frame, payload []byte) []store.Frame {
		for _, s := range t.chain(&field, payload) {
			if !s.inlined {
				frames = append(frames, s.frame())
			}
		}
		return frames
	}
	typ.StackKey = func(payload []byte) uint64 {
		if number, ok := field.Int(payload); ok {
			return uint64(number) + 1
		}
		return 0
	}
	typ.Locations = func(payload []byte) iter.Seq[store.Location] {
		return func(yield func(store.Location) bool) {
			for _, s := range t.chain(&field, payload) {
				if !yield(store.Location{Frame: s.frame(), File: s.file, Line: s.line, Inlined: s.inlined}) {
					return
				}
			}
		}
	}
}

// printer words a sample as in "period=250000 ip=0x4011d6 main (app) cycles=5120".
func (t *stacks) printer(fields []store.Field, stack store.Field) func(dst, payload []byte) ([]byte, bool) {
	columns := store.Field{Place: store.Slot, Offset: columnsSlot}
	return func(dst, payload []byte) ([]byte, bool) {
		for i, field := range fields {
			value, ok := field.Bytes(payload)
			if !ok {
				continue
			}
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = append(append(dst, field.Name...), '=')
			if field.Kind != store.Pointer {
				dst = append(dst, value...)
				continue
			}
			dst = append(append(dst, "0x"...), value...)
			sites := t.chain(&stack, payload)
			if leaf := slices.IndexFunc(sites, func(s site) bool { return !s.inlined }); leaf >= 0 {
				frame := sites[leaf].frame()
				dst = append(dst, " "+frame.Symbol+" ("+frame.Object+")"...)
			}
		}
		if text, _ := columns.Bytes(payload); len(text) > 0 {
			dst = append(append(dst, ' '), text...)
		}
		return dst, true
	}
}
