package tui

import (
	"slices"

	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/view"
)

// A chartPane draws the selected row, and those that differ from it only in time. It keeps its charts, as making them reads every row.
type chartPane struct {
	trend  *view.Trend
	charts []view.Chart
	// They were made for this row, this width and these columns.
	like, width int
	figures     []int
}

const chartMargin = 11

func (p *chartPane) update(trend *view.Trend, figures []int, id, width int) {
	if trend == p.trend && width == p.width && slices.Equal(figures, p.figures) && trend.Alike(id, p.like) {
		return
	}
	*p = chartPane{trend: trend, like: id, width: width, figures: figures}
	for _, column := range figures {
		p.charts = append(p.charts, trend.Chart(column, width, func(other int) bool { return trend.Alike(id, other) }))
	}
}

// draw marks the bar of the row with an id.
func (p *chartPane) draw(r canvas.Region, report *view.Report, sort []string, id int) {
	trend := report.Trend
	p.update(trend, trend.Figures(sort), id, r.W-chartMargin-2)
	if len(p.charts) == 0 {
		return
	}
	start := report.Sheet.Cell(id, trend.Column)
	height := (r.H - 1) / len(p.charts)
	for i, chart := range p.charts {
		area := r.Rows(i*height, height)
		area.Rule(0, chart.Caption(report.Clock))
		selected := -1
		if start.Valid {
			selected = chart.BarAt(start.Number)
		}
		drawChart(area.Rows(1, height-1), report, chart, selected)
	}
	r.Put(chartMargin+1, height*len(p.charts), p.charts[0].Axis(report.Clock), canvas.Dim)
}

func drawChart(r canvas.Region, report *view.Report, chart view.Chart, selected int) {
	high, low := chart.Scale(report.Clock)
	labels := r.Columns(0, chartMargin-1)
	labels.PutRight(r.H-1, low, canvas.Dim)
	labels.PutRight(0, high, canvas.Dim)
	for y := range r.H {
		r.Set(chartMargin, y, "│", canvas.Dim)
		for x := range len(chart.Bars) * chart.BarWidth {
			bar, look := x/chart.BarWidth, canvas.Accent
			glyph := chart.Glyph(bar, y, r.H)
			if bar == selected {
				look = canvas.Warn
			}
			if bar == selected && glyph == " " && y == r.H-1 {
				glyph = "·"
			}
			r.Set(chartMargin+1+x, y, glyph, look)
		}
	}
}
