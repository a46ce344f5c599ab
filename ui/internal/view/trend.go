package view

import (
	"math"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
)

// A Trend is a table whose rows are buckets of time, from which charts are made.
type Trend struct {
	// Column holds the start of each bucket. From and To are those of the first and the last.
	Column   int
	Width    int64
	From, To int64
	rows     sheet.Sheet
}

// setTrend charts the report's sheet, if one of its columns is buckets of time. Their width is 0 if none is.
func (r *Report) setTrend(column int, width int64) {
	if width == 0 {
		return
	}
	s := &Trend{Column: column, Width: width, From: math.MaxInt64, To: math.MinInt64, rows: r.Sheet}
	for id := range s.rows.Rows {
		if start := s.rows.Cell(id, column); start.Valid {
			s.From, s.To = min(s.From, start.Number), max(s.To, start.Number)
		}
	}
	if s.From <= s.To {
		r.Trend, r.Closing = s, append(s.lines(r.Clock, r.View.Sort), r.Closing...)
	}
}

// Figures picks the columns to chart: how many there were, and how bad. The figure that rows are sorted by replaces the second.
func (s *Trend) Figures(sort []string) (columns []int) {
	find := func(names ...string) {
		for _, name := range names {
			column, err := s.rows.Index(strings.TrimPrefix(name, "-"))
			if err == nil && isFigure(s.rows.Columns[column]) && !slices.Contains(columns, column) {
				columns = append(columns, column)
				return
			}
		}
	}
	find("count")
	find(append(slices.Clone(sort), "p99")...)
	if first := slices.IndexFunc(s.rows.Columns, isFigure); columns == nil && first >= 0 {
		return []int{first}
	}
	return columns
}

func addsUp(c sheet.Column) bool { return c.Name == "count" || c.Name == "total" }

func isFigure(c sheet.Column) bool { return !c.Key && c.Unit != sheet.Timestamp }

// hasOthers reports whether the rows have keys besides their time.
func (s *Trend) hasOthers() bool { return s.rows.Columns[1].Key }

// Alike reports whether two rows differ only in their time.
func (s *Trend) Alike(x, y int) bool {
	for column, c := range s.rows.Columns {
		if c.Key && column != s.Column && s.rows.Cell(x, column) != s.rows.Cell(y, column) {
			return false
		}
	}
	return true
}

// A Chart is one figure over time, as bars of equal width.
type Chart struct {
	Title     string
	Figure    sheet.Column
	Bars      []int64
	Low, High int64 // the ends of the scale, which includes 0
	// BarWidth is in characters, and Buckets is how many a bar stands for: it shows the highest of them.
	BarWidth int
	Buckets  int64
	trend    *Trend
}

// Chart makes the chart of a column that fits a width, from the rows that pass a test.
// Where several rows have one time it adds up their counts and totals, and takes the highest of any other figure.
func (s *Trend) Chart(column, width int, shown func(id int) bool) Chart {
	const widestBar = 8
	figure := s.rows.Columns[column]
	buckets := (s.To-s.From)/s.Width + 1
	c := Chart{Title: Title(figure), Figure: figure, Buckets: (buckets-1)/int64(max(width, 1)) + 1, trend: s}
	c.Bars = make([]int64, (buckets-1)/c.Buckets+1)
	c.BarWidth = min(max(width/len(c.Bars), 1), widestBar)
	adds := addsUp(figure)
	byTime := map[int64]int64{}
	for id := range s.rows.Rows {
		start, cell := s.rows.Cell(id, s.Column), s.rows.Cell(id, column)
		if !start.Valid || !cell.Valid || cell.Number == 0 || !shown(id) {
			continue
		}
		known, seen := byTime[start.Number]
		switch {
		case adds:
			byTime[start.Number] = known + cell.Number
		case !seen || cell.Number > known:
			byTime[start.Number] = cell.Number
		}
	}
	for start, value := range byTime {
		if bar := &c.Bars[c.BarAt(start)]; *bar == 0 || value > *bar {
			*bar = value
		}
	}
	c.Low, c.High = min(slices.Min(c.Bars), 0), max(slices.Max(c.Bars), 0)
	return c
}

// BarAt returns the bar of the bucket that starts at a time.
func (c Chart) BarAt(start int64) int {
	return int((start - c.trend.From) / c.trend.Width / c.Buckets)
}

// Glyph returns what a bar shows in one of a chart's rows, counted from the top. Any bar above the scale's foot shows.
func (c Chart) Glyph(bar, row, rows int) string {
	height := (float64(c.Bars[bar]) - float64(c.Low)) / (float64(c.High) - float64(c.Low)) * float64(rows)
	return text.Level(height - float64(rows-1-row))
}

// Scale returns the labels of the chart's top and foot.
func (c Chart) Scale(clock units.Clock) (high, low string) {
	return CellText(clock, c.Figure, sheet.NumberCell(c.High)), CellText(clock, c.Figure, sheet.NumberCell(c.Low))
}

// Axis returns the line of times under a chart.
func (c Chart) Axis(clock units.Clock) string {
	s := c.trend
	var line strings.Builder
	for bar := range c.Bars {
		label := "└" + clock.TimeAt(s.From+int64(bar)*c.Buckets*s.Width, exactStep(s.Width))
		x, taken := bar*c.BarWidth, text.Width(line.String())
		if bar == 0 || x >= taken+4 && x+text.Width(label) <= len(c.Bars)*c.BarWidth {
			line.WriteString(strings.Repeat(" ", x-taken) + label)
		}
	}
	return line.String()
}

// exactStep returns the greatest power of ten that divides a width, and so every bucket's start.
func exactStep(width int64) int64 {
	step := int64(1)
	for ; width%10 == 0; width /= 10 {
		step *= 10
	}
	return step
}

// Caption says what a chart's bars are.
func (c Chart) Caption(clock units.Clock) string {
	caption := c.Title + " in each " + clock.Duration(c.trend.Width)
	if c.Buckets > 1 {
		caption += "; a bar is the highest of " + units.Count(c.Buckets)
	}
	return caption
}

// lines draws the charts for plain text.
func (s *Trend) lines(clock units.Clock, sort []string) (lines []string) {
	const width, rows, margin = 66, 5, 10
	for _, column := range s.Figures(sort) {
		c := s.Chart(column, width, func(int) bool { return true })
		caption := c.Caption(clock)
		switch {
		case s.hasOthers() && addsUp(c.Figure):
			caption += ", of all rows together"
		case s.hasOthers():
			caption += ", of the highest row"
		}
		if lines != nil {
			lines = append(lines, "")
		}
		lines = append(lines, caption)
		labels := make([]string, rows)
		labels[0], labels[rows-1] = c.Scale(clock)
		for row, label := range labels {
			line := strings.Repeat(" ", max(margin-text.Width(label), 0)) + label + " │"
			for bar := range c.Bars {
				line += strings.Repeat(c.Glyph(bar, row, rows), c.BarWidth)
			}
			lines = append(lines, strings.TrimRight(line, " "))
		}
		lines = append(lines, strings.Repeat(" ", margin+2)+c.Axis(clock))
	}
	return lines
}
