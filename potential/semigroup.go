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
	curvature  linalg.Matrix // p = 1/c − 1/τ(T), a row for each component
	slope      linalg.Matrix // η = W(r − origin)/c
	level      []float64     // the logarithm of the component at the origin
	thinnest   float64       // the least c, which is a time
	precision  linalg.Square // Σ⁻¹
	fromM      []float64     // origin − m
	originPull []float64     // (τ(T)Σ)⁻¹(origin − m)
}

func (b *Bridge) newSpectrum() *spectrum {
	k, d := len(b.mixture), b.Dim()
	s := &spectrum{
		axes: make([]linalg.Square, k), curvature: linalg.New(k, d), slope: linalg.New(k, d), level: make([]float64, k),
		thinnest: math.Inf(1), precision: b.noise.Inverse(), fromM: linalg.Add(b.origin, -1, b.process.M),
	}
	s.originPull = linalg.Scale(1/b.spread, s.precision.MulVec(s.fromM))
	for k, part := range b.centred {
		variances, axes := b.noise.Pencil(b.joint.Shape(part.Covariance))
		s.axes[k], s.level[k] = axes, b.logPeak(k)
		least := 0x1p-60 * slices.Max(variances) // below this an eigenvalue is rounding
		for i, mean := range axes.MulVec(part.Mean) {
			c := variances[i]
			if !axes.IsDiagonal() {
				c = max(c, least)
			}
			s.curvature.Row(k)[i], s.slope.Row(k)[i] = 1/c-1/b.spread, mean/c
			s.level[k] -= mean * mean / (2 * c)
			s.thinnest = min(s.thinnest, c)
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
	finite     bool    // always true for t ≤ T
}

// semigroupAt tabulates the semigroup. With D = 1 + τ(t)·p, each coordinate μ of Wζ
// adds (ημ − ½pμ² + ½η²τ(t))/D − ½ log D to its component's form.
func (b *Bridge) semigroupAt(t float64, arena *block.Arena) semigroup {
	s, d, tau := b.spectrum(), b.Dim(), b.process.Spread(t)
	g := semigroup{b, arena.Matrix(len(b.mixture), b.joint.Size()), b.process.Decay(t), 1 - tau/b.spread, true}
	for k, axes := range s.axes {
		row, curvature, slope := g.coef.Row(k), s.curvature.Row(k), s.slope.Row(k)
		linear, square := row[1:][:d], row[1+d:][:d]
		sum, product := 0.0, 1.0
		for i, p := range curvature {
			shrink := 1 / (1 + tau*p)
			linear[i], square[i] = slope[i]*shrink, -p*shrink
			sum += tau * slope[i] * linear[i]
			// One logarithm serves as many factors as cannot overflow.
			if product *= shrink; !(product > 1e-100 && product < 1e100) {
				g.finite = g.finite && product > 0
				sum, product = sum+math.Log(product), 1
			}
		}
		row[0] = s.level[k] + (sum+math.Log(product))/2
		if b.joint.Kind == forms.Diagonal {
			for i, w := range axes.Data[:d] {
				linear[i], square[i] = w*linear[i], w*w*square[i]/2
			}
		} else {
			back := axes.T()
			b.joint.Pack(row, forms.Quadratic{Const: row[0], Linear: back.MulVec(linear), Square: back.Sandwich(linalg.Diagonal(square))})
		}
	}
	return g
}

// terms returns the components' terms at the columns of x. Its Points are ζ.
func (g *semigroup) terms(x linalg.Matrix, arena *block.Arena) forms.Block {
	terms := g.joint.Block(g.coef.Rows, x.Cols, arena)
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
	constant := g.lag * linalg.Dot(s.originPull, s.fromM) / 2
	b.overPoints(dst, points, func(values []float64, x linalg.Matrix, arena *block.Arena) {
		terms := g.terms(x, arena)
		linalg.Mul(linalg.Repeat(values, 1), linalg.Repeat(s.originPull, 1), terms.Points)
		for j, v := range terms.LogSum() {
			if values[j] += v + constant; !g.finite {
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
		terms, gradient := g.terms(x, arena), arena.Matrix(x.Rows, x.Cols)
		terms.Gradient(gradient, g.coef)
		b.process.Sigma.Apply(dst, gradient)
		kernel.Combine(dst, g.decay, dst, -rate, x, 0, x)
		kernel.Affine(dst, dst, nil, nil, constant)
		arena.Rewind(mark)
	}
}
