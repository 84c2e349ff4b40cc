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
// pooled points when they are dealt at random. If H of them fall to the first sample,
// F − G is (H − EH)(n + m)/(nm). H is hypergeometric, and with j the least whole number above EH,
//
//	E|H − EH| = 2j(m − k + j)·P(H = j)/(n + m).
func meanGaps(n, m int) []float64 {
	size := n + m
	logFactorial, gaps := make([]float64, size+1), make([]float64, size)
	for i := range logFactorial {
		logFactorial[i], _ = math.Lgamma(float64(i + 1))
	}
	logChoose := func(n, k int) float64 { return logFactorial[n] - logFactorial[k] - logFactorial[n-k] }
	for k := 1; k < size; k++ {
		j := int(int64(k)*int64(n)/int64(size)) + 1
		chance := math.Exp(logChoose(n, j) + logChoose(m, k-j) - logChoose(size, k))
		gaps[k] = 2 * float64(j) * float64(m-k+j) * chance / (float64(n) * float64(m))
	}
	return gaps
}
