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

// A drawTable holds what a draw r + Cu + Lz needs, in one of two shapes.
type drawTable struct {
	lines []line          // of diagonal components: for each coordinate, one for each component
	full  []linalg.Matrix // for each component, the rows of r, C and Lᵀ
}

type line struct{ r, c, l float64 }

func (b *Bridge) newDrawTable() *drawTable {
	t, n := new(drawTable), len(b.mixture)
	if b.layout.Kind == forms.Diagonal {
		t.lines = make([]line, n*b.Dim())
	}
	for k, c := range b.mixture {
		root := b.factors[k].L
		if t.lines == nil {
			t.full = append(t.full, linalg.View(slices.Concat(c.Mean, c.Covariance.Full().Data, root.T().Full().Data), b.Dim()))
			continue
		}
		for i, r := range c.Mean {
			t.lines[i*n+k] = line{r, c.Covariance.Data[i], root.Data[i]}
		}
	}
	return t
}

// meanEnd sets each column of dst to the mean of π(· | x), which is the gradient of log c.
func (b *Bridge) meanEnd(dst, x linalg.Matrix, arena *block.Arena) {
	defer arena.Rewind(arena.Mark())
	start := b.start(&x, arena)
	start.Gradient(dst, b.startForms())
	kernel.Affine(dst, dst, nil, nil, b.origin)
}

// drawEnd sets each column of dst to a draw from π(· | x). Columns past the first n
// are padding, and get any finite value.
func (b *Bridge) drawEnd(dst, x *linalg.Matrix, n int, stream rng.Stream, arena *block.Arena) {
	defer arena.Rewind(arena.Mark())
	stream = stream.Fork(endFork)
	var tilt linalg.Matrix
	noise, levels := arena.Matrix(x.Rows, x.Cols), arena.Floats(x.Cols)
	stream.Uniforms(levels)
	chosen := b.choose(&tilt, x, n, levels, arena)
	stream.NormalColumns(noise)
	if b.layout.Kind == forms.Diagonal {
		b.drawDiagonal(dst, &tilt, &noise, chosen)
	} else {
		b.drawFull(*dst, tilt, noise, chosen[:n], arena)
	}
}

func (b *Bridge) drawDiagonal(dst, tilt, noise *linalg.Matrix, chosen []int) {
	all, n := b.drawTable().lines, len(chosen)
	for i := range dst.Rows {
		drawLines(dst.Data[i*dst.Stride:][:n], tilt.Data[i*tilt.Stride:], noise.Data[i*noise.Stride:], chosen, all[i*len(b.mixture):])
	}
}

func drawLines(y, u, z []float64, chosen []int, lines []line) {
	y, u, z = y[:len(chosen)], u[:len(chosen)], z[:len(chosen)]
	for j, k := range chosen {
		l := &lines[k]
		y[j] = l.r + l.c*u[j] + l.l*z[j]
	}
}

// drawFull sorts the points by component, so that each component's draws are one
// matrix product: of the rows (1, u, z) with the component's row of the table.
func (b *Bridge) drawFull(dst, tilt, noise linalg.Matrix, chosen []int, arena *block.Arena) {
	d, n, table := b.Dim(), len(chosen), b.drawTable().full
	next := arena.Ints(len(b.mixture) + 1) // where each component's next point goes
	clear(next)
	for _, k := range chosen {
		next[k+1]++
	}
	for k := range b.mixture {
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
	for k, hi := range next[:len(b.mixture)] {
		if hi > lo {
			kernel.Mul(rows.RowRange(lo, hi), sorted.ColRange(lo, hi), table[k], kernel.TransposeA)
		}
		lo = hi
	}
	kernel.Gather(dst, rows, place)
}
