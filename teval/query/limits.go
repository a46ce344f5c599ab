package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracetui/teval/sheet"
)

// minCount is the word that gives, in a list of limits, the fewest instances that a row needs to be judged.
const minCount = "min-count"

// A limit is how far one statistic may grow. A row breaches it by passing all its bounds.
type limit struct {
	text      string // the bounds, as the user wrote them
	statistic sheet.Column
	// percent bounds the growth against the baseline, and amount the growth itself, in the statistic's unit.
	percent, amount       float64
	hasPercent, hasAmount bool
}

// Breaches names the rows in which a statistic grew by more than its limit. It takes a list such as
// "p99=20%,max=2ms,min-count=30". A row that has no keys is called by the name of its table.
func (c *Comparison) Breaches(list string) (breaches []string, err error) {
	limits, fewest, err := c.parseLimits(list)
	if err != nil {
		return nil, err
	}
	out := c.Sheet()
	for _, l := range limits {
		grown, err := out.Sorted(unstoppable, "-"+l.statistic.Name+changeSuffix)
		if err != nil {
			return nil, err
		}
		column, _ := out.Index(l.statistic.Name)
		for row := range grown.Rows {
			id := grown.ID(row)
			rows := c.Rows[id]
			now, base := out.Cell(id, column), out.Cell(id, column+1)
			if rows[1] < 0 && l.hasAmount && c.addsUp(l.statistic) {
				// A new row had none of it before. Against that no percentage means anything, but an amount does.
				base = sheet.NumberCell(0)
			} else if rows[1] < 0 {
				continue
			}
			if rows[0] >= 0 && l.isPassed(now, base) && max(c.New.support(rows[0], l), c.Base.support(rows[1], l)) >= fewest {
				breaches = append(breaches, cmp.Or(c.New.RowName(rows[0]), c.New.Table.Name)+": "+c.word(l, now, base))
			}
		}
	}
	return breaches, nil
}

func (c *Comparison) parseLimits(list string) (limits []limit, fewest int64, err error) {
	for text := range strings.SplitSeq(list, ",") {
		name, bounds, found := strings.Cut(text, "=")
		name, bounds = strings.TrimSpace(name), strings.TrimSpace(bounds)
		if !found {
			return nil, 0, fmt.Errorf("limit %q is not a statistic and a growth, such as p99=20%% or max=2ms", text)
		}
		if name == minCount {
			if fewest, err = strconv.ParseInt(bounds, 10, 64); err != nil {
				return nil, 0, fmt.Errorf("%s takes a number of instances, not %q", minCount, bounds)
			}
			continue
		}
		l, err := c.parseLimit(name, bounds)
		if err != nil {
			return nil, 0, err
		}
		limits = append(limits, l)
	}
	if limits == nil {
		return nil, 0, fmt.Errorf("%s needs a limit beside it, such as p99=20%%", minCount)
	}
	return limits, fewest, nil
}

func (c *Comparison) parseLimit(name, bounds string) (l limit, err error) {
	stats := c.New.Stats()
	column, err := stats.Index(name)
	if err != nil {
		return l, err
	}
	l = limit{text: bounds, statistic: stats.Columns[column]}
	if l.statistic.Key || l.statistic.Unit == sheet.Timestamp {
		return l, fmt.Errorf("%s is not a statistic that can grow", l.statistic.Name)
	}
	for bound := range strings.SplitSeq(strings.TrimPrefix(bounds, "+"), "+") {
		ok := false
		if number, isPercent := strings.CutSuffix(bound, "%"); isPercent {
			l.percent, l.hasPercent = parseNumber(number)
			ok = l.hasPercent
		} else {
			l.amount, l.hasAmount = c.parseAmount(bound, l.statistic.Unit)
			ok = l.hasAmount
		}
		if !ok {
			return l, fmt.Errorf("limit %q is not a percentage or an amount, such as %s=20%% or %[2]s=%s", name+"="+bounds, name, exampleAmount(l.statistic.Unit))
		}
	}
	return l, nil
}

func parseNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsNaN(n)
}

// parseAmount wants a unit wherever the statistic has one, so that a forgotten % is an error.
func (c *Comparison) parseAmount(text string, unit sheet.Unit) (float64, bool) {
	n, isPlain := parseNumber(text)
	perOne := math.Round(1 / unit.Float(1))
	switch clock := c.New.Clock(); {
	case unit == sheet.Percent:
		number, isPoints := strings.CutSuffix(text, "pp")
		points, ok := parseNumber(number)
		return points * sheet.Million, ok && isPoints
	case unit.Kind() == sheet.Duration && !clock.Ticks, unit == sheet.Period && !isPlain:
		d, err := clock.ParseDuration(text)
		return float64(d) * perOne, err == nil && !isPlain
	}
	return n * perOne, isPlain
}

func exampleAmount(unit sheet.Unit) string {
	return cmp.Or(map[sheet.Unit]string{sheet.Percent: "5pp", sheet.Duration: "2ms", sheet.Period: "2ms"}[unit.Kind()], "100")
}

func (l limit) isPassed(now, base sheet.Cell) bool {
	growth := float64(now.Number) - float64(base.Number)
	return now.Valid && base.Valid &&
		(!l.hasPercent || growth*100 > l.percent*math.Abs(float64(base.Number))) &&
		(!l.hasAmount || growth > l.amount)
}

// addsUp reports whether a statistic is zero, and not unknown, for a row with no instances.
func (c *Comparison) addsUp(statistic sheet.Column) bool {
	isSum := func(m Measure) bool { return m.Name == statistic.Name && !m.Max && m.Ratio == nil }
	return statistic.Name == "count" || statistic.Name == "total" || slices.ContainsFunc(c.New.measures, isSum)
}

// support is the number of instances that a row's statistic rests on. Among repeats, a
// measure that does not count them once is of the innermost only, which the first measure counts.
func (r *Result) support(row int, l limit) int64 {
	if row < 0 || row >= len(r.rows) {
		return 0
	}
	ofInnermost := func(m Measure) bool { return m.Name == l.statistic.Name && !m.Once }
	if r.Set.Repeated && slices.ContainsFunc(r.measures, ofInnermost) {
		return r.measureCell(row, 0).Number
	}
	return int64(r.start(row+1) - r.start(row))
}

func (c *Comparison) word(l limit, now, base sheet.Cell) string {
	write := func(n int64) string { return sheet.PlainNumber(l.statistic.Unit, n) }
	switch unit := l.statistic.Unit; unit.Kind() {
	case sheet.Duration, sheet.Period:
		write = func(n int64) string { return c.New.Clock().Duration(unit.Whole(n)) }
	case sheet.Decimal:
		write = func(n int64) string { return strconv.FormatFloat(unit.Rounded(n), 'f', -1, 64) }
	case sheet.Percent:
		write = func(n int64) string { return fmt.Sprintf("%.2f%%", float64(n)/sheet.Million) }
	}
	by := ""
	if grew := change(now, base); grew.Valid {
		by = fmt.Sprintf(" (%+.1f%%)", float64(grew.Number)/sheet.Million)
	}
	return fmt.Sprintf("%s went from %s to %s%s, above the limit of %s", l.statistic.Name, write(base.Number), write(now.Number), by, l.text)
}
