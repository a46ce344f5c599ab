package tui

import "tracetui/ui/internal/tui/lanes"

// rescale derives the scale from the times in view.
func (s *timelineScreen) rescale(terminal int) {
	columns := max(terminal-labelWidth(terminal)-1, 1)
	s.scale = lanes.Scale{From: s.from, Step: max((s.to-s.from+int64(columns)-1)/int64(columns), 1), Columns: columns}
}

// setScale shows the times from one on, at a step, staying over the trace.
func (s *timelineScreen) setScale(from, step int64) {
	width := step * int64(s.scale.Columns)
	s.from = max(min(from, s.tracks.End+1-width), s.tracks.Start)
	s.to = s.from + width
	s.scale.From, s.scale.Step = s.from, step
}

func (s *timelineScreen) fit() {
	s.from, s.to = s.tracks.Start, s.tracks.End+1
	s.cursor = s.from + (s.to-s.from)/2
}

func (s *timelineScreen) fitAroundCursor() {
	cursor := s.cursor
	s.fit()
	s.cursor = cursor
	s.rescale(s.app.canvas.Width)
}

// zoom keeps the cursor in its column.
func (s *timelineScreen) zoom(factor float64) {
	widest := (s.tracks.End-s.tracks.Start)/int64(s.scale.Columns) + 1
	step := max(int64(min(float64(s.scale.Step)*factor, float64(widest))), 1)
	s.setScale(s.cursor-int64(s.scale.Column(s.cursor))*step-step/2, step)
}

func (s *timelineScreen) pan(columns int) {
	s.setScale(s.from+int64(columns)*s.scale.Step, s.scale.Step)
	s.seek(s.cursor + int64(columns)*s.scale.Step)
}

// seek moves the cursor, and the view if the cursor would not show.
func (s *timelineScreen) seek(ts int64) {
	s.cursor = max(min(ts, s.tracks.End), s.tracks.Start)
	if column := s.scale.Column(s.cursor); column < 0 || column >= s.scale.Columns {
		s.setScale(s.cursor-int64(s.scale.Columns/2)*s.scale.Step, s.scale.Step)
	}
}

func (s *timelineScreen) step(ts int64, found bool) {
	if found {
		s.seek(ts)
	}
}

// moveToColumn goes to the middle of a column, or onto the long wait that is drawn there.
func (s *timelineScreen) moveToColumn(column int) {
	ts := s.scale.Edge(column) + s.scale.Step/2
	if l := s.lane(); l.Kind == lanes.OfThread && column >= 0 && column < s.scale.Columns {
		if r := l.RasterAt(s.scale); r != nil && r.Cells[column].Wait.Length >= r.LongWait {
			ts = r.Cells[column].Wait.At
		}
	}
	s.seek(ts)
}
