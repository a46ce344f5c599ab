package perfscript

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"tracetui/internal/intern"
	"tracetui/internal/store"
)

// A site is a frame as perf prints it: "55dca303aae8 db::parse(double)+0x38 (/opt/app)".
type site struct {
	address uint64
	// place is the number of its origin, and its symbol. It is nil for a site that was not printed.
	place []byte
}

func (s site) isNamed() bool { return len(s.place) > numberBytes }

// A placeID stands for all that a site says but its address, so that the many sites of a function share one.
type placeID int32

// An origin is what a place says besides its symbol. Without -F dsoff or srcline, each object has one.
type origin struct {
	object  string // empty if not printed
	offset  string // in the object, from -F dsoff
	inlined bool
	file    string // from -F srcline
	line    int
}

// A location is a site with all that is known of it.
type location struct {
	address uint64
	symbol  string // empty if unknown
	origin
}

// frame names a location. One with no symbol is known by its offset, or else by its address.
func (l *location) frame() store.Frame {
	frame := store.Frame{Symbol: l.symbol, Object: cmp.Or(l.object, unknown)}
	if l.symbol != "" {
		return frame
	}
	frame.Symbol = fmt.Sprintf("%#x", l.address)
	if l.offset != "" && l.offset != frame.Symbol {
		frame.Symbol = frame.Object + "+" + l.offset
	}
	return frame
}

// places numbers the places of a file.
type places struct {
	printed intern.Texts
	origins intern.Table[origin]
	// objects leads from what stands in brackets to an origin. The next frame mostly has the same as the last.
	objects    map[string]int32
	lastObject []byte
	lastOrigin int32
	key        []byte

	hasObjects, hasInlined bool
}

// noOrigin is that of a symbol with nothing after it.
const noOrigin = 0

func newPlaces() *places {
	p := &places{objects: map[string]int32{}}
	p.origins.Number(origin{})
	return p
}

const numberBytes = 4

func appendKey[T string | []byte](key []byte, number int32, text T) []byte {
	return append(binary.LittleEndian.AppendUint32(key, uint32(number)), text...)
}

func cutKey(key string) (number int32, text string) {
	return int32(binary.LittleEndian.Uint32([]byte(key[:numberBytes]))), key[numberBytes:]
}

// site reads a text that starts with an address and ends in no blank. Its place is appended to room.
func (p *places) site(text []byte, room *[]byte) site {
	word, symbol := firstWord(text)
	address, _ := hexadecimal(word)
	before, object, found := cutObject(symbol)
	found = found && isObject(before, object)
	if found {
		symbol = before
	}
	if symbol, _ = cutOffset(symbol); string(symbol) == unknown {
		symbol = nil
	}
	from := int32(noOrigin)
	if found {
		if withoutOffset, _ := cutOffset(object); len(symbol) > 0 {
			object = withoutOffset
		}
		from = p.originOf(object)
	}
	start := len(*room)
	*room = appendKey(*room, from, symbol)
	return site{address, (*room)[start:]}
}

func (p *places) originOf(object []byte) int32 {
	if bytes.Equal(object, p.lastObject) {
		return p.lastOrigin
	}
	number, known := p.objects[string(object)]
	if !known {
		path, offset := cutOffset(string(object))
		number = p.origins.Number(origin{object: objectName(path), offset: offset, inlined: path == inlinedObject})
		p.objects[string(object)] = number
		p.hasInlined = p.hasInlined || path == inlinedObject
		p.hasObjects = p.hasObjects || path != inlinedObject
	}
	p.lastObject, p.lastOrigin = append(p.lastObject[:0], object...), number
	return number
}

// addSource puts into a site's place what the line under it says: "app.cpp:15", perhaps with " (inlined)".
func (p *places) addSource(s site, text []byte) {
	from := *p.origins.Values.At(int(binary.LittleEndian.Uint32(s.place)))
	from.inlined = from.inlined || bytes.HasSuffix(text, []byte(" (inlined)"))
	p.hasInlined = p.hasInlined || from.inlined
	where, _, _ := strings.Cut(string(text), " (")
	if at := strings.LastIndexByte(where, ':'); at > 0 && where[0] != '?' {
		if line, err := strconv.Atoi(where[at+1:]); err == nil && line > 0 {
			from.file, from.line = where[:at], line
		}
	}
	binary.LittleEndian.PutUint32(s.place, uint32(p.origins.Number(from)))
}

// bytes is about what the places take in memory, with the names that are made of them.
func (p *places) bytes() int64 {
	const originBytes = 200
	return 2*p.printed.Bytes() + int64(p.origins.Values.Len()+len(p.objects))*originBytes
}
