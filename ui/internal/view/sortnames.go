package view

import (
	"slices"
	"strings"

	"tracetui/teval/sheet"
)

// sortLevels lets a level name its column by the title that people see, such as self% or p99_change.
func sortLevels(rows sheet.Sheet, levels []string) (named []string) {
	for _, level := range levels {
		name := strings.TrimLeft(level, "+-")
		titled := slices.IndexFunc(rows.Columns, func(c sheet.Column) bool { return Title(c) == name })
		if _, err := rows.Index(name); err != nil && titled >= 0 {
			level = strings.TrimSuffix(level, name) + rows.Columns[titled].Name
		}
		named = append(named, level)
	}
	return named
}
