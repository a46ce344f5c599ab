package view

import (
	"slices"
	"strings"

	"tracetui/teval/analysis"
)

// sortLevels lets a level name its column by the title that people see, such as self% or p99_change.
func sortLevels(sheet analysis.Sheet, levels []string) (named []string) {
	for _, level := range levels {
		name := strings.TrimLeft(level, "+-")
		titled := slices.IndexFunc(sheet.Columns, func(c analysis.Column) bool { return Title(c) == name })
		if _, err := sheet.Index(name); err != nil && titled >= 0 {
			level = strings.TrimSuffix(level, name) + sheet.Columns[titled].Name
		}
		named = append(named, level)
	}
	return named
}
