package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A spectrum views each component in its own axes W, in which Σ is the identity and
// its covariance is a diagonal c. There the semigroup acts on each coordinate alone.
type spectrum struct {
	axes       []linalg.Square
	modes      []mode        // those of the first component, then of the second, and so on
	level      []float64     // the logarithm of the component at the origin
	thinnest   float64       // the least c, which is a time
	widest     float64       // the greatest
	precision  linalg.Square // Σ⁻¹
	fromM      []float64     // origin − m
	originPull []float64     // (τ(T)Σ)⁻¹(origin − m)
}

// A mode is one axis of one component. With p = 1/c − 1/τ(T) and η = W(r − origin)/c,
// it holds 1/c, ½η², η and −½p. A diagonal W is folded into the last two.
type mode struct{ precision, constant, linear, square float64 }

func (b *Bridge) newSpectrum() *spectrum {
	k := len(b.mixture)
	s := &spectrum{
		axes: make([]linalg.Square, k), level: make([]float64, k),
		thinnest: math.Inf(1), precision: b.noise.Inverse(), fromM: linalg.Add(b.origin, -1, b.process.M),
	}
	s.originPull = linalg.Scale(1/b.spread, s.precision.MulVec(s.fromM))
	for k, part := range b.centred {
		variances, axes := b.noise.Pencil(b.joint.Shape(part.Covariance))
		s.axes[k], s.level[k] = axes, b.gaussians()[k].LogPeak()
		least := 0x1p-60 * slices.Max(variances) // below this an eigenvalue is rounding
		for i, mean := range axes.MulVec(part.Mean) {
			c, w := max(variances[i], least), 1.0
			if b.joint.Kind == forms.Diagonal {
				c, w = variances[i], axes.Data[i]
			}
			slope := mean / c
			s.modes = append(s.modes, mode{1 / c, slope * slope / 2, w * slope, w * w * (1/b.spread - 1/c) / 2})
			s.level[k] -= mean * mean / (2 * c)
			s.thinnest, s.widest = min(s.thinnest, c), max(s.widest, c)
		}
	}
	return s
}

// A semigroup holds log 𝒯ₜ[e^ψ] for one t. It is the log-sum of the forms coef at the
// point ζ = decay·(x − m) − lag·(origin − m), plus originPull·(ζ + ½ lag·(origin − m)).
type semigroup struct {
	*Bridge
	coef       linalg.Matrix
	decay, lag float64 // a(t), and 1 − τ(t)/τ(T)
}

// semigroupAt tabulates the semigroup. With D = lag + τ(t)/c, each coordinate μ of Wζ
// adds (ημ − ½pμ² + ½η²τ(t))/D − ½ log D to its component's form.
func (b *Bridge) semigroupAt(t float64, arena *block.Arena) semigroup {
	s, d, tau := b.spectrum(), b.Dim(), b.process.Spread(t)
	g := semigroup{b, arena.Matrix(len(b.mixture), b.joint.Size()), b.process.Decay(t), 1 - tau/b.spread}
	logs, products := arena.Zeros(len(s.axes)), arena.Floats(len(s.axes))
	for k := range s.axes {
		row, modes := g.coef.Row(k), s.modes[k*d:][:d]
		sum, product := shrink(row[1:], row[1+d:], modes, g.lag, tau)
		if !(product > 1e-200 && product < 1e200) { // one logarithm cannot serve them all
			product = 1
			for _, m := range modes {
				logs[k] -= math.Log(g.lag + tau*m.precision)
			}
		}
		row[0], products[k] = s.level[k]+tau*sum, product
	}
	kernel.AddLog(logs, products)
	for k, axes := range s.axes {
		row := g.coef.Row(k)
		if row[0] += logs[k] / 2; b.joint.Kind == forms.Full {
			back, square := axes.T(), linalg.Diagonal(linalg.Scale(2, row[1+d:][:d]))
			b.joint.Pack(row, forms.Quadratic{Const: row[0], Linear: back.MulVec(row[1:][:d]), Square: back.Sandwich(square)})
		}
	}
	return g
}

// shrink divides each mode by its D. It returns the sum of the constants and the product of the 1/D.
func shrink(linear, square []float64, modes []mode, lag, tau float64) (sum, product float64) {
	linear, square, product = linear[:len(modes)], square[:len(modes)], 1
	for i := range modes {
		m := &modes[i]
		factor := 1 / (lag + tau*m.precision)
		linear[i], square[i] = m.linear*factor, m.square*factor
		sum, product = sum+m.constant*factor, product*factor
	}
	return sum, product
}

// terms returns the components' terms at the columns of x. Its Points are ζ.
func (g *semigroup) terms(x linalg.Matrix, arena *block.Arena) (terms forms.Block) {
	terms.Init(g.joint, g.coef.Rows, x.Cols, arena)
	scale, shift := arena.Floats(x.Rows), arena.Floats(x.Rows)
	for i, v := range g.spectrum().fromM {
		scale[i], shift[i] = g.decay, -g.lag*v
	}
	kernel.Affine(terms.Points, x, g.process.M, scale, shift)
	terms.Eval(g.coef)
	terms.Softmax()
	return terms
}

// LogSemigroup sets dst[i] to log 𝒯ₜ[e^ψ] at point i, for t ≥ 0. Past the horizon it may be +Inf.
func (b *Bridge) LogSemigroup(dst, points []float64, t float64) {
	arena := block.Borrow()
	defer arena.Return()
	g, s := b.semigroupAt(t, arena), b.spectrum()
	finite := g.lag+b.process.Spread(t)/s.widest > 0 // as it is for any t ≤ T
	constant := g.lag * linalg.Dot(s.originPull, s.fromM) / 2
	b.overPoints(dst, points, func(values []float64, x linalg.Matrix, arena *block.Arena) {
		terms := g.terms(x, arena)
		linalg.Mul(linalg.Repeat(values, 1), linalg.Repeat(s.originPull, 1), terms.Points)
		for j, v := range terms.LogSum() {
			if values[j] += v + constant; !finite {
				values[j] = math.Inf(1)
			}
		}
	})
}

// drift sets each column of dst to the controlled drift at x, at time t. It is an sde.Drift.
func (b *Bridge) drift(dst, x linalg.Matrix, t float64) {
	arena := block.Borrow()
	defer arena.Return()
	g, rate := b.semigroupAt(b.process.T-t, arena), b.process.B
	constant := arena.Floats(x.Rows)
	for i, v := range b.spectrum().fromM {
		constant[i] = rate*b.process.M[i] + g.decay*v/b.spread
	}
	mark, width := arena.Mark(), b.joint.Width(len(b.mixture))
	for lo := 0; lo < x.Cols; lo += width {
		x, dst := x.ColRange(lo, min(lo+width, x.Cols)), dst.ColRange(lo, min(lo+width, x.Cols))
		terms := g.terms(x, arena)
		terms.Gradient(dst, g.coef)
		pull, scale := block.Factor(b.process.Sigma, dst, arena)
		kernel.CombineRows(dst, -rate, x, 0, x, g.decay, pull, scale, constant)
		arena.Rewind(mark)
	}
}
