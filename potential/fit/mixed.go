package fit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/kinds"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A mixedTable is the rows of one table that a fit of its kinds uses, and what they show of each column.
type mixedTable struct {
	rows     *rowset.Set // at most sampleRows, with NaN for each error code
	distinct *rowset.Set // the caller's different rows, in order
	columns  []kinds.Column
	used     int // the caller's rows that they stand for
}

// newMixedTable also returns the start of a result, with the gaps, the wild rows and the notes.
func newMixedTable(t *Table, o *Options) (*mixedTable, *Result, error) {
	all, result := rowset.New(linalg.View(t.Rows, t.Width), t.Weights), new(Result)
	if err := framing.CheckEntries(all, true); err != nil {
		return nil, nil, fmt.Errorf("the target: %w", err)
	}
	table := &mixedTable{distinct: all.AtMost(sampleRows, 0).Distinct()}
	rows := table.distinct
	// Copies of a row count as one row with a weight, unless the cells are so coarse that copies come by chance.
	copies := min(max(float64(all.Count()), kernel.Sum(t.Weights)), sampleRows)
	if rows.Weights != nil && copiesComeByChance(rows, copies) {
		rows = rowset.New(linalg.View(rows.Resample(int(copies)), t.Width), nil).Arc(0, 1)
	}
	table.columns = kinds.Find(rows, t.Levels, o.Categorical)
	for j := range table.columns {
		switch c := &table.columns[j]; {
		case c.Empty():
			return nil, nil, fmt.Errorf("%s has no value, or none that three rows share where it is a category; leave it out", t.columnName(j))
		case len(c.Codes) > 0:
			result.note(ErrorCodes, "In %s, %s is frequent and far from all other values. It was taken for an error code: it is left out, and scores as very unusual. If it is a real value, a plain fit keeps it.",
				t.columnName(j), strings.Trim(fmt.Sprint(c.Codes), "[]"))
		}
	}
	if !slices.ContainsFunc(table.columns, func(c kinds.Column) bool { return !c.Category || len(c.Shares) > 1 }) {
		return nil, nil, framing.ErrOneRow
	}
	kinds.FindRelations(rows, table.columns)
	for j, c := range table.columns {
		if c.Relation != nil {
			result.note(LinearRelation, "There is a linear relation that gives %s: samples keep it, and a row that breaks it scores as unusual.", t.columnName(j))
		}
	}
	table.survey(all, result)
	table.keep(rows)
	if table.used > sampleRows {
		result.note(SampledRows, "The mixture was fitted to %d of the rows, spread evenly over the table.", table.rows.Len())
	}
	return table, result, nil
}

// copiesComeByChance reports whether a table of n rows like these different ones would have a fair
// number of copies, even if its columns were independent.
func copiesComeByChance(distinct *rowset.Set, n float64) bool {
	const fairShare = 0.01
	if distinct.Len() <= fewPoints && n >= manyCopies*float64(distinct.Len()) {
		return true
	}
	return float64(distinct.Len())*kinds.Collision(distinct.AtMost(4096, 0)) > fairShare
}

func (t *Table) columnName(j int) string {
	if len(t.Columns) > 0 {
		return fmt.Sprintf("column %.40q", t.Columns[j])
	}
	return fmt.Sprint("column ", j+1)
}

func (m *mixedTable) isWild(row []float64) bool {
	for j, cell := range row {
		if m.columns[j].Wild(cell) {
			return true
		}
	}
	return false
}

// survey counts the gaps of the whole table, and lists its wild rows.
func (m *mixedTable) survey(all *rowset.Set, result *Result) {
	for i := range all.Len() {
		row, gaps := all.Table.Row(i), 0
		if all.Weight(i) == 0 {
			continue
		}
		if m.isWild(row) {
			result.Wild = append(result.Wild, i)
			continue
		}
		for _, cell := range row {
			if math.IsNaN(cell) {
				gaps++
			}
		}
		m.used, result.GapRows, result.GapCells = m.used+1, result.GapRows+min(1, gaps), result.GapCells+gaps
	}
}

// keep copies the rows that are neither wild nor empty, with a gap for each error code.
func (m *mixedTable) keep(rows *rowset.Set) {
	tame := rows.Where(func(place int) bool {
		row := rows.Table.Row(rows.Row(place))
		return !m.isWild(row) && slices.ContainsFunc(row, func(cell float64) bool { return !math.IsNaN(cell) })
	})
	kept := tame.Points()
	for j, c := range m.columns {
		for i := 0; i < kept.Rows && len(c.Codes) > 0; i++ {
			if slices.Contains(c.Codes, kept.At(i, j)) {
				kept.Row(i)[j] = math.NaN()
			}
		}
	}
	m.rows = rowset.New(kept, tame.Weights).Arc(0, 1)
}
