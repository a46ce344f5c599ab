package tui

// labelWidth is the room for a lane's name.
func labelWidth(terminal int) int { return min(max(terminal/6, 17), 28) }

// rescale derives the scale from the times in view.
func (s *timelineScreen) rescale(terminal int) {
	columns := max(terminal-labelWidth(terminal)-1, 1)
	s.scale = scale{s.from, max((s.to-s.from+int64(columns)-1)/int64(columns), 1), columns}
}

// setScale shows the times from one on, at a step, staying over the trace.
func (s *timelineScreen) setScale(from, step int64) {
	span := step * int64(s.scale.columns)
	s.from = max(min(from, s.tracks.end+1-span), s.tracks.start)
	s.to = s.from + span
	s.scale.from, s.scale.step = s.from, step
}

func (s *timelineScreen) fit() {
	s.from, s.to = s.tracks.start, s.tracks.end+1
	s.cursor = s.from + (s.to-s.from)/2
}

func (s *timelineScreen) fitAroundCursor() {
	cursor := s.cursor
	s.fit()
	s.cursor = cursor
	s.rescale(s.app.canvas.width)
}

// zoom keeps the cursor in its column.
func (s *timelineScreen) zoom(factor float64) {
	widest := (s.tracks.end-s.tracks.start)/int64(s.scale.columns) + 1
	step := max(int64(min(float64(s.scale.step)*factor, float64(widest))), 1)
	s.setScale(s.cursor-int64(s.scale.column(s.cursor))*step-step/2, step)
}

func (s *timelineScreen) pan(columns int) {
	s.setScale(s.from+int64(columns)*s.scale.step, s.scale.step)
	s.seek(s.cursor + int64(columns)*s.scale.step)
}

// seek moves the cursor, and the view if the cursor would not show.
func (s *timelineScreen) seek(ts int64) {
	s.cursor = max(min(ts, s.tracks.end), s.tracks.start)
	if column := s.scale.column(s.cursor); column < 0 || column >= s.scale.columns {
		s.setScale(s.cursor-int64(s.scale.columns/2)*s.scale.step, s.scale.step)
	}
}

func (s *timelineScreen) step(ts int64, found bool) {
	if found {
		s.seek(ts)
	}
}

// moveToColumn goes to the middle of a column, or onto the long wait that is drawn there.
func (s *timelineScreen) moveToColumn(column int) {
	ts := s.scale.edge(column) + s.scale.step/2
	if l := s.lane(); l.kind == threadLane && column >= 0 && column < s.scale.columns {
		if r := l.rasterAt(s.scale); r != nil && r.cells[column].wait.length >= r.longWait {
			ts = r.cells[column].wait.at
		}
	}
	s.seek(ts)
}
