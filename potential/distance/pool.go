package distance

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// A pool is the rows of two samples, moved to lie about the origin and scaled into [−1, 1].
type pool struct {
	rows linalg.Matrix // the first sample, then the second
	n, m int           // their sizes
	unit float64       // the length, in the data's units, that became 1
}

// newPool copies the rows of a and b, and applies the scales if there are any.
func newPool(a, b linalg.Matrix, scales columnScales) pool {
	p := pool{rows: linalg.View(slices.Concat(a.Data, b.Data), a.Cols), n: a.Rows, m: b.Rows}
	scales.apply(p.rows)
	center, reach := roughMedian(p.rows), 0x1p-1000
	for i := range p.rows.Rows {
		row := p.rows.Row(i)
		for j := range row {
			row[j] -= center[j]
			if size := math.Abs(row[j]); size > reach {
				reach = size
			}
		}
	}
	_, exponent := math.Frexp(reach)
	p.unit = math.Ldexp(1, exponent) // a power of two rounds nothing
	scale := 1 / p.unit
	for i := range p.rows.Data {
		p.rows.Data[i] *= scale
	}
	return p
}

// roughMedian returns the median of each column over a few evenly spaced rows. Unlike
// the mean, it stays among the rows when one of them is wild.
func roughMedian(x linalg.Matrix) []float64 {
	center, column := make([]float64, x.Cols), make([]float64, min(x.Rows, 63))
	for j := range center {
		for i := range column {
			column[i] = x.At(int(int64(i)*int64(x.Rows)/int64(len(column))), j)
		}
		slices.Sort(column)
		center[j] = column[len(column)/2]
	}
	return center
}

// medianDistance returns the median distance between rows that differ, or 0 if none do.
// A large pool is judged by random pairs.
func (p pool) medianDistance(random *rand.Rand) float64 {
	const enough = 1 << 15
	size := p.rows.Rows
	var pairs [][2]int
	if float64(size)*float64(size-1)/2 <= enough {
		for i := range size {
			for j := range i {
				pairs = append(pairs, [2]int{i, j})
			}
		}
	} else {
		// Every row is in a pair, so a lone row that differs is found.
		for k := range max(enough, size) {
			i := k % size
			pairs = append(pairs, [2]int{i, (i + 1 + int(random.Int64N(int64(size-1)))) % size})
		}
	}
	squares := make([]float64, len(pairs))
	parallel.Ranges(len(pairs), 1024, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			squares[k] = squaredDistance(p.rows.Row(pairs[k][0]), p.rows.Row(pairs[k][1]))
		}
	})
	return math.Sqrt(positiveQuantile(squares, 0.5))
}

// positiveQuantile returns a quantile of the positive entries of x, or 0 if there are none.
func positiveQuantile(x []float64, probability float64) float64 {
	x = slices.DeleteFunc(slices.Clone(x), func(v float64) bool { return v <= 0 })
	if len(x) == 0 {
		return 0
	}
	new(sorter).sort(x)
	return x[int(probability*float64(len(x)))]
}

func squaredDistance(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}
