package tui

import "github.com/charmbracelet/bubbles/key"

// An action is something that a key asks for. One key may mean different ones on different screens.
type action int

const (
	moveUp action = iota
	moveDown
	moveLeft
	moveRight
	pageUp
	pageDown
	moveFirst
	moveLast
	drill
	goBack
	find
	findNext
	findPrevious
	goTo

	sortLeft
	sortRight
	reverse
	pickKeys
	setFilter
	keepAlike
	pickColumns
	showUnpaired
	pickValue

	showTimeline
	showWorst
	showHistogram
	showFlame
	showEvents
	explain
	showPath
	buildDelta
	showHealth

	zoomIn
	zoomOut
	zoomFit
	panLeft
	panRight
	previousChange
	nextChange
	setMark
	pin
	goToWaker

	switchScale
	switchPane
	focusFrame
	invertStacks
	showFrequency
	toggle
	nextInstance
	previousInstance

	windowFrom
	windowTo
	windowClear
	exportView
	copyCommand
	showHelp
	quit
)

type binding struct {
	key.Binding
	// group, if set, starts a section of the help.
	group string
}

func bind(name, does string, keys ...string) binding {
	if keys == nil {
		keys = []string{name}
	}
	return binding{Binding: key.NewBinding(key.WithKeys(keys...), key.WithHelp(name, does))}
}

func (b binding) starts(group string) binding {
	b.group = group
	return b
}

// bindings is the one table of keys. The footer, the help, the man page and docs/keys.md come from it.
var bindings = [...]binding{
	moveUp:       bind("↑ k", "up", "up", "k").starts("Moving"),
	moveDown:     bind("↓ j", "down", "down", "j"),
	moveLeft:     bind("← h", "left; in a table, scroll the columns", "left", "h"),
	moveRight:    bind("→ l", "right", "right", "l"),
	pageUp:       bind("PgUp", "a page up", "pgup", "ctrl+b"),
	pageDown:     bind("PgDn", "a page down", "pgdown", "ctrl+f"),
	moveFirst:    bind("g", "the first row; on a timeline, the start", "g", "home"),
	moveLast:     bind("G", "the last row; on a timeline, the end", "G", "end"),
	drill:        bind("enter", "drill in: a table, its instances, that moment, its events"),
	goBack:       bind("esc", "go back, or cancel slow work", "esc", "backspace"),
	find:         bind("/", "find text; a capital letter makes case matter"),
	findNext:     bind("n", "find the next"),
	findPrevious: bind("N", "find the previous"),
	goTo:         bind(":", "go to a time or a table"),

	sortLeft:     bind("<", "sort by the column to the left; earlier sorts break ties").starts("Tables"),
	sortRight:    bind(">", "sort by the column to the right"),
	reverse:      bind("r", "reverse the sort"),
	pickKeys:     bind("b", "pick the keys to group by: Space ticks, Enter applies"),
	setFilter:    bind("f", "filter; Tab completes names"),
	keepAlike:    bind(",", "only the rows that share this one's first key, such as its CPU"),
	pickColumns:  bind("c", "choose the columns"),
	showUnpaired: bind("u", "the instances that never stopped, or never started"),
	pickValue:    bind("v", "in counts, a field to take statistics of; in profile, the event"),

	showTimeline:  bind("t", "the timeline of this row").starts("Views"),
	showWorst:     bind("m", "the row's worst instance, on a timeline"),
	showHistogram: bind("H", "the histogram; again for the heat map over time"),
	showFlame:     bind("F", "the flame graph"),
	showEvents:    bind("e", "the raw events here"),
	explain:       bind("x", "explain an instance or a marked stretch; on a row, its slow tail"),
	showPath:      bind("p", "follow the wait through its wakers"),
	buildDelta:    bind("d", "build a table from two events of your choice"),
	showHealth:    bind("!", "the trace's health: losses, clocks, warnings"),

	zoomIn:         bind("+", "zoom in around the cursor; in a histogram, more buckets", "+", "=").starts("Timeline"),
	zoomOut:        bind("-", "zoom out", "-", "_"),
	zoomFit:        bind("0", "fit the whole trace"),
	panLeft:        bind("<", "pan left by half a screen", "<", "shift+left"),
	panRight:       bind(">", "pan right", ">", "shift+right"),
	previousChange: bind(",", "step to the lane's previous change of state"),
	nextChange:     bind(".", "step to its next change"),
	setMark:        bind("m", "set or clear a mark, to measure from"),
	pin:            bind("space", "pin or unpin the lane", " "),
	goToWaker:      bind("w", "go to the waker"),

	switchScale:      bind("s", "histogram: log or linear buckets").starts("Other screens"),
	switchPane:       bind("tab", "overview: tables or findings; flame graph: the call tree"),
	focusFrame:       bind("o", "flame graph: only this function, from wherever it is called"),
	invertStacks:     bind("r", "flame graph: callees or callers"),
	showFrequency:    bind("F", "events: how often each value of a field occurs"),
	toggle:           bind("space", "delta builder: tick a key, or change a setting", " "),
	nextInstance:     bind("n", "explain: the next longest instance"),
	previousInstance: bind("N", "explain: the one before"),

	windowFrom:  bind("[", "start the time window here; every table obeys it").starts("Everywhere"),
	windowTo:    bind("]", "end the time window here"),
	windowClear: bind(`\`, "clear the time window"),
	exportView:  bind("E", "export this view; the name's ending picks .csv, .json, .txt, .folded or .pprof"),
	copyCommand: bind("y", "copy the command line that reopens this view"),
	showHelp:    bind("?", "help", "?", "f1"),
	quit:        bind("q", "quit; so does Ctrl-C, and Ctrl-Z suspends"),
}

// A command is an action that a screen accepts now. If it has a label it is offered in the footer.
type command struct {
	action action
	label  string
	run    func()
}

// when gives commands only if a condition holds.
func when(condition bool, commands ...command) []command {
	if condition {
		return commands
	}
	return nil
}

// A KeyGroup is a section of the list of keys.
type KeyGroup struct {
	Title string
	Keys  []Key
}

// A Key is a key's name and what it does.
type Key struct {
	Name, Does string
	action     action
}

// Keys lists every key of the explorer.
func Keys() (groups []KeyGroup) {
	for act, b := range bindings {
		if b.group != "" {
			groups = append(groups, KeyGroup{Title: b.group})
		}
		last := &groups[len(groups)-1]
		last.Keys = append(last.Keys, Key{b.Help().Key, b.Help().Desc, action(act)})
	}
	return groups
}
