package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
)

// A lattice is the trapezoid rule for g on a cube of starts, x = A·n for whole numbers
// |nᵢ| ≤ reach. There e^(u·y) is e^(ū·y) times the product of the powers e^(aᵢnᵢ), where
// a = AᵀGy. So the rule is a polynomial, and takes one multiplication for each node.
type lattice struct {
	reach    int
	weights  []float64     // N(x)/c(u) times the volume of a cell, over e^logScale; the last nᵢ runs fastest
	logScale float64       // makes the largest weight 1
	rates    linalg.Matrix // the rows that take y to a, and then ū
}

// maxExponent keeps the weights and the powers of a lattice within the range of a float64.
const maxExponent = 690

func (in *integrator) newLattice(spacing float64, reach int) *lattice {
	d, side := in.Dim(), 2*reach+1
	cube := peak{center: make([]float64, d), root: quad.Mirror(d).Scale(spacing)}
	l := &lattice{
		reach: reach, weights: make([]float64, int(math.Pow(float64(side), float64(d)))),
		rates: linalg.View(slices.Concat(cube.root.T().Times(in.gain).Data, in.tiltOf(cube.center)), d),
	}
	parallel.Ranges(len(l.weights), 1024, func(lo, hi int) {
		arena := block.Borrow()
		defer arena.Return()
		n := arena.Matrix(d, hi-lo)
		for j := range n.Cols {
			for i, rest := d-1, lo+j; i >= 0; i, rest = i-1, rest/side {
				n.Row(i)[j] = float64(rest%side - reach)
			}
		}
		in.logIntegrand(l.weights[lo:hi], cube.center, cube, n, arena)
	})
	top := largest(l.weights)
	l.logScale = top + float64(d)*math.Log(spacing/math.Sqrt(2*math.Pi))
	for j, v := range l.weights {
		if l.weights[j] = 0; v-top > -maxExponent {
			l.weights[j] = math.Exp(v - top)
		}
	}
	return l
}

// apply returns the rule's log g at each column of y, or NaN where the powers are out of range.
func (l *lattice) apply(y linalg.Matrix, arena *block.Arena) []float64 {
	d, side := y.Rows, 2*l.reach+1
	rates, exponent, sums := arena.Matrix(d+1, y.Cols), arena.Zeros(y.Cols), arena.Floats(y.Cols)
	linalg.Mul(rates, l.rates, y)
	powers := arena.Matrix(d*side, y.Cols)
	for i := range d {
		axis, ratio := powers.RowRange(i*side, (i+1)*side), arena.Matrix(1, y.Cols)
		for j, a := range rates.Row(i) {
			if exponent[j] += math.Abs(a) * float64(l.reach); exponent[j] > maxExponent {
				a = 0
			}
			axis.Row(0)[j], ratio.Data[j] = math.Exp(-a*float64(l.reach)), math.Exp(a)
		}
		for n := 1; n < side; n++ {
			kernel.Hadamard(axis.RowRange(n, n+1), axis.RowRange(n-1, n), ratio)
		}
	}
	contract(sums, l.weights, powers, side, arena)
	values := rates.Row(d)
	for j, sum := range sums {
		// The weights that were too small to keep must be as nothing beside the sum.
		if logSum := math.Log(sum); max(exponent[j], exponent[j]+40-logSum) <= maxExponent {
			values[j] += l.logScale + logSum
		} else {
			values[j] = math.NaN()
		}
	}
	return values
}

// contract sets dst to the sum of a cube of weights times their powers, which take side rows for each axis.
func contract(dst, weights []float64, powers linalg.Matrix, side int, arena *block.Arena) {
	if powers.Rows == side {
		linalg.Mul(linalg.Repeat(dst, 1), linalg.Repeat(weights, 1), powers)
		return
	}
	defer arena.Rewind(arena.Mark())
	slabs, inner, later := linalg.View(weights, len(weights)/side), arena.Matrix(side, len(dst)), powers.RowRange(side, powers.Rows)
	if later.Rows == side {
		linalg.Mul(inner, slabs, later)
	} else {
		for n := range side {
			contract(inner.Row(n), slabs.Row(n), later, side, arena)
		}
	}
	clear(dst)
	kernel.AddHadamard(linalg.Repeat(dst, side), inner, powers.RowRange(0, side))
}
