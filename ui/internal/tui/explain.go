package tui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// explainScreen shows where an instance's time went: a sentence, a bar, and the parts.
type explainScreen struct {
	viewer
	grid widget.Grid
	// strip is the timeline of the instance, drawn where there is room.
	strip *timelineScreen
}

func (s *explainScreen) title() string {
	if s.current.Tail {
		return s.named("tail")
	}
	return "explain"
}

func (s *explainScreen) click(_, y int) { s.grid.ClickAt(y) }
func (s *explainScreen) isStale() bool  { return s.report == nil }

func (s *explainScreen) load() {
	if s.report == nil {
		s.show(s.current, s.subject)
	}
}

// investigate computes a view of one instance: the given one, or else the one that the view picks.
func investigate(session *view.Session, v view.View, subject *query.Subject) func(context.Context) (*view.Report, error) {
	return func(ctx context.Context) (*view.Report, error) {
		if subject == nil {
			return session.Render(ctx, v)
		}
		r := &view.Report{Session: session, View: v, Clock: session.Clock}
		return r, session.Investigate(ctx, r, *subject)
	}
}

func (s *explainScreen) show(next view.View, subject *query.Subject) {
	s.compute(investigate(s.app.session, next, subject), func(_ context.Context, r *view.Report) func() {
		return func() {
			s.subject = subject
			x := r.Explanation
			s.grid.Picture = &widget.Picture{Least: 10, Most: 50, Importance: 60, Draw: func(area canvas.Region, id int) {
				widget.DrawBar(area, 0, r.Bar(id), lanes.Looks[x.Parts[id].Longest.State].Style)
			}}
			s.loadStrip(x)
			s.grid.MoveTo(0)
			s.grid.Show(&s.viewer, r.Sheet)
			s.status = ""
			if subject == nil && r.Result != nil && !next.Tail {
				s.status = fmt.Sprintf("rank %d of %s", max(next.Rank, 1), units.Count(r.Result.Count()))
			}
		}
	})
}

// step explains the next shorter or longer instance of the same query.
func (s *explainScreen) step(direction int) {
	session, q, current, fromTail := s.app.session, s.pickedFrom, s.report.Explanation.Subject, s.current.Tail
	rank := max(s.current.Rank, 1)
	known := s.subject == nil
	s.app.start(&s.job, func(j *job) func() {
		result, err := session.Run(j.ctx, q)
		if err != nil {
			return func() { s.failed(err) }
		}
		if !known {
			for in := range result.All() {
				if in.Value > current.Value || in.Value == current.Value && in.Stop < current.Stop {
					rank++
				}
			}
		}
		rank += direction
		if fromTail {
			rank = 1
		}
		return func() {
			if rank < 1 || rank > result.Count() {
				s.app.warn("there is no other that way")
				return
			}
			s.show(view.View{Subject: view.Table, Query: q, Show: view.Explain, Rank: rank}, nil)
		}
	})
}

func (s *explainScreen) part() (account.Part, bool) {
	id, found := s.grid.Selected()
	if !found {
		return account.Part{}, false
	}
	return s.report.Explanation.Parts[id], true
}

func (s *explainScreen) moment() (from, to int64, ok bool) {
	in := s.report.Explanation.Subject
	return in.Start, in.Stop, true
}

func (s *explainScreen) draw(r canvas.Region) {
	x := s.report.Explanation
	caption := s.report.Heading[0]
	if x.Typical != nil {
		caption = "every instance at or above p99, added up, beside the median one"
	}
	body := s.drawCaption(r, "", caption)
	prose := body.Inset(widget.Margin)
	y := prose.Paragraph(1, x.Sentence, canvas.Bold)
	for _, note := range x.Notes {
		y = prose.Paragraph(y, note, canvas.Dim)
	}
	bars := prose.Rows(y+1, 2)
	if x.Typical == nil {
		drawParts(bars, 0, x.Parts, x.Total, func(p account.Part) int64 { return p.Duration })
	} else {
		const labelWidth = 9
		bars.Put(0, 0, "tail", canvas.Dim)
		bars.Put(0, 1, "typical", canvas.Dim)
		drawParts(bars.Columns(labelWidth, bars.W), 0, x.Parts, x.Total, func(p account.Part) int64 { return p.Duration })
		drawParts(bars.Columns(labelWidth, bars.W), 1, x.Parts, x.Typical.Stop-x.Typical.Start, func(p account.Part) int64 { return p.Typical })
		y++
	}
	table, pane := body.Rows(y+3, body.H).Split(max(min(s.grid.Height(), body.H-y-3-4), 3))
	s.grid.Draw(table)
	part, found := s.part()
	if found && part.Stack != "" {
		stack := kernel.StackLine(kernel.TrimStack(kernel.SplitStack(part.Stack)))
		pane.Rule(0, "where it slept")
		pane = pane.Rows(pane.Inset(widget.Margin).Paragraph(1, stack, canvas.Plain), pane.H)
	}
	if s.strip != nil {
		if p := part.Longest; found && p.Start >= x.Subject.Start && p.Stop <= x.Subject.Stop {
			s.strip.cursor = p.Start + p.Duration()/2
		}
		s.strip.drawStrip(pane, &s.screenState)
	}
}

// loadStrip readies the timeline of an explanation, with the threads that it blames.
func (s *explainScreen) loadStrip(x *account.Explanation) {
	const mostBlamed = 4
	a := s.app
	s.strip = nil
	if x.Subject.Start == x.Subject.Stop {
		return
	}
	a.start(&s.background, func(j *job) func() {
		tracks, err := a.tracks.get(j.ctx, a.session)
		if err != nil {
			return func() {}
		}
		return func() {
			s.strip = &timelineScreen{viewer: viewer{subject: &x.Subject, report: &view.Report{}}, zoomed: true}
			s.strip.app = a
			s.strip.begin(timelineStart{tracks: tracks})
			for _, part := range x.Parts[:min(len(x.Parts), mostBlamed)] {
				s.strip.pinThread(part.Longest.By)
				s.strip.pinThread(part.Behind.Thread)
			}
			s.strip.arrange(nil)
		}
	})
}

// drawParts draws one bar of all the parts, each named if it has the room.
func drawParts(r canvas.Region, y int, parts []account.Part, total int64, size func(account.Part) int64) {
	var sum int64
	for _, p := range parts {
		from := int(float64(sum) / float64(max(total, 1)) * float64(r.W))
		sum += size(p)
		to, look := int(float64(sum)/float64(max(total, 1))*float64(r.W)), lanes.Looks[p.Longest.State]
		for x := from; x < to; x++ {
			r.Set(x, y, look.Solid, look.Style)
		}
		if name := " " + p.Longest.Cause + " "; text.Width(name)+2 <= to-from {
			r.Put(from+1, y, name, canvas.Bold)
		}
	}
}

func (s *explainScreen) commands() []keys.Command {
	a, subject := s.app, s.report.Explanation.Subject
	part, found := s.part()
	onTimeline := func() {
		t := &timelineScreen{viewer: viewer{current: view.View{Subject: view.Timeline}, subject: &subject, pickedFrom: s.pickedFrom}, zoomed: true}
		if p := part.Longest; found {
			// In a tail, the part's longest stretch may lie in another instance.
			if p.Start < subject.Start || p.Stop > subject.Stop || p.Thread != subject.Thread && !subject.OfCPU {
				elsewhere := intervalOf(p.Thread, p.CPU, p.Start, p.Stop)
				t.subject, t.pickedFrom = &elsewhere, query.Query{}
			}
			t.current.At = new(p.Start + p.Duration()/2)
		}
		a.push(t)
	}
	return slices.Concat([]keys.Command{
		keys.Drill.Do("go to this part", onTimeline),
		keys.ShowTimeline.Do("", onTimeline),
		keys.ShowPath.Do("path", func() { a.showPath(s.pickedFrom, subject) }),
	}, s.whoCommand(part),
		keys.When(view.NamesTable(s.pickedFrom),
			keys.NextInstance.Do("next worst", func() { s.step(1) }),
			keys.PreviousInstance.Do("next worst", func() { s.step(-1) })),
		[]keys.Command{keys.ShowEvents.Do("events", func() { a.showEventsOf(subject) })}, a.siblingCommands(s.pickedFrom), s.grid.Commands())
}

// askCPU explains what had a CPU in the time window, and who was behind it.
func (a *app) askCPU() {
	last := a.session.Info.CPUs - 1
	a.ask(&widget.Prompt{Label: "explain CPU", Help: fmt.Sprintf("a number from 0 to %d", last), Accept: func(text string) error {
		cpu, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || cpu < 0 || cpu > last {
			return fmt.Errorf("the CPUs are 0 to %d", last)
		}
		from, to := a.session.Bounds(a.window)
		a.explainInstance(query.Query{}, intervalOf(model.NoThread, cpu, from, to))
		return nil
	}})
}
