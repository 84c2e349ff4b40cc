package potential

import (
	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// The forks of a caller's stream. Changing them would change what every seed draws.
const (
	startFork = iota + 1
	endFork
	pathFork
)

// newDrawTable gives each component a row with what a draw r + Cu + Lz needs: r, C and Lᵀ.
func (b *Bridge) newDrawTable() linalg.Matrix {
	var rows []float64
	for k, c := range b.mixture {
		rows = append(rows, c.Mean...)
		rows = append(rows, b.layout.Shape(c.Covariance).Data...)
		rows = append(rows, b.layout.Shape(b.factors[k].L.T()).Data...)
	}
	return linalg.View(rows, len(rows)/len(b.mixture))
}

// meanEnd sets each column of dst to the mean of π(· | x), which is the gradient of log c.
func (b *Bridge) meanEnd(dst, x linalg.Matrix, arena *block.Arena) {
	defer arena.Rewind(arena.Mark())
	start := b.start(x, arena)
	start.Gradient(dst, b.startForms())
	kernel.Affine(dst, dst, nil, nil, b.origin)
}

// drawEnd sets each column of dst to a draw from π(· | x). Columns past the first n
// are padding, and get any finite value.
func (b *Bridge) drawEnd(dst, x linalg.Matrix, n int, stream rng.Stream, arena *block.Arena) {
	defer arena.Rewind(arena.Mark())
	stream = stream.Fork(endFork)
	start := b.start(x, arena)
	level, chosen := arena.Floats(x.Cols), arena.Ints(x.Cols)
	stream.Uniforms(level)
	kernel.Hadamard(linalg.Repeat(level, 1), linalg.Repeat(level, 1), linalg.Repeat(start.Sum, 1))
	kernel.Choose(chosen, start.Terms, level)
	noise := arena.Matrix(x.Rows, x.Cols)
	stream.NormalColumns(noise)
	if b.layout.Kind == forms.Diagonal {
		b.drawDiagonal(dst, start.Points, noise, chosen, arena)
	} else {
		b.drawFull(dst, start.Points, noise, chosen[:n], arena)
	}
}

func (b *Bridge) drawDiagonal(dst, tilt, noise linalg.Matrix, chosen []int, arena *block.Arena) {
	d, table := b.Dim(), b.drawTable()
	factor := arena.Matrix(d, dst.Cols)
	kernel.Gather(dst, table.ColRange(0, d), chosen)
	kernel.Gather(factor, table.ColRange(d, 2*d), chosen)
	kernel.AddHadamard(dst, factor, tilt)
	kernel.Gather(factor, table.ColRange(2*d, 3*d), chosen)
	kernel.AddHadamard(dst, factor, noise)
}

// drawFull sorts the points by component, so that each component's draws are one
// matrix product: of the rows (1, u, z) with the component's row of the table.
func (b *Bridge) drawFull(dst, tilt, noise linalg.Matrix, chosen []int, arena *block.Arena) {
	d, n, table := b.Dim(), len(chosen), b.drawTable()
	inputs := arena.Matrix(n, 2*d)
	kernel.Transpose(inputs.ColRange(0, d), tilt.ColRange(0, n))
	kernel.Transpose(inputs.ColRange(d, 2*d), noise.ColRange(0, n))

	next := arena.Ints(len(b.mixture) + 1) // where each component's next point goes
	clear(next)
	for _, k := range chosen {
		next[k+1]++
	}
	for k := range b.mixture {
		next[k+1] += next[k]
	}
	sorted, place := arena.Matrix(n, 1+2*d), arena.Ints(dst.Cols)
	clear(place)
	for j, k := range chosen {
		row := sorted.Row(next[k])
		row[0] = 1
		copy(row[1:], inputs.Row(j))
		place[j] = next[k]
		next[k]++
	}

	ends, lo := arena.Matrix(n, d), 0
	for k, hi := range next[:len(b.mixture)] {
		if hi > lo {
			linalg.Mul(ends.RowRange(lo, hi), sorted.RowRange(lo, hi), linalg.View(table.Row(k), d))
		}
		lo = hi
	}
	kernel.Gather(dst, ends, place)
}
