// Package keys is the one table of the explorer's keys, and the commands that screens tie to them.
package keys

import (
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// An Action is something that a key asks for. One key may mean different ones on different screens.
type Action int

type binding struct {
	key.Binding
	// group, if set, starts a section of the help.
	group string
}

// bindings holds those of all actions, in the order of the table below.
var bindings []binding

func bind(name, does string, keys ...string) Action {
	if keys == nil {
		keys = []string{name}
	}
	bindings = append(bindings, binding{Binding: key.NewBinding(key.WithKeys(keys...), key.WithHelp(name, does))})
	return Action(len(bindings) - 1)
}

func (a Action) starts(group string) Action {
	bindings[a].group = group
	return a
}

// This is the one table of keys. The footer, the help, the man page and docs/keys.md come from it.
var (
	MoveUp       = bind("↑ k", "up", "up", "k").starts("Moving")
	MoveDown     = bind("↓ j", "down", "down", "j")
	MoveLeft     = bind("← h", "left; in a table, scroll the columns", "left", "h")
	MoveRight    = bind("→ l", "right", "right", "l")
	PageUp       = bind("PgUp", "a page up", "pgup", "ctrl+b")
	PageDown     = bind("PgDn", "a page down", "pgdown", "ctrl+f")
	MoveFirst    = bind("g", "the first row; on a timeline, the start", "g", "home")
	MoveLast     = bind("G", "the last row; on a timeline, the end", "G", "end")
	Drill        = bind("enter", "drill in: a table, its instances, that moment, its events")
	GoBack       = bind("esc", "go back, or cancel slow work", "esc", "backspace")
	Find         = bind("/", "find text; a capital letter makes case matter")
	FindNext     = bind("n", "find the next")
	FindPrevious = bind("N", "find the previous")
	GoTo         = bind(":", "go to a time or a table")

	SortLeft     = bind("<", "sort by the column to the left; earlier sorts break ties").starts("Tables")
	SortRight    = bind(">", "sort by the column to the right")
	Reverse      = bind("r", "reverse the sort")
	PickKeys     = bind("b", "pick the keys to group by: Space ticks, Enter applies")
	SetFilter    = bind("f", "filter; Tab completes names")
	KeepAlike    = bind(",", "only the rows that share this one's first key, such as its CPU")
	PickColumns  = bind("c", "choose the columns")
	ShowUnpaired = bind("u", "the instances that never stopped, or never started")
	PickValue    = bind("v", "in counts, a field to take statistics of; in profile, the event")
	AskKeys      = bind("B", "type the keys to group by, which may be expressions")
	AskValue     = bind("V", "type an expression to take statistics of")
	AskHaving    = bind("R", "only the rows whose columns pass a test, such as count > 100")
	AskWithin    = bind("W", "only the instances that start inside those of another table")
	OverTime     = bind("T", "chart the table over time; again to go back")

	ShowTimeline  = bind("t", "the timeline of this row").starts("Views")
	ShowWorst     = bind("m", "the row's worst instance, on a timeline")
	ShowHistogram = bind("H", "the histogram; again for the heat map over time")
	ShowFlame     = bind("F", "the flame graph")
	ShowEvents    = bind("e", "the raw events here")
	Explain       = bind("x", "explain an instance or a marked stretch; on a row, its slow tail")
	ExplainCPU    = bind("X", "explain a CPU: what had it, and who was behind that")
	ShowPath      = bind("p", "follow the wait through its wakers")
	ShowCalls     = bind("C", "the calls or spans inside an instance")
	ShowProfile   = bind("P", "the profile of the samples inside these instances; again for the slow ones beside the typical")
	BuildDelta    = bind("d", "build a table from two events of your choice")
	ShowHealth    = bind("!", "the trace's health: losses, clocks, warnings")

	ZoomIn         = bind("+", "zoom in around the cursor; in a histogram, more buckets", "+", "=").starts("Timeline")
	ZoomOut        = bind("-", "zoom out", "-", "_")
	ZoomFit        = bind("0", "fit the whole trace")
	PanLeft        = bind("<", "pan left by half a screen", "<", "shift+left")
	PanRight       = bind(">", "pan right", ">", "shift+right")
	PreviousChange = bind(",", "step to the lane's previous change of state")
	NextChange     = bind(".", "step to its next change")
	SetMark        = bind("m", "set or clear a mark, to measure from")
	Pin            = bind("space", "pin or unpin the lane", " ")
	AllLanes       = bind("a", "show or hide the lanes that have nothing in view")
	GroupLanes     = bind("b", "group threads by process, or not; on a number's lane, split it by a key")
	DrawField      = bind("v", "draw a numeric field as a lane; also from the events")
	GoToWaker      = bind("w", "go to who caused this: the waker, or who sent, queued, armed or raised it")

	SwitchScale      = bind("s", "histogram, heat map: log or linear buckets").starts("Other screens")
	SwitchPane       = bind("tab", "overview: tables or findings; flame graph: the call tree")
	Resume           = bind("r", "overview: go on with the work that Esc stopped")
	Freeze           = bind("space", "live: freeze it into an ordinary trace; again to go live", " ")
	FocusFrame       = bind("o", "flame graph: only this function, from wherever it is called")
	InvertStacks     = bind("r", "flame graph: callees or callers")
	Inline           = bind("i", "profile: with inlined functions, or without")
	ShowSource       = bind("s", "profile: the function's source, with each line's share")
	ShowFrequency    = bind("F", "events: how often each value of a field occurs")
	Toggle           = bind("space", "delta builder: tick a key, or change a setting", " ")
	NextInstance     = bind("n", "explain: the next longest instance")
	PreviousInstance = bind("N", "explain: the one before")
	ShowSlowest      = bind("m", "calls: follow the slowest path")
	UnfoldAll        = bind("+", "calls: unfold all inside this call", "+", "=")
	FoldAll          = bind("-", "calls: fold all inside it", "-", "_")
	ShowInside       = bind("a", "calls: hide or show the events and switches")

	WindowFrom  = bind("[", "start the time window here; every table obeys it").starts("Everywhere")
	WindowTo    = bind("]", "end the time window here")
	WindowClear = bind(`\`, "clear the time window")
	ExportView  = bind("E", "export this view; the name's ending picks the format")
	CopyCommand = bind("y", "copy the command line that reopens this view")
	ShowHelp    = bind("?", "help", "?", "f1")
	Quit        = bind("q", "quit; so does Ctrl-C, and Ctrl-Z suspends")
)

// A Command is an action that a screen accepts now. If it has a label it is offered in the footer.
type Command struct {
	Action Action
	Label  string
	Run    func()
}

// When gives commands only if a condition holds.
func When(condition bool, commands ...Command) []Command {
	if condition {
		return commands
	}
	return nil
}

// A KeyGroup is a section of the list of keys.
type KeyGroup struct {
	Title   string
	Actions []Action
}

// Groups lists every key of the explorer.
func Groups() (groups []KeyGroup) {
	for act, b := range bindings {
		if b.group != "" {
			groups = append(groups, KeyGroup{Title: b.group})
		}
		last := &groups[len(groups)-1]
		last.Actions = append(last.Actions, Action(act))
	}
	return groups
}

// Is reports whether a key asks for the action.
func (a Action) Is(msg tea.KeyMsg) bool { return key.Matches(msg, bindings[a].Binding) }

// Help gives the names of its keys, and what they do.
func (a Action) Help() key.Help { return bindings[a].Help() }

// Key is the first key that asks for the action, as Bubble Tea spells it.
func (a Action) Key() string { return bindings[a].Keys()[0] }

// Name is that key as a footer shows it.
func (a Action) Name() string { return strings.Fields(a.Help().Key)[0] }

// Do makes the command that runs a function for the action. The label may be empty.
func (a Action) Do(label string, run func()) Command {
	return Command{Action: a, Label: label, Run: run}
}
