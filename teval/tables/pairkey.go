package tables

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"tracetui/internal/expr"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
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

func (s *Source) parsePairKey(spec string, starts, stops []*model.Type) (pairKey, error) {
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
		if end.attribute, err = s.Trace.Attribute(end.field, types...); err != nil {
			return k, fmt.Errorf("%s: %w", types[0].Name(), err)
		}
		if err := expr.CheckRegexp(pattern); err != nil {
			return k, err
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

func (k pairKey) isCPU() bool { return k.ends[0].field == "cpu" && k.ends[1].field == "cpu" }

// keyAt reads the pairing key from the event at one end.
func (k pairKey) keyAt(trace *model.Trace, end query.End) query.Key {
	if k.numeric {
		return query.AttributeKey(trace, k.name, k.ends[end].attribute, end)
	}
	return query.TextKey(k.name, func(in *query.Instance) string {
		text, _ := k.ends[end].text(trace.Event(end.Row(in)))
		return text
	})
}

// key makes the pairing key a key of the table. It is the start's, unless an instance has only a stop.
func (k pairKey) key(trace *model.Trace) query.Key {
	start, stop := k.keyAt(trace, query.AtStart), k.keyAt(trace, query.AtStop)
	either := query.Key{Name: k.name, Unit: start.Unit, Cell: func(in *query.Instance) sheet.Cell {
		if in.StartRow == query.NoRow {
			return stop.Cell(in)
		}
		return start.Cell(in)
	}}
	if start.Operand == nil {
		return either
	}
	// A decoded field is compared with numbers too.
	operand := either.FilterOperand()
	startNumber, stopNumber := start.FilterOperand().Number, stop.FilterOperand().Number
	operand.Number = func(in *query.Instance) (expr.Number, bool) {
		if in.StartRow == query.NoRow {
			return stopNumber(in)
		}
		return startNumber(in)
	}
	either.Operand = &operand
	return either
}
