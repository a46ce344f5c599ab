package tui

import (
	"context"
	"errors"
	"tracetui/ui/internal/view"
)

var ErrTerminal = errors.New("x")

type Config struct {
	Name         string
	Load         func(context.Context) (*view.Session, view.View, error)
	ASCII, Mouse bool
}

func Run(context.Context, Config) error { return nil }

type G struct {
	Title string
	Keys  []struct{ Name, Does string }
}

func Keys() []G { return nil }
