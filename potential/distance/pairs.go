package distance

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

const (
	groupSize = 96 // the pairs of two groups of rows make a tile, which fits in the cache
	lanes     = 32 // tiles are added up in this many sums, however many threads there are
)

// A group is a run of rows from one sample.
type group struct {
	sample, first   int
	rows, columns   linalg.Matrix // x, and −2xᵀ
	squares, length []float64     // ‖x‖² and ‖x‖ of each row
	far             []int         // the rows so far out that their squares would swamp a small distance
}

// A kernelFunc is a positive semidefinite kernel. It fills the tile dst from the squared
// distances between the rows of x and y. Neither matrix has gaps.
type kernelFunc func(dst, squared linalg.Matrix, x, y *group)

// energyKernel is ‖x‖ + ‖y‖ − ‖x − y‖, whose squared MMD is the energy distance. The
// first two terms cancel from the result, and keep a wild row's entries small until then.
func energyKernel(dst, squared linalg.Matrix, x, y *group) {
	kernel.Sqrt(dst.Data, squared.Data)
	kernel.Combine(dst, -1, dst, 1, linalg.Repeat(y.length, dst.Rows), 0, dst)
	kernel.Affine(dst, dst, nil, nil, x.length)
}

func gaussianKernel(bandwidth float64) kernelFunc {
	rate := slices.Repeat([]float64{-0.5 / max(bandwidth*bandwidth, 1e-300)}, groupSize)
	return func(dst, squared linalg.Matrix, _, _ *group) {
		kernel.Affine(dst, squared, nil, rate[:dst.Rows], nil)
		kernel.Exp(dst.Data, dst.Data)
	}
}

// discrepancies returns the unbiased squared MMD under each kernel, and its floor if asked.
func (p pool) discrepancies(floors bool, kernels ...kernelFunc) []Estimate {
	groups := p.groups()
	sums := make([][]pairSum, min(lanes, len(groups)))
	parallel.For(len(sums), func(lane int) {
		arena := block.Borrow()
		defer arena.Return()
		first, second := arena.Floats(groupSize*groupSize), arena.Floats(groupSize*groupSize)
		own := p.newPairSums(len(kernels), floors)
		for i := lane; i < len(groups); i += lanes {
			for j := i; j < len(groups); j++ {
				x, y := &groups[i], &groups[j]
				size := x.rows.Rows * y.rows.Rows
				squared, tile := linalg.View(first[:size], y.rows.Rows), linalg.View(second[:size], y.rows.Rows)
				squaredDistances(squared, x, y)
				for k, fill := range kernels {
					fill(tile, squared, x, y)
					own[k].add(tile, x, y)
				}
			}
		}
		sums[lane] = own
	})
	estimates := make([]Estimate, len(kernels))
	for k := range kernels {
		total := sums[0][k]
		for _, lane := range sums[1:] {
			total.merge(lane[k])
		}
		estimates[k] = total.estimate(p.n, p.m)
	}
	return estimates
}

func (p pool) groups() (groups []group) {
	squares, length := make([]float64, p.rows.Rows), make([]float64, p.rows.Rows)
	for i := range squares {
		squares[i] = linalg.Dot(p.rows.Row(i), p.rows.Row(i))
	}
	kernel.Sqrt(length, squares)
	far := 1e6 * positiveQuantile(squares, 0.25)
	for sample, span := range [][2]int{{0, p.n}, {p.n, p.n + p.m}} {
		for lo := span[0]; lo < span[1]; lo += groupSize {
			hi := min(lo+groupSize, span[1])
			g := group{sample: sample, first: lo, rows: p.rows.RowRange(lo, hi), squares: squares[lo:hi], length: length[lo:hi]}
			g.columns = g.rows.T()
			g.columns.Data = linalg.Scale(-2, g.columns.Data)
			for i, square := range g.squares {
				if square > far {
					g.far = append(g.far, i)
				}
			}
			groups = append(groups, g)
		}
	}
	return groups
}

// squaredDistances uses ‖x‖² + ‖y‖² − 2x·y, which is a matrix product, for all but pairs of far rows.
func squaredDistances(dst linalg.Matrix, x, y *group) {
	kernel.Affine(dst, linalg.Repeat(y.squares, dst.Rows), nil, nil, x.squares)
	kernel.Mul(dst, x.rows, y.columns, kernel.Add)
	for _, i := range x.far {
		for _, j := range y.far {
			dst.Row(i)[j] = squaredDistance(x.rows.Row(i), y.rows.Row(j))
		}
	}
}

// A pairSum adds up a kernel over unordered pairs of different rows.
type pairSum struct {
	sums    [3]float64 // within the first sample, between the two, and within the second
	squares float64    // of the kernel's square
	byRow   []float64  // over the pairs that each row is in; nil if no floor is wanted
	ones    []float64
}

func (p pool) newPairSums(n int, floors bool) []pairSum {
	sums := make([]pairSum, n)
	for k := range sums {
		if floors {
			sums[k] = pairSum{byRow: make([]float64, p.rows.Rows), ones: slices.Repeat([]float64{1}, groupSize)}
		}
	}
	return sums
}

func (t *pairSum) add(tile linalg.Matrix, x, y *group) {
	if x == y {
		for i := range tile.Rows {
			clear(tile.Row(i)[:i+1])
		}
	}
	t.sums[x.sample+y.sample] += kernel.Sum(tile.Data)
	if t.byRow == nil {
		return
	}
	t.squares += kernel.Dot(tile.Data, tile.Data)
	kernel.AddDots(linalg.View(t.byRow[x.first:][:tile.Rows], 1), tile, linalg.Repeat(t.ones[:tile.Cols], 1))
	kernel.Mul(linalg.Repeat(t.byRow[y.first:][:tile.Cols], 1), linalg.Repeat(t.ones[:tile.Rows], 1), tile, kernel.Add)
}

func (t *pairSum) merge(other pairSum) {
	linalg.AddTo(t.sums[:], 1, other.sums[:])
	linalg.AddTo(t.byRow, 1, other.byRow)
	t.squares += other.squares
}

// estimate returns the U-statistic. Its variance over the deals of N = n + m rows is
//
//	2 (1/(n(n − 1)) + 2/(nm) + 1/(m(m − 1))) · S/(N(N − 3)),
//
// where S is the sum of squares that is left in the kernel's matrix, off its diagonal,
// once the best-fitting effect of each row and column is taken out.
func (t *pairSum) estimate(first, second int) Estimate {
	n, m := float64(first), float64(second)
	weights := []float64{2 / (n * (n - 1)), -2 / (n * m), 2 / (m * (m - 1))}
	e := Estimate{Value: linalg.Dot(weights, t.sums[:]), Rows: [2]int{first, second}}
	if t.byRow != nil {
		size, total := n+m, kernel.Sum(t.byRow)
		left := 2*t.squares - 2*linalg.Dot(t.byRow, t.byRow)/(size-2) + total*total/((size-1)*(size-2))
		e.Floor = math.Sqrt((weights[0] - 2*weights[1] + weights[2]) * max(left, 0) / (size * (size - 3)))
	}
	return e
}
