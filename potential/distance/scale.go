package distance

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

const (
	// A column's spread is this quantile of its distances from the median: low enough to
	// ignore wild values, and high enough to span a column whose rows mostly huddle together.
	spreadQuantile = 0.9
	normalQuantile = 1.6448536269514722 // that quantile for a standard normal

	// Scaled values grow as a logarithm beyond linearLimit, which a normal column all but never passes.
	linearLimit = 5

	// Values within this relative distance of the median differ from it by rounding alone.
	rounding = 1e-14
)

// A columnScale maps one column to a common scale. It comes from the pooled rows, and so
// is the same for every deal, which keeps the noise floors exact.
type columnScale struct {
	median, spread float64 // the spread of a constant column is 0
}

type columnScales []columnScale

func newColumnScales(a, b linalg.Matrix) columnScales {
	scales := make(columnScales, a.Cols)
	eachColumn(a, b, func(j int, values []float64, s *sorter) { scales[j] = newColumnScale(values, s) })
	return scales
}

// newColumnScale overwrites values. It leaves those at the median out of the spread, so
// that a column which is mostly one value, or constant in one sample, still has one.
func newColumnScale(values []float64, s *sorter) columnScale {
	if values = withoutGaps(values); len(values) == 0 {
		return columnScale{}
	}
	s.sort(values)
	c := columnScale{median: values[len(values)/2]}
	for i, v := range values {
		values[i] = c.distance(v)
	}
	values = slices.DeleteFunc(values, func(v float64) bool { return v == 0 })
	if len(values) > 0 {
		s.sort(values)
		// Rounding down passes over the largest, however few there are.
		c.spread = values[int(spreadQuantile*float64(len(values)-1))] / normalQuantile
	}
	return c
}

// withoutGaps moves the values that are not gaps to the front, and returns them.
func withoutGaps(values []float64) []float64 { return slices.DeleteFunc(values, math.IsNaN) }

// distance returns how far v is from the median, or 0 if that is only rounding.
func (c columnScale) distance(v float64) float64 {
	if d := math.Abs(v - c.median); d > rounding*math.Abs(c.median) {
		return d
	}
	return 0
}

// scaled returns v in spreads from the median. Far values are drawn in and not clipped,
// so they neither swamp the other rows nor become equal.
func (c columnScale) scaled(v float64) float64 {
	if c.spread == 0 {
		return 0
	}
	z := c.distance(v) / c.spread
	if z > linearLimit {
		z = linearLimit + math.Log1p(min(z, math.MaxFloat64)-linearLimit)
	}
	return math.Copysign(z, v-c.median)
}

// apply scales the rows of x in place.
func (scales columnScales) apply(x linalg.Matrix) {
	for i := range x.Rows {
		row := x.Row(i)
		for j, c := range scales {
			row[j] = c.scaled(row[j])
		}
	}
}

// eachColumn calls visit, in parallel, with a copy of each column of a followed by that of b.
func eachColumn(a, b linalg.Matrix, visit func(j int, values []float64, s *sorter)) {
	const batch = 8 // columns that share a buffer and a sorter, to spread the cost of making them
	parallel.Ranges(a.Cols, batch, func(lo, hi int) {
		values, s := make([]float64, a.Rows+b.Rows), new(sorter)
		for j := lo; j < hi; j++ {
			for i := range a.Rows {
				values[i] = a.At(i, j)
			}
			for i := range b.Rows {
				values[a.Rows+i] = b.At(i, j)
			}
			visit(j, values, s)
		}
	})
}
