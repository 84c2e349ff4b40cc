package cluster

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// Prototypes runs k-means on standardised points, from k of them that are evenly spread. It returns
// the centres that stand for at least three points, their shares, and a variance to smooth them by.
func Prototypes(points linalg.Matrix, k int) (centres [][]float64, shares []float64, variance float64) {
	const steps, leastPoints = 5, 3
	d := points.Cols
	means, counts := rowset.New(points, nil).AtMost(k, 0).Points(), []float64(nil)
	squares := make([]float64, points.Rows)
	for step := range steps {
		nearest := nearestOf(squares, points, means)
		sums := linalg.New(means.Rows, d)
		counts = make([]float64, means.Rows)
		for i, c := range nearest {
			counts[c]++
			linalg.AddTo(sums.Row(c), 1, points.Row(i))
		}
		// The points of a centre that is dropped join the others, and at the last step are left out.
		centres, shares = nil, nil
		for c, count := range counts {
			if count >= leastPoints || count > 0 && step == 0 {
				centres, shares = append(centres, linalg.Scale(1/count, sums.Row(c))), append(shares, count/float64(points.Rows))
			}
		}
		if centres == nil {
			return [][]float64{make([]float64, d)}, []float64{1}, float64(d)
		}
		means = linalg.View(slices.Concat(centres...), d)
	}
	slices.Sort(squares)
	return centres, shares, (squares[len(squares)/2] + 1e-3*float64(d)) / 2 // the floor is for points that mostly coincide
}

// nearestOf returns the nearest mean to each point, and sets squares to its squared distance.
func nearestOf(squares []float64, points, means linalg.Matrix) []int {
	nearest, columns, halves := make([]int, points.Rows), means.T(), make([]float64, means.Rows)
	for c := range halves {
		halves[c] = linalg.Dot(means.Row(c), means.Row(c)) / 2
	}
	parallel.Ranges(points.Rows, 64, func(lo, hi int) {
		arena := block.Borrow()
		defer arena.Return()
		dots := arena.Matrix(hi-lo, means.Rows)
		linalg.Mul(dots, points.RowRange(lo, hi), columns)
		for i := lo; i < hi; i++ {
			least := math.Inf(1)
			for c, dot := range dots.Row(i - lo) {
				if halves[c]-dot < least {
					nearest[i], least = c, halves[c]-dot
				}
			}
			squares[i] = max(0, 2*least+linalg.Dot(points.Row(i), points.Row(i)))
		}
	})
	return nearest
}
