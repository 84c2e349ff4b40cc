package distance

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
)

// A Column compares the cells that two tables have in one column.
type Column struct {
	// Estimate is the Wasserstein distance of order 1, with a floor like that of the sliced
	// distance. Two levels of a category lie 1 apart, which makes it the total variation.
	Estimate
	Index int     // counted from 0
	Unit  float64 // the length that counts as 1: the spread, which is 0 for a constant, or 1 for a category or under ScaleNone

	// Error is the Kolmogorov–Smirnov distance, or the total variation for a category.
	// It is at most 1, and its floor is its mean over the deals.
	Error Estimate
	Gaps  [2]float64 // the share of each table's cells that are gaps
}

func compareColumns(a, b linalg.Matrix, o TableOptions) []Column {
	columns, isCategory := make([]Column, a.Cols), o.isCategory(a.Cols)
	fullNoise, factorials, bridges := meanGaps(a.Rows, b.Rows), newLogFactorials(a.Rows+b.Rows), newBrownianBridges()
	eachColumn(a, b, func(j int, values []float64, s *sorter) {
		x, y := withoutGaps(values[:a.Rows]), withoutGaps(values[a.Rows:])
		c := &columns[j]
		*c = Column{Estimate: unmeasured, Index: j, Unit: 1, Error: unmeasured}
		c.Gaps = [2]float64{float64(a.Rows-len(x)) / float64(a.Rows), float64(b.Rows-len(y)) / float64(b.Rows)}
		if len(x) == 0 || len(y) == 0 {
			return
		}
		if isCategory[j] {
			cells, count := rankLevels(slices.Concat(x, y), math.MaxInt)
			c.Error = totalVariation(cells[:len(x)], cells[len(x):], count, factorials)
			c.Estimate = c.Error
			return
		}
		if o.Scaling == ScaleColumns {
			scale := columnScales{newColumnScale(slices.Concat(x, y), s)}
			scale.apply(linalg.View(x, 1))
			scale.apply(linalg.View(y, 1))
			c.Unit = scale[0].spread
		}
		s.sort(x)
		s.sort(y)
		noise := fullNoise
		if len(x)+len(y) < len(values) {
			noise = meanGaps(len(x), len(y))
		}
		c.Value, c.Floor = wasserstein(x, y, noise)
		c.Rows, c.Error = [2]int{len(x), len(y)}, kolmogorovSmirnov(x, y, bridges)
	})
	return columns
}
