package distance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// A Scaling chooses the units in which [CompareTables] measures.
type Scaling int

const (
	// ScaleColumns measures each column from its median and in its spread, both taken from
	// the pooled rows. The spread of a normal column is its standard deviation, and wild
	// values do not change it. A value z > 5 spreads out counts as 5 + log(z − 4).
	ScaleColumns Scaling = iota

	// ScaleNone keeps the data's units, and gives the figures of [Compare].
	ScaleNone
)

// TableOptions adjust [CompareTables]. The zero value is recommended.
type TableOptions struct {
	Options
	Scaling Scaling

	// Categories lists the columns, counted from 0, whose numbers only stand for levels.
	// A level must have the same number in every table.
	Categories []int
}

// A TableReport holds the distances between two tables, their columns and their pairs of columns.
// What cannot be measured for want of rows has no Rows, and the Value and Floor NaN.
type TableReport struct {
	Report           // from the rows that have no gap
	Columns []Column // every column, by falling Ratio
	Pairs   []Pair   // of at most MaxPairedColumns columns, by falling Ratio

	ColumnError, PairError Estimate // the mean errors and floors, with the most rows that any used
}

// unmeasured stands for a distance that has too few rows.
var unmeasured = Estimate{Value: math.NaN(), Floor: math.NaN()}

// CompareTables is [Compare] for columns that may have different units, categories and gaps,
// which are NaN. It scales the columns, and reports which of them and of their pairs differ most.
func CompareTables(a, b []float64, width int, o TableOptions) (TableReport, error) {
	if o.Scaling != ScaleColumns && o.Scaling != ScaleNone {
		panic(fmt.Sprintf("distance: there is no Scaling %d", o.Scaling))
	}
	x, y := linalg.View(a, width), linalg.View(b, width)
	if err := cmp.Or(check("first", x, true), check("second", y, true)); err != nil {
		return TableReport{}, err
	}
	r := TableReport{Report: measureTables(x, y, o)}
	random, rows := rng.New(o.Seed).Rand(), option(o.SlicedRows, DefaultSlicedRows, 2)
	x, y = subsample(x, rows, random), subsample(y, rows, random)
	r.Columns = compareColumns(x, y, o)
	r.Pairs = comparePairs(x, y, o.isCategory(width), random)
	r.ColumnError = mean(r.Columns, func(c Column) Estimate { return c.Error })
	r.PairError = mean(r.Pairs, func(p Pair) Estimate { return p.Estimate })
	slices.SortStableFunc(r.Columns, func(x, y Column) int { return cmp.Compare(y.Ratio(), x.Ratio()) })
	slices.SortStableFunc(r.Pairs, func(x, y Pair) int { return cmp.Compare(y.Ratio(), x.Ratio()) })
	return r, nil
}

func (o TableOptions) isCategory(width int) []bool {
	is := make([]bool, width)
	for _, j := range o.Categories {
		is[j] = true
	}
	return is
}

// mean averages the estimates that could be measured.
func mean[T any](items []T, estimate func(T) Estimate) Estimate {
	sum, count := Estimate{}, 0.0
	for _, item := range items {
		if e := estimate(item); !math.IsNaN(e.Value) {
			sum = Estimate{sum.Value + e.Value, sum.Floor + e.Floor, [2]int{max(sum.Rows[0], e.Rows[0]), max(sum.Rows[1], e.Rows[1])}}
			count++
		}
	}
	if count == 0 {
		return unmeasured
	}
	return sum.times(1 / count)
}
