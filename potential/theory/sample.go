package theory

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// withoutWild returns the rows that a fit would use, and the numbers of the others.
func withoutWild(rows []float64, width int) (inliers linalg.Matrix, wild []int, err error) {
	if wild, err = fit.WildRows(fit.Table{Rows: rows, Width: width}); err != nil || len(wild) == 0 {
		return linalg.View(rows, width), nil, err
	}
	kept, next := make([]float64, 0, len(rows)), 0
	for _, i := range wild {
		kept, next = append(kept, rows[next*width:i*width]...), i+1
	}
	return linalg.View(append(kept, rows[next*width:]...), width), wild, nil
}

// moments returns the mean and the variance of each coordinate, and the variance along
// the principal axis, which power iteration approaches from below.
func moments(points linalg.Matrix) (mean, variances []float64, principal float64) {
	columns, n := points.T(), float64(points.Rows)
	for j := range columns.Rows {
		mean = append(mean, kernel.Sum(columns.Row(j))/n)
	}
	kernel.Affine(columns, columns, mean, nil, nil)
	for j := range columns.Rows {
		variances = append(variances, linalg.Dot(columns.Row(j), columns.Row(j))/n)
	}
	axis := linalg.New(1, points.Cols)
	rng.New(0).Normals(axis)
	principal = slices.Max(variances)
	for i := 0; i < 12 && maxAbs(axis.Data) > 0; i++ {
		x := linalg.Scale(1/maxAbs(axis.Data), axis.Data)
		axis = linalg.Repeat(x, 1).Times(columns).TimesT(columns)
		principal = max(principal, linalg.Dot(x, axis.Data)/linalg.Dot(x, x)/n)
	}
	return mean, variances, principal
}

// heaviestTail returns the least tailIndex of a coordinate, and that coordinate.
func heaviestTail(points linalg.Matrix) (index float64, coordinate int) {
	indices := make([]float64, points.Cols)
	parallel.For(points.Cols, func(j int) { indices[j] = tailIndex(points.ColRange(j, j+1).Clone().Data) })
	index = math.NaN()
	for j, v := range indices {
		if v < index || math.IsNaN(index) {
			index, coordinate = v, j
		}
	}
	return index, coordinate
}

// tailIndex estimates α in P(|X − median| > x) ≈ x^(−α), and overwrites the values.
//
// Under such a law the k-th furthest value lies 2^(1/α) times as far out as the 2k-th. The
// median over k = 2, 4, 8, … is not misled by a far mode, which makes one wide gap only.
func tailIndex(values []float64) float64 {
	slices.Sort(values)
	median := quantile(values, 0.5)
	values = slices.DeleteFunc(values, func(v float64) bool { return v == median })
	for i, v := range values {
		values[i] = math.Abs(v - median)
	}
	slices.Sort(values)
	var gaps []float64
	for n, k := len(values), 2; 10*k <= n+1; k *= 2 {
		gaps = append(gaps, math.Log2(values[n-k]/values[n-2*k]))
	}
	if len(gaps) < 3 {
		return math.NaN()
	}
	slices.Sort(gaps)
	return 1 / quantile(gaps, 0.5)
}

// plainlyHeavy reports whether a tail index from n rows is clearly below 2, where the variance ceases to exist.
func plainlyHeavy(index float64, n int) bool { return 1/index > 0.5+50/float64(n) }
