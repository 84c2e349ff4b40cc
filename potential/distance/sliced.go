package distance

import (
	"math"
	"sync"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// sliced returns the sliced Wasserstein distance, in the data's units.
func (p pool) sliced(directions int, stream rng.Stream) Estimate {
	lines := linalg.New(directions, p.rows.Cols)
	stream.Normals(lines)
	points, noise := p.rows.T(), meanGaps(p.n, p.m)
	values, floors := make([]float64, directions), make([]float64, directions)
	sorters := sync.Pool{New: func() any { return new(sorter) }}
	parallel.Ranges(directions, 4, func(lo, hi int) {
		arena, s := block.Borrow(), sorters.Get().(*sorter)
		defer arena.Return()
		defer sorters.Put(s)
		projected := arena.Matrix(hi-lo, points.Cols)
		kernel.Mul(projected, lines.RowRange(lo, hi), points, kernel.Set)
		for k := lo; k < hi; k++ {
			x, y := projected.Row(k - lo)[:p.n], projected.Row(k - lo)[p.n:]
			s.sort(x)
			s.sort(y)
			value, floor := wasserstein(x, y, noise)
			length := math.Sqrt(linalg.Dot(lines.Row(k), lines.Row(k)))
			values[k], floors[k] = value/length, floor/length
		}
	})
	return Estimate{kernel.Sum(values), kernel.Sum(floors), [2]int{p.n, p.m}}.times(p.unit / float64(directions))
}

// wasserstein returns ∫|F − G| for the distribution functions of the sorted samples x
// and y, and the same integral of noise[k], where k pooled points lie to the left.
func wasserstein(x, y, noise []float64) (value, floor float64) {
	n, m := int64(len(x)), int64(len(y))
	last := min(x[0], y[0])
	for i, j := 0, 0; i+j < len(noise); {
		u, v := math.MaxFloat64, math.MaxFloat64
		if i < len(x) {
			u = x[i]
		}
		if j < len(y) {
			v = y[j]
		}
		next, fromX := min(u, v), 0
		value += (next - last) * math.Abs(float64(int64(i)*m-int64(j)*n))
		floor += (next - last) * noise[i+j]
		if u <= v { // compiles to no branch, which would be a coin toss
			fromX = 1
		}
		i, j, last = i+fromX, j+1-fromX, next
	}
	return value / float64(n*m), floor
}

// meanGaps returns, for each k below n + m, the mean of |F − G| just past the k lowest
// pooled points when they are dealt at random.
func meanGaps(n, m int) []float64 {
	table, gaps := newLogFactorials(n+m), make([]float64, n+m)
	for k := range gaps {
		gaps[k] = table.meanGap(n, m, k)
	}
	return gaps
}

// logFactorials holds log i! at index i.
type logFactorials []float64

func newLogFactorials(last int) logFactorials {
	table := make(logFactorials, last+1)
	for i := range table {
		table[i], _ = math.Lgamma(float64(i + 1))
	}
	return table
}

// meanGap returns the mean difference between the shares that k given points have in samples
// of n and m, over the deals. If H of them fall to the first sample, the difference is
// (H − EH)(n + m)/(nm). H is hypergeometric, and with j the least whole number above EH,
//
//	E|H − EH| = 2j(m − k + j)·P(H = j)/(n + m).
func (table logFactorials) meanGap(n, m, k int) float64 {
	if k == 0 || k == n+m {
		return 0
	}
	logChoose := func(n, k int) float64 { return table[n] - table[k] - table[n-k] }
	j := int(int64(k)*int64(n)/int64(n+m)) + 1
	chance := math.Exp(logChoose(n, j) + logChoose(m, k-j) - logChoose(n+m, k))
	return 2 * float64(j) * float64(m-k+j) * chance / (float64(n) * float64(m))
}
