package query

import (
	"cmp"

	"slices"
	"strconv"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/store"
	"tracetui/teval/sheet"
)

// names gives an expression the scope's keys, and adds those that it reads to used.
func (s Scope) names(used *[]Key) expr.Scope[*Instance] {
	return expr.Scope[*Instance]{
		Resolve: func(name string) (expr.Operand[*Instance], error) {
			k, err := s.Key(name)
			if err != nil {
				return expr.Operand[*Instance]{}, err
			}
			*used = append(*used, k)
			return k.FilterOperand(), nil
		},
		Clock: s.Clock(), Start: s.Trace.Info().Start + s.shift, KeepFractions: s.keepFractions,
	}
}

// IsWord reports whether an expression can only be a name, so that an error need not say where in it the fault is.
func IsWord(source string) bool {
	return !strings.ContainsFunc(source, func(r rune) bool { return !expr.IsNameRune(r) || strings.ContainsRune("+-/", r) })
}

// Expression returns the key of a name, or one that is computed from others.
func (s Scope) Expression(source string) (Key, error) {
	k, unknown := s.Key(source)
	if unknown == nil || IsWord(source) {
		return k, unknown
	}
	var used []Key
	operand, err := expr.CompileValue(source, s.names(&used))
	if err != nil {
		return Key{}, err
	}
	k = Key{Name: source, Operand: &operand, Step: operand.Step, Computed: true}
	k.Unit, k.Cell = cellsOfOperand(operand)
	if k.Unit == sheet.Timestamp {
		k.Label = s.Clock().Time
	}
	for _, read := range used {
		k.Needs = append(k.Needs, read.Needs...)
	}
	k.Notes = func() (notes []string) {
		for _, read := range used {
			if read.Notes != nil {
				notes = append(notes, read.Notes()...)
			}
		}
		return notes
	}
	return k, nil
}

func cellsOfOperand(operand expr.Operand[*Instance]) (sheet.Unit, func(*Instance) sheet.Cell) {
	switch {
	case operand.Number == nil:
		return sheet.Text, func(in *Instance) sheet.Cell {
			text, _ := operand.Text(in)
			return sheet.TextCell(text)
		}
	case operand.Kind == store.Uint, operand.Kind == store.Pointer:
		unit := sheet.Unsigned
		if operand.Kind == store.Pointer {
			unit = sheet.Address
		}
		return unit, func(in *Instance) sheet.Cell {
			n, ok := operand.Number(in)
			return sheet.Maybe(n.Bits, ok)
		}
	}
	unit, cell := quantities(operand)
	if unit == sheet.Count {
		unit = sheet.ID
	}
	return unit, cell
}

// quantities gives an operand's numbers as cells that can be added up. One that is too large for that is empty.
func quantities(operand expr.Operand[*Instance]) (sheet.Unit, func(*Instance) sheet.Cell) {
	if operand.Kind == store.Float {
		exact := floatOf(operand)
		return sheet.Decimal, func(in *Instance) sheet.Cell { return sheet.Decimal.Cell(exact(in)) }
	}
	return cmp.Or(sheetUnits[operand.Unit], sheet.Count), func(in *Instance) sheet.Cell {
		n, ok := operand.Number(in)
		whole, fits := n.Int()
		return sheet.Maybe(whole, ok && fits)
	}
}

func floatOf(operand expr.Operand[*Instance]) func(*Instance) (float64, bool) {
	return func(in *Instance) (float64, bool) {
		n, ok := operand.Number(in)
		return n.Float(), ok
	}
}

var sheetUnits = map[expr.Unit]sheet.Unit{expr.Duration: sheet.Duration, expr.Timestamp: sheet.Timestamp}

// neverTimes are the numbers whose sheet.Unit does not rule out nanoseconds, as a field's cannot, although their meaning does.
var neverTimes = []string{
	"pid", "tgid", "cpu", "prio", "errno", "count", "base_count", "errors", "samples", "rank", "times",
	"culprit_pid", "sender_pid", "raiser_pid", "queuer_pid", "armer_pid",
}

// operandOf reads the cells of a column for an expression. A missing text is "", so that the row without one can be selected.
func operandOf[S any](name string, unit sheet.Unit, cell func(S) sheet.Cell) (operand expr.Operand[S]) {
	switch unit.Kind() {
	case sheet.Text:
		operand.Text = func(s S) (string, bool) { return cell(s).Text, true }
		return operand
	case sheet.Unsigned:
		operand.Kind = store.Uint
	case sheet.Address:
		operand.Kind = store.Pointer
	case sheet.Duration:
		operand.Unit = expr.Duration
	case sheet.Timestamp:
		operand.Unit = expr.Timestamp
	}
	if unit.HasFraction() {
		operand.Kind = store.Float
		operand.Number = func(s S) (expr.Number, bool) {
			c := cell(s)
			return expr.FloatNumber(unit.Float(c.Number)), c.Valid
		}
		return operand
	}
	if unit == sheet.Bytes || slices.Contains(neverTimes, name) {
		operand.Unit = expr.Count
	}
	kind := operand.Kind
	operand.Number = func(s S) (expr.Number, bool) {
		c := cell(s)
		return expr.Number{Bits: c.Number, Kind: kind}, c.Valid
	}
	return operand
}

// roundsTo returns the test for the values of a computed key that are shown as one decimal.
func roundsTo(side string, millionths int64) string {
	bound := func(half float64) string {
		return strconv.FormatFloat((float64(millionths)+half)/sheet.Million, 'f', -1, 64)
	}
	return side + " >= " + bound(-0.5) + " && " + side + " < " + bound(0.5)
}
