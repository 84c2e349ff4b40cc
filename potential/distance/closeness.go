package distance

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// Every new row is measured against every real one, so these bound the time.
const (
	closenessRows  = 2000    // new ones, which measure a share to about 0.01
	referenceCells = 500_000 // of each real table
)

// Closeness returns the share of the new rows that lie nearer to a training row than to any of
// as many unseen rows, with a tie as a half. It is ½ if the new rows owe nothing to single training
// rows, and more if they copy them. Its floor is its standard deviation over the deals of the real
// rows, and its Rows count the new rows and those of each real table.
//
// Numbers are scaled as by [ScaleColumns]. Two levels lie 1 apart, and so do a gap and a value.
// Of the options, it uses Categories and Seed.
func Closeness(rows, training, unseen []float64, width int, o TableOptions) (Estimate, error) {
	x, a, b := linalg.View(rows, width), linalg.View(training, width), linalg.View(unseen, width)
	if err := cmp.Or(check("new", x, true), check("training", a, true), check("unseen", b, true)); err != nil {
		return Estimate{}, err
	}
	random, size := rng.New(o.Seed).Rand(), min(a.Rows, b.Rows, max(2, referenceCells/width))
	x, a, b = subsample(x, closenessRows, random), subsample(a, size, random), subsample(b, size, random)
	all, isCategory := slices.Concat(a.Data, b.Data, x.Data), o.isCategory(width)
	for j, scale := range newColumnScales(a, b) {
		for i := j; i < len(all); i += width {
			if !isCategory[j] && !math.IsNaN(all[i]) {
				all[i] = scale.scaled(all[i])
			}
		}
	}
	scaled, nearest := linalg.View(all, width), make([]int, x.Rows)
	parallel.For(x.Rows, func(i int) {
		row := scaled.Row(2*size + i)
		inA, toA := nearestRow(row, scaled.RowRange(0, size), isCategory)
		inB, toB := nearestRow(row, scaled.RowRange(size, 2*size), isCategory)
		switch {
		case toA < toB:
			nearest[i] = inA
		case toB < toA:
			nearest[i] = size + inB
		default:
			nearest[i] = 2 * size
		}
	})
	// The new rows that share a nearest row change sides together, as it does.
	counts := make([]float64, 2*size+1) // the last is of ties
	for _, k := range nearest {
		counts[k]++
	}
	untied, pooled := counts[:2*size], float64(2*size)
	variance := (pooled*linalg.Dot(untied, untied) - math.Pow(kernel.Sum(untied), 2)) / (4 * (pooled - 1))
	e := Estimate{kernel.Sum(counts[:size]) + counts[2*size]/2, math.Sqrt(variance), [2]int{x.Rows, size}}
	return e.times(1 / float64(x.Rows)), nil
}

// nearestRow returns the index of the row of x that is nearest to row, and their squared distance.
func nearestRow(row []float64, x linalg.Matrix, isCategory []bool) (index int, least float64) {
	least = math.Inf(1)
	for i := range x.Rows {
		sum := 0.0
		for j, v := range x.Row(i) {
			if d := v - row[j]; !isCategory[j] && !math.IsNaN(d) {
				sum += d * d
			} else if d != 0 && !(math.IsNaN(v) && math.IsNaN(row[j])) {
				sum++
			}
			if sum >= least {
				break
			}
		}
		if sum < least {
			index, least = i, sum
		}
	}
	return index, least
}
