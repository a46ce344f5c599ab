package query

import (
	"errors"
	"strings"

	"tracetui/internal/expr"
)

// CheckFilter reports what is wrong with a filter on these instances, if anything.
func (s Scope) CheckFilter(expression string) error {
	_, _, err := s.Compile(expression)
	return err
}

// CheckKeys reports what is wrong with a list of keys that has commas between them, if anything.
func (s Scope) CheckKeys(list string) error {
	keys := expr.Split(list)
	if len(keys) > MostKeys {
		return errTooManyKeys
	}
	at := 0
	for _, key := range keys {
		at += strings.Index(list[at:], key)
		_, err := s.Keys([]string{key})
		if fault, located := errors.AsType[*expr.Error](err); located {
			return &expr.Error{Offset: at + fault.Offset, Message: fault.Message}
		}
		if err != nil {
			return &expr.Error{Offset: at, Message: err.Error()}
		}
		at += len(key)
	}
	return nil
}

// CheckValue reports what is wrong with an expression for Query.Value, if anything.
func (s Scope) CheckValue(expression string) error {
	if strings.TrimSpace(expression) == "" {
		return nil
	}
	_, err := s.ValueKey(expression)
	return err
}
