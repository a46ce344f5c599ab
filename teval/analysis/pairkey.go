package analysis

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"tracetui/internal/expr"
	"tracetui/model"
)

// keySyntax is FIELD or FIELD/REGEXP/, and then the same for the stop event after an equals sign.
var keySyntax = regexp.MustCompile(`(?s)^([^=/]+)(?:/((?:[^/\\]|\\.)*)/)?(?:=([^=/]+)(?:/((?:[^/\\]|\\.)*)/)?)?$`)

// A pairKey is something that a start and its stop must agree in.
type pairKey struct {
	name string
	ends [2]keyEnd
	// numeric is set when both ends are plain numbers. Otherwise their texts are compared.
	numeric bool
}

// A keyEnd reads a key from the events at one end.
type keyEnd struct {
	field     string
	attribute *model.Attribute
	capture   *regexp.Regexp
}

func (a *Analyzer) parsePairKey(spec string, starts, stops []*model.Type) (pairKey, error) {
	parts := keySyntax.FindStringSubmatch(spec)
	if parts == nil {
		return pairKey{}, fmt.Errorf("key %q is not FIELD, FIELD=STOPFIELD or FIELD/REGEXP/", spec)
	}
	if parts[3] == "" {
		parts[3], parts[4] = parts[1], parts[2]
	}
	k := pairKey{name: strings.TrimSpace(parts[1]), numeric: true}
	for i, types := range [][]*model.Type{starts, stops} {
		end, pattern := &k.ends[i], parts[2+2*i]
		var err error
		end.field = strings.TrimSpace(parts[1+2*i])
		if end.attribute, err = a.trace.Attribute(end.field, types...); err != nil {
			return k, fmt.Errorf("%s: %w", types[0].Name(), err)
		}
		if pattern != "" {
			if end.capture, err = regexp.Compile(pattern); err != nil {
				return k, err
			}
		}
		k.numeric = k.numeric && pattern == "" && end.attribute.Kind() < model.Float
	}
	// The column of a capture must not hide the field that it is cut from.
	if capture := k.ends[0].capture; capture != nil {
		k.name = cmp.Or(capture.SubexpNames()[min(1, capture.NumSubexp())], k.name+"_key")
	}
	return k, nil
}

// text returns the value, or the regexp's first group, or else its whole match.
func (end keyEnd) text(e model.Event) (string, bool) {
	text, ok := end.attribute.Text(e)
	if !ok || end.capture == nil {
		return text, ok
	}
	match := end.capture.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	return match[min(1, len(match)-1)], true
}

// namesThread reports whether the key's value is the id of a thread.
func (k pairKey) namesThread() bool {
	isPID := func(end keyEnd) bool {
		return end.field == "pid" || end.field == "tid" || strings.HasSuffix(end.field, "_pid")
	}
	return k.numeric && (isPID(k.ends[0]) || isPID(k.ends[1]))
}

// key makes the pairing key a key of the table.
func (k pairKey) key(a *Analyzer) key {
	var ends [2]key
	for i, row := range []func(*instance) int32{func(in *instance) int32 { return in.startRow }, func(in *instance) int32 { return in.stopRow }} {
		if ends[i] = a.attributeKey(k.name, k.ends[i].attribute, row); !k.numeric {
			ends[i] = textKey(k.name, func(in *instance) string {
				text, _ := k.ends[i].text(a.trace.Event(int(row(in))))
				return text
			})
		}
	}
	either := ends[0]
	either.cell = func(in *instance) Cell {
		if in.startRow == noRow {
			return ends[1].cell(in)
		}
		return ends[0].cell(in)
	}
	if either.operand != nil {
		// The start's operand knows nothing of an instance that has only a stop.
		operand := key{unit: Text, cell: either.cell}.filterOperand()
		numbers := [2]func(*instance) (expr.Number, bool){ends[0].filterOperand().Number, ends[1].filterOperand().Number}
		operand.Number = func(in *instance) (expr.Number, bool) { return numbers[countIf(in.startRow == noRow).Number](in) }
		either.operand = &operand
	}
	return either
}
