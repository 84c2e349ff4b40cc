package table

import (
	"math"
	"slices"
	"strings"
)

// doubtAbout says why column j of the rows may not be meant as data, if there is a reason.
func doubtAbout(name string, p profile, rows sample, j int) string {
	switch {
	case p.truths > 0:
		return "has True and False, which are read as 1 and 0"
	case looksLikeDates(name, rows.column(j)):
		return "looks like dates stored as numbers but is used as data"
	case looksLikeID(name, p):
		return "looks like a row id but is used as data"
	}
	return ""
}

// looksLikeDates reports whether a column has large numbers under a name for dates, or only
// the serial numbers that spreadsheets give to the days of the years 2000 to 2039.
func looksLikeDates(name string, values []float64) bool {
	if name = fold(name); name == "day" || strings.Contains(name, "date") || strings.Contains(name, "time") {
		return len(values) > 0 && slices.Min(values) >= 20000
	}
	return len(values) >= 4 && slices.Min(values) >= 36526 && slices.Max(values) <= 51135
}

// looksLikeID reports whether a column of integers numbers the rows, or is named as if it did.
func looksLikeID(name string, p profile) bool {
	return p.whole() && isNamedAsID(name) || p.ascends() && (p.integers >= fewestRows || p.integers >= 4 && p.steps == p.rises)
}

func isNamedAsID(name string) bool {
	lower := strings.ToLower(name)
	return lower == "id" || lower == "index" || strings.HasSuffix(lower, "_id") || strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID")
}

// fewestRows is how many rows it takes before a pattern in a column is more than chance.
const fewestRows = 10

// isCounter reports whether values are row numbers or a clock.
func isCounter(values []float64) bool {
	return isSteady(len(values)-1, func(i int) float64 { return values[i+1] - values[i] })
}

// isSteady reports whether n steps never turn back, and are nearly all about the same.
// That allows for the jitter and the pauses of a clock. Between the values of a sorted
// measurement, only about a third of the steps are so close to their median.
func isSteady(n int, step func(i int) float64) bool {
	const (
		tolerance   = 0.5 // of the median step
		steadyShare = 0.9
		medianOf    = 1000 // steps, evenly spread, which are plenty for so wide a tolerance
	)
	if n+1 < fewestRows {
		return false
	}
	rises, falls := false, false
	for i := range n {
		if rises, falls = rises || step(i) > 0, falls || step(i) < 0; rises && falls {
			return false
		}
	}
	var some []float64
	for i := 0; i < n; i += 1 + n/medianOf {
		some = append(some, step(i))
	}
	slices.Sort(some)
	median, steady := some[len(some)/2], 0
	for i := range n {
		if math.Abs(step(i)-median) < tolerance*math.Abs(median) {
			steady++
		}
	}
	return float64(steady) >= steadyShare*float64(n)
}

// choseByDefault reports whether neither a list nor a model says which columns to use.
func (r *Reader) choseByDefault() bool { return r.options.Columns == nil && r.options.Width == 0 }

// checkMostlyNumbers refuses a table whose few columns of numbers are unlikely to be its data.
// Categories do not count against it, and nor does named text where they are looked for.
func (r *Reader) checkMostlyNumbers() error {
	usable := r.Width
	if r.findsCategories() {
		usable -= r.textColumns
	}
	if r.choseByDefault() && r.textColumns > usable && !(r.findsCategories() && r.Names != nil) {
		return r.errorf(ErrMostlyText, "%d columns are text and only %d can be used, so this may not be a table of numbers", r.textColumns, usable)
	}
	return nil
}

// reviewColumns judges the columns that were chosen by default, now that all their values
// are known. It takes row numbers and clocks out of a text table that has other columns,
// and notes what it doubts. A table with no more rows than columns may be a matrix.
func (r *Reader) reviewColumns(t *Table) {
	if !r.choseByDefault() {
		return
	}
	var kept, counters []int
	for j, c := range r.columns {
		step := func(i int) float64 {
			d := t.Values[(i+1)*r.Width+c.use] - t.Values[i*r.Width+c.use]
			if t.Skipped > 0 {
				d /= float64(t.Line(i+1) - t.Line(i))
			}
			return d
		}
		if c.use >= 0 && !c.forced && t.Rows > r.Width && isSteady(t.Rows-1, step) {
			counters = append(counters, j)
		} else if c.use >= 0 {
			kept = append(kept, j)
		}
	}
	if counters != nil && kept != nil && r.Format == CSV {
		r.notef(NoteClockLeftOut, "left out as row numbers or a clock: %s", r.describeAll(counters))
		r.keepOnly(t, kept)
	} else if counters != nil {
		r.notef(NoteDoubtfulColumn, "used as data, though as steady as row numbers or a clock: %s", r.describeAll(counters))
	}
	for _, j := range kept {
		if doubt := r.columns[j].doubt; doubt != "" && len(r.Notes) < mostNotes {
			r.notef(NoteDoubtfulColumn, "%s %s", r.describe(j), doubt)
		}
	}
}

// keepOnly narrows a table, in place, to some of the columns in use, which keep their order.
func (r *Reader) keepOnly(t *Table, kept []int) {
	narrow := t.Values[:0]
	for row := range slices.Chunk(t.Values, r.Width) {
		for _, j := range kept {
			narrow = append(narrow, row[r.columns[j].use])
		}
	}
	t.Values = narrow
	if all := r.Levels; all != nil {
		r.Levels = nil
		for _, j := range kept {
			r.Levels = append(r.Levels, all[r.columns[j].use])
		}
	}
	for j, c := range r.columns {
		if c.use >= 0 {
			r.columns[j].use = asCarried
		}
	}
	r.use(kept, r.Names != nil)
}
