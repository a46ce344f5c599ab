package parquet

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// SameType reports whether two columns differ at most in their names.
func (c Column) SameType(other Column) bool { return c.Kind == other.Kind && c.List == other.List }

// Fits reports whether another type holds every value of the file's column of that name, exactly. Text holds anything.
func (f *File) Fits(to Column) (fits bool, err error) {
	column := Index(f.Columns, to.Name)
	if column < 0 || to.Kind == String || to.SameType(f.Columns[column]) {
		return true, nil
	}
	fits = true
	err = f.Each([]string{to.Name}, func(row []Value) bool {
		_, fits = row[0].convert(f.Columns[column], to)
		return fits
	})
	return fits, err
}

// Duplicate has the file read as if it had one of its columns twice, the second time under another name.
func (f *File) Duplicate(column int, name string) {
	copied := f.Columns[column]
	copied.Name = name
	f.Columns = append(f.Columns, copied)
	for i := range f.groups {
		f.groups[i].Columns = append(f.groups[i].Columns, f.groups[i].Columns[column])
	}
}

// Rewrite writes the same rows with columns that they fit. One that the file lacks is null.
func (f *File) Rewrite(ctx context.Context, w io.Writer, columns []Column) error {
	out, err := NewWriter(w, columns, f.Note)
	var encoded Group
	for _, group := range f.groups {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		encoded.Encode(columns, int(group.NumRows), func(filled []Values) {
			for i, to := range columns {
				column := Index(f.Columns, to.Name)
				values, unread := f.read(group, column)
				err = cmp.Or(err, unread)
				for _, v := range values {
					converted, fits := v.convert(f.Columns[max(column, 0)], to)
					if !fits {
						err = fmt.Errorf("%s: %s does not fit its new type", f.Path, to.Name)
					}
					filled[i].add(converted, to)
				}
			}
		})
		err = cmp.Or(err, out.Write(&encoded))
	}
	return cmp.Or(err, out.Close())
}

func (v *Values) add(value Value, c Column) {
	switch {
	case !value.Valid:
		v.Null()
	case c.List:
		v.Ints(value.List)
	case c.Kind == String:
		v.String(value.Text)
	default:
		v.Int(value.Number)
	}
}

// convert reports false if the other type cannot hold the value.
func (v Value) convert(from, to Column) (Value, bool) {
	// Up to here a double has every whole number.
	const exact = 1 << 53
	negative := func(n int64) bool { return n < 0 }
	switch {
	case !v.Valid || from.SameType(to):
		return v, true
	case to.Kind == String:
		return Value{Valid: true, Text: v.text(from)}, true
	case from.Kind == String || from.List != to.List:
		return v, false
	case from.Kind == Double:
		f := math.Float64frombits(uint64(v.Number))
		v.Number = int64(f)
		return v, f == math.Trunc(f) && math.Abs(f) <= exact && (f >= 0 || to.Kind == Int64)
	case to.Kind == Double:
		n := v.Number
		v.Number = int64(math.Float64bits(float64(n)))
		return v, -exact <= n && n <= exact && (n >= 0 || from.Kind == Int64)
	}
	// With the top bit clear, a signed and an unsigned number are the same.
	return v, !negative(v.Number) && !slices.ContainsFunc(v.List, negative)
}

func (v Value) text(c Column) string {
	switch {
	case c.List:
		var elements []string
		for _, n := range v.List {
			elements = append(elements, Value{Number: n}.text(Column{Kind: c.Kind}))
		}
		return "{" + strings.Join(elements, ",") + "}"
	case c.Kind == Double:
		return strconv.FormatFloat(math.Float64frombits(uint64(v.Number)), 'g', -1, 64)
	case c.Kind == Uint64:
		return strconv.FormatUint(uint64(v.Number), 10)
	}
	return strconv.FormatInt(v.Number, 10)
}
