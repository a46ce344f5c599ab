package teval

import (
	"errors"
	"fmt"
	"slices"
)

// ErrSchema is wrapped by every error that a [Schema] or a [DynamicTable]
// returns: the schema is unusable, or cells or a column name do not fit it.
var ErrSchema = errors.New("schema violation")

// A Column is a named, typed key or value.
type Column struct {
	Name string
	Kind Kind
}

// A Schema lists the columns of a [DynamicTable]: at least one key, and any number
// of values. No two columns may share a name.
type Schema struct {
	Keys, Values []Column
}

// KeyIndex returns the position of a column in s.Keys, or -1.
func (s Schema) KeyIndex(name string) int { return columnIndex(s.Keys, name) }

// ValueIndex returns the position of a column in s.Values, or -1.
func (s Schema) ValueIndex(name string) int { return columnIndex(s.Values, name) }

func columnIndex(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name })
}

// Key checks cells against s.Keys and packs them into a comparable value.
func (s Schema) Key(cells ...Cell) (Key, error) {
	if err := s.checkKeyColumns(); err != nil {
		return Key{}, err
	}
	if err := checkCells("key", s.Keys, cells); err != nil {
		return Key{}, err
	}
	return Key{string(appendKey(make([]byte, 0, stackKeySize), cells))}, nil
}

// stackKeySize is the longest encoded key that is built without allocating.
const stackKeySize = 128

func (s Schema) check() error {
	columns := slices.Concat(s.Keys, s.Values)
	for i, column := range columns {
		switch {
		case column.Name == "":
			return fmt.Errorf("%w: a column has no name", ErrSchema)
		case column.Kind > KindSample:
			return fmt.Errorf("%w: column %q has unknown %v", ErrSchema, column.Name, column.Kind)
		case columnIndex(columns, column.Name) != i:
			return fmt.Errorf("%w: two columns are named %q", ErrSchema, column.Name)
		}
	}
	return s.checkKeyColumns()
}

func (s Schema) checkKeyColumns() error {
	if len(s.Keys) == 0 {
		return fmt.Errorf("%w: no key columns", ErrSchema)
	}
	for _, column := range s.Keys {
		if column.Kind == KindSample {
			return fmt.Errorf("%w: key %q cannot be a sample", ErrSchema, column.Name)
		}
	}
	return nil
}

func checkCells(role string, columns []Column, cells []Cell) error {
	if len(cells) != len(columns) {
		return fmt.Errorf("%w: got %d %ss, want %d", ErrSchema, len(cells), role, len(columns))
	}
	for i, column := range columns {
		if kind := cells[i].kind; kind != column.Kind {
			return fmt.Errorf("%w: %s %q: got %v, want %v", ErrSchema, role, column.Name, kind, column.Kind)
		}
	}
	return nil
}
