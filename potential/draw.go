package potential

import (
	"slices"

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
// If they are diagonal, the three entries of a coordinate lie together.
func (t *tables) newDrawTable() *linalg.Matrix {
	d := t.layout.Dim
	table := linalg.New(len(t.mixture), d+2*len(t.layout.Shape(t.mixture[0].Covariance).Data))
	for k, c := range t.mixture {
		row, root := table.Row(k), must(c.Covariance.Cholesky()).L
		if t.layout.Kind == forms.Full {
			copy(row, slices.Concat(c.Mean, c.Covariance.Full().Data, root.T().Full().Data))
			continue
		}
		for i, r := range c.Mean {
			row[3*i], row[3*i+1], row[3*i+2] = r, c.Covariance.Data[i], root.Data[i]
		}
	}
	return &table
}

// draw sets each column of dst to a draw from the mixture under that column's tilt, and
// returns the components that it chose. Columns past the first n are padding, and get any finite value.
func (t *tables) draw(dst, tilt *linalg.Matrix, n int, stream rng.Stream, arena *block.Arena) (chosen []int) {
	noise, levels := arena.Matrix(dst.Rows, dst.Cols), arena.Floats(dst.Cols)
	stream.Uniforms(levels)
	chosen = t.choose(tilt, n, levels, arena)
	stream.NormalColumns(noise)
	if t.layout.Kind == forms.Diagonal {
		kernel.GatherPlanes(*dst, *t.drawTable(), chosen, *tilt, noise)
	} else {
		t.drawFull(*dst, *tilt, noise, chosen[:n], arena)
	}
	return chosen
}

// drawFull sorts the points by component, so that each component's draws are one
// matrix product: of the rows (1, u, z) with the component's row of the table.
func (t *tables) drawFull(dst, tilt, noise linalg.Matrix, chosen []int, arena *block.Arena) {
	d, n, table := t.layout.Dim, len(chosen), t.drawTable()
	next := arena.Ints(len(t.mixture) + 1) // where each component's next point goes
	clear(next)
	for _, k := range chosen {
		next[k+1]++
	}
	for k := range t.mixture {
		next[k+1] += next[k]
	}
	sorted, order, place := arena.Matrix(1+2*d, n), arena.Ints(n), arena.Ints(dst.Cols)
	clear(place[n:])
	for j, k := range chosen {
		sorted.Data[j], order[next[k]], place[j] = 1, j, next[k]
		next[k]++
	}
	rows := arena.Matrix(n, d)
	kernel.Transpose(rows, tilt.ColRange(0, n))
	kernel.Gather(sorted.RowRange(1, 1+d), rows, order)
	kernel.Transpose(rows, noise.ColRange(0, n))
	kernel.Gather(sorted.RowRange(1+d, 1+2*d), rows, order)

	lo := 0
	for k, hi := range next[:len(t.mixture)] {
		if hi > lo {
			kernel.Mul(rows.RowRange(lo, hi), sorted.ColRange(lo, hi), linalg.View(table.Row(k), d), kernel.TransposeA)
		}
		lo = hi
	}
	kernel.Gather(dst, rows, place)
}
