package view

import (
	"cmp"
	"fmt"
	"slices"

	"tracetui/internal/expr"
	"tracetui/internal/units"
)

// mostInList bounds the elements of an option that is a list, or that repeats.
const mostInList = 4096

// CheckSizes refuses what is past a limit, before any time goes to loading a trace.
func (c *CommandLine) CheckSizes() error {
	for _, o := range c.Options() {
		if err := o.checkSize(); err != nil {
			return fmt.Errorf("--%s: %w", o.Name, err)
		}
	}
	return nil
}

func (o Option) checkSize() error {
	items, length := o.Value.items, 0
	if items == nil {
		items = o.Value.given
	}
	for _, item := range items {
		length += len(item)
	}
	if most := cmp.Or(o.Most, mostInList); len(items) > most {
		return fmt.Errorf("more than %s are given", units.Count(most))
	}
	if length > expr.MaxLength {
		return fmt.Errorf("longer than %s bytes", units.Count(expr.MaxLength))
	}
	check := func(string) error { return nil }
	if o.Name == "key" {
		check = expr.CheckRegexp
	} else if slices.Contains([]string{"start-if", "stop-if", "if", "value", "by", "filter", "having", "within-if"}, o.Name) {
		check = expr.CheckSize
	}
	for _, item := range items {
		if err := check(item); err != nil {
			return err
		}
	}
	return nil
}
