package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	tea "github.com/charmbracelet/bubbletea"

	"tracetui/internal/memory"
	"tracetui/ui/internal/interrupt"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/terminal"
	"tracetui/ui/internal/view"
)

// ErrTerminal is wrapped by the error for a terminal that cannot be used, or for a crash.
var ErrTerminal = errors.New("the explorer stopped")

// Config says what to explore.
type Config struct {
	Name string
	// Load opens the trace, and says which view to show first.
	Load func(context.Context) (*view.Session, view.View, error)
	// LoadByWindows, if set, is tried when the trace or its overview does not fit in memory. It guards its own work.
	LoadByWindows func(context.Context) (*view.Session, view.View, error)
	// Watch takes the place of Load for the live view. It records until its context ends, and hands over each new trace.
	Watch func(ctx context.Context, show func(*view.Session) error, warn func(string)) error
	// Save, if set, writes the files of exports.
	Save         func(path string, write func(io.Writer) error) error
	ASCII, Mouse bool
	// Warnings are shown on the first screen.
	Warnings []string
}

// Run shows the explorer until the user leaves it.
func Run(ctx context.Context, config Config) (err error) {
	tty, err := terminal.Open(os.Stdout, config.Mouse)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrTerminal, err)
	}
	// Each job is guarded by itself, so that the explorer outlives one that does not fit.
	memory.StopGuard(ctx)
	ctx, cancel := context.WithCancel(ctx)
	a := newApp(ctx, config, canvas.NewTheme(os.Stdout), tty)
	defer interrupt.Defer(tty.Close)()
	defer func() {
		tty.Close()
		// An export that is cut short removes its temporary file.
		cancel()
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "%v\n%s", cause, debug.Stack())
			err = fmt.Errorf("%w: it crashed", ErrTerminal)
		}
		a.exports.Wait()
	}()
	defer memory.Catch(func(shortage error) { err = shortage })
	if err := drive(a, tty); err != nil {
		return fmt.Errorf("%w: %w", ErrTerminal, err)
	}
	return a.failure
}

// drive feeds the app keys and sizes until it quits.
func drive(a *app, tty *terminal.Terminal) error {
	if err := tty.Take(); err != nil {
		return err
	}
	program := tea.NewProgram(onTerminal{app: a, tty: tty}, tea.WithInput(tty.Keys), tea.WithoutRenderer(), tea.WithoutSignalHandler(), tea.WithoutCatchPanics())
	go tty.Watch(func() {
		width, height := tty.Size()
		program.Send(tea.WindowSizeMsg{Width: width, Height: height})
	})
	_, err := program.Run()
	return err
}

// onTerminal is the app, with its frames put on a real terminal.
type onTerminal struct {
	*app
	tty *terminal.Terminal
	// sized is set once the terminal's size is known, before which no frame would fit.
	sized bool
}

func (o onTerminal) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		o.tty.Forget()
		o.sized = true
	case tea.KeyMsg:
		if msg.Type == tea.KeyCtrlZ {
			o.suspend()
			return o, o.flush()
		}
	}
	_, cmd := o.app.Update(msg)
	return o, cmd
}

func (o onTerminal) suspend() {
	stopped, err := o.tty.Suspend()
	if err != nil {
		o.fail(fmt.Errorf("%w: %w", ErrTerminal, err))
	} else if !stopped {
		o.warn("there is no shell to suspend to; q quits")
	}
}

func (o onTerminal) View() string {
	if o.sized {
		o.tty.Show(o.app.View())
	}
	return ""
}
