package tui

import (
	"cmp"
	"strconv"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval/kernel"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/tui/widget"
)

// labelWidth is the room for a lane's name.
func labelWidth(terminal int) int { return min(max(terminal/5, 22), 32) }

func (s *timelineScreen) drawLabel(r canvas.Region, row int) {
	l, look := s.rows[row], canvas.Plain
	if row < s.fixed {
		look = canvas.Bold
	}
	t, name := l.Track, r.Columns(widget.Margin, r.W)
	if t.Process != nil && row >= s.fixed && !s.choice.ungrouped {
		r.Set(widget.Margin-1, 0, "│", canvas.Dim)
	}
	switch {
	case l.Kind == lanes.OfValues:
		s.drawValueLabel(name, l)
	case l.Kind == lanes.OfBoosts:
		name.Put(0, 0, "└ boosted", canvas.Dim)
	case l != t.Lanes[0]:
		stretch, _ := l.At(s.cursor)
		name.Put(0, 0, "└ "+cmp.Or(stretch.Name, "calls"), canvas.Dim)
	case t.PID >= 0:
		s.drawThreadLabel(name, t, look)
	default:
		name.Put(0, 0, t.Name, look)
	}
}

// drawThreadLabel cuts the name short for a pid that tells it from another's, and a little for the policy.
func (s *timelineScreen) drawThreadLabel(r canvas.Region, t *lanes.Track, look canvas.Style) {
	const shortestName = 9
	pid, width := strconv.Itoa(t.PID), text.Width(text.Safe(t.Name))
	policy := s.app.session.Schedule.EffectivePolicy(t.Thread, s.cursor)
	policyWidth := len(policy) + 1
	if policy == "" || policy == kernel.UsualPolicy {
		policy, policyWidth = "", 0
	}
	if t.Shared || width+policyWidth+len(pid) < r.W {
		r.PutRight(0, pid, canvas.Dim)
		r = r.Columns(0, r.W-len(pid)-1)
	}
	if policy != "" && min(width, shortestName)+policyWidth <= r.W && (width+policyWidth <= r.W || kernel.IsRealTimePolicy(policy)) {
		r.PutRight(0, policy, canvas.Accent)
		r = r.Columns(0, r.W-policyWidth)
	}
	r.Put(0, 0, t.Name, look)
}

// drawValueLabel gives a series' name and its value at the cursor. Of several bands, the outer ones give the scale.
func (s *timelineScreen) drawValueLabel(r canvas.Region, l *lanes.Lane) {
	plot := l.Track.Plot
	name, figure, look := seriesName(plot, l.Series), "", canvas.Dim
	least, greatest, _ := plot.Range(s.scale)
	switch {
	case l.Bands == 1:
		figure, _ = plot.ValueAt(l.Series, s.cursor)
		name, look = cmp.Or(name, plot.Name), canvas.Accent
	case l.Band == l.Bands-1:
		figure = greatest
	case l.Band == 0:
		name, figure = "", least
	default:
		return
	}
	const shortestName = 5
	if room := r.W - text.Width(figure) - 1; room >= min(text.Width(name), shortestName) {
		r.PutRight(0, figure, look)
		r = r.Columns(0, room)
	}
	r.Put(0, 0, name, canvas.Plain)
}

// seriesName says which value of its key a series is for. A bare number needs the key's name.
func seriesName(plot *lanes.Plot, series int) string {
	label := plot.Series[series].Label
	if _, err := strconv.Atoi(label); err != nil {
		return label
	}
	return strings.TrimSuffix(strings.TrimPrefix(plot.Key, "common_"), "_id") + " " + label
}

// drawHeading fills a row with the name of a graph or of a process.
func (s *timelineScreen) drawHeading(r canvas.Region, t *lanes.Track) {
	head, rest := s.headingText(t)
	x := r.Put(widget.Margin-1, 0, "▾", canvas.Dim)
	r.Put(r.Put(x, 0, head, canvas.Bold)+2, 0, strings.Join(rest, " · "), canvas.Dim)
}

func (s *timelineScreen) headingText(t *lanes.Track) (head string, rest []string) {
	if t.Plot == nil {
		return t.Name, []string{"process " + strconv.Itoa(t.PID), units.Plural(len(t.Threads), "thread")}
	}
	if t.Plot.Key != "" {
		rest = append(rest, "by "+t.Plot.Key)
	}
	return t.Name, append(rest, s.rangeText(t.Plot))
}

func (s *timelineScreen) rangeText(plot *lanes.Plot) string {
	switch least, greatest, found := plot.Range(s.scale); {
	case !found:
		return "no value in view"
	case least == greatest:
		return "only " + least + " in view"
	default:
		return "scale " + least + " to " + greatest
	}
}
