// Package widget holds the parts that screens are made of: lists, grids, prompts, pickers and bars. None knows a screen.
package widget

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"tracetui/internal/units"
	"tracetui/ui/internal/tui/canvas"
)

// An Overlay takes the keys while it is open: a prompt, a picker or a notice.
type Overlay interface {
	// Press takes a key, and reports whether the overlay stays open.
	Press(tea.KeyMsg) (open bool)
	Draw(canvas.Region)
}

// A Host is the screen that a widget is on.
type Host interface {
	Open(Overlay)
	// Work runs slow work aside. What it returns is then run between two keys, unless the work was cancelled.
	Work(func(context.Context) func())
	Warn(message string)
	Clock() units.Clock
}
