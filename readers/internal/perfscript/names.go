package perfscript

import (
	"tracetui/internal/intern"
)

// names has the places of a whole file, as they are shown.
type names struct {
	places []namedPlace // by placeID
	// symbols has a key for each function: the number of its object, and its name.
	symbols intern.Texts
	origins []origin
}

type namedPlace struct{ symbol, origin int32 }

func (n *names) locate(address uint64, id placeID) location {
	place := n.places[id]
	_, symbol := cutKey(n.symbols.At(place.symbol))
	return location{address, symbol, n.origins[place.origin]}
}

// name demangles the symbols, and leaves a signature only on functions of one object that would otherwise have the same name.
func (p *places) name() *names {
	p.printed.Close()
	n := &names{places: make([]namedPlace, p.printed.Len())}
	var objects []object // by origin
	var objectNumbers intern.Table[string]
	firsts := make([]placeID, 0, len(n.places)) // by symbol
	overloaded := make([]bool, len(n.places))   // by symbol
	for id := range placeID(len(n.places)) {
		from, symbol := p.settle(id)
		for len(objects) <= int(from) {
			name := p.origins.Values.At(len(objects)).object
			next := object{isGenerated: isGenerated(name)}
			// An inlined function is printed with no object, so it may be any object's.
			if !p.hasInlined {
				next.number = objectNumbers.Number(name)
			}
			objects = append(objects, next)
		}
		short := symbol
		if !objects[from].isGenerated {
			short = bareName(symbol)
		}
		p.key = appendKey(p.key[:0], objects[from].number, short)
		number := n.symbols.Number(p.key)
		n.places[id] = namedPlace{number, from}
		if int(number) == len(firsts) {
			firsts = append(firsts, id)
		} else if _, first := p.settle(firsts[number]); signatureOf(first) != signatureOf(symbol) {
			overloaded[number] = true
		}
	}
	for id := range placeID(len(n.places)) {
		if place := &n.places[id]; overloaded[place.symbol] {
			_, symbol := p.settle(id)
			p.key = appendKey(p.key[:0], objects[place.origin].number, signatureOf(symbol))
			place.symbol = n.symbols.Number(p.key)
		}
	}
	n.symbols.Close()
	for _, block := range p.origins.Values.Blocks() {
		n.origins = append(n.origins, block...)
	}
	return n
}

// An object is a binary, as all its origins share it.
type object struct {
	number      int32
	isGenerated bool
}

// settle returns a place's origin and demangled symbol. Perf prints an object after all symbols
// or after none, so only the whole file tells what the brackets are in "gate (bpf_prog_gate)".
func (p *places) settle(id placeID) (from int32, symbol string) {
	from, symbol = cutKey(p.printed.At(int32(id)))
	if known := *p.origins.Values.At(int(from)); known.object == "" && !known.inlined && p.hasObjects {
		if before, object, found := cutObject(symbol); found {
			known.object, symbol = objectName(object), before
			from = p.origins.Number(known)
		}
	}
	return from, demangled(symbol)
}
