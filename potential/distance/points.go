package distance

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// Flags widen the rows. These bounds keep the time and memory near those of a table of numbers.
const (
	maxFlags    = 128    // shared equally among the categories, but each has at least one
	flaggedRows = 50_000 // the default of SlicedRows for rows with flags
)

// measureTables returns the distances between the complete rows of two tables, as points.
func measureTables(x, y linalg.Matrix, o TableOptions) Report {
	x, y = completeRows(x), completeRows(y)
	if x.Rows < 2 || y.Rows < 2 {
		return Report{Sliced: unmeasured, Energy: unmeasured, MMD: unmeasured}
	}
	if len(o.Categories) > 0 {
		random, rows := rng.New(o.Seed).Rand(), max(option(o.SlicedRows, flaggedRows, 2), o.PairedRows)
		x, y = withFlags(subsample(x, rows, random), subsample(y, rows, random), o)
	}
	return measure(x, y, o.Options, o.Scaling)
}

func completeRows(x linalg.Matrix) linalg.Matrix {
	if !slices.ContainsFunc(x.Data, math.IsNaN) {
		return x
	}
	var complete []float64
	for row := range slices.Chunk(x.Data, x.Cols) {
		if !slices.ContainsFunc(row, math.IsNaN) {
			complete = append(complete, row...)
		}
	}
	return linalg.View(complete, x.Cols)
}

// withFlags replaces each category by a column of 0 and 1 for each of its commonest levels.
func withFlags(a, b linalg.Matrix, o TableOptions) (x, y linalg.Matrix) {
	var columns []float64 // one after another
	flags := max(1, maxFlags/len(o.Categories))
	for j, isCategory := range o.isCategory(a.Cols) {
		values := pooledColumn(a, b, j)
		if !isCategory {
			columns = append(columns, values...)
			continue
		}
		cells, count := rankLevels(values, flags+1)
		for level := range min(count, flags) {
			for i, cell := range cells {
				if values[i] = 0; cell == level {
					values[i] = 1
				}
			}
			columns = append(columns, values...)
		}
	}
	rows := linalg.View(columns, a.Rows+b.Rows).T()
	return rows.RowRange(0, a.Rows), rows.RowRange(a.Rows, rows.Rows)
}

// pooledColumn returns column j of a, followed by that of b.
func pooledColumn(a, b linalg.Matrix, j int) []float64 {
	values := make([]float64, 0, a.Rows+b.Rows)
	for _, x := range []linalg.Matrix{a, b} {
		for i := range x.Rows {
			values = append(values, x.At(i, j))
		}
	}
	return values
}
