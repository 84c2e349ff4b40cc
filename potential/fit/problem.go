package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A problem is an objective on given rows, as a function of the natural parameters θ.
// Row k of θ holds the coefficients of the logarithm of component k of v,
//
//	a + h·y − ½ yᵀPy.
//
// In them every objective has a gradient of one kind: the sums of the features that the
// model expects, less those that the data show.
type problem struct {
	layout  forms.Layout
	target  *rowset.Set
	tilts   *rowset.Set // of the starts
	prior   *cluster.Prior
	overall overall
	focus   *rowset.Focus // on the target, if the components will not move far

	// objective returns the loss of θ, once parts has its factors, and fills in the rest of parts.
	objective func(p *problem, theta linalg.Matrix) float64

	// The last θ to be evaluated, its parts, and its loss without the prior's penalty.
	last  []float64
	parts []part
	loss  float64
}

// A part is what an evaluation learns about one component.
type part struct {
	gaussian
	data, model forms.Sums // as shares of all rows
	squares     float64    // the mean square of its share of a start
}

// A gaussian is the exponential of a form with a positive definite precision.
type gaussian struct {
	precision  linalg.Square
	factor     linalg.Cholesky // of the precision
	covariance linalg.Square
	mean       []float64
	logMass    float64 // of its integral
}

// gaussians completes the squares of k forms, and reports whether that was possible.
func gaussians(layout forms.Layout, k int, form func(k int) forms.Quadratic) ([]gaussian, bool) {
	all := make([]gaussian, k)
	layout.Each(k, func(k int) {
		q := form(k)
		g := gaussian{precision: q.Square.Scale(-1)}
		var err error
		if g.factor, err = g.precision.Cholesky(); err == nil {
			g.covariance = g.factor.Inverse()
			g.mean = g.factor.Solve(q.Linear) // the inverse would cost a thin, oblique component all digits of its mass
			g.logMass = q.Const + linalg.Dot(q.Linear, g.mean)/2 - forms.LogPeak(layout.Dim, -g.factor.LogDet())
			all[k] = g
		}
	})
	return all, !slices.ContainsFunc(all, func(g gaussian) bool { return g.mean == nil })
}

// expected returns the sums of the end points that g draws for tilts with the given
// sums. Given the tilt u, the end point is N(mean + C·u, C).
func (g gaussian) expected(tilts forms.Sums) forms.Sums {
	push := g.covariance.MulVec(tilts.First)
	first := linalg.Add(push, tilts.Mass, g.mean)
	second := g.covariance.Sandwich(tilts.Second).Add(tilts.Mass, g.covariance).AddOuter(1, linalg.Add(first, 1, push), g.mean)
	return forms.Sums{Mass: tilts.Mass, First: first, Second: second}
}

// startForms returns the terms of log c, as forms in the tilt.
func (p *problem) startForms() linalg.Matrix {
	return p.layout.Table(len(p.parts), func(k int) forms.Quadratic {
		c := &p.parts[k]
		return forms.Quadratic{Const: c.logMass, Linear: c.mean, Square: c.covariance}
	})
}

func (p *problem) gaussians(theta linalg.Matrix) ([]gaussian, bool) {
	return gaussians(p.layout, theta.Rows, func(k int) forms.Quadratic { return p.layout.Unpack(theta.Row(k)) })
}

// set factorises the components of θ, and reports whether they are all Gaussian.
func (p *problem) set(theta linalg.Matrix) bool {
	all, ok := p.gaussians(theta)
	if ok {
		p.parts = make([]part, len(all))
		for k, g := range all {
			p.parts[k].gaussian = g
		}
	}
	return ok
}

// evaluate returns the loss plus the prior's penalty, and stores their gradient unless that is nil.
func (p *problem) evaluate(gradient, x []float64) float64 {
	theta := linalg.View(x, p.layout.Size())
	if !p.set(theta) {
		return math.Inf(1)
	}
	p.last, p.loss = x, p.objective(p, theta)

	// The prior's typical covariance is not a parameter, but follows the mean precision.
	k, n := float64(len(p.parts)), p.target.Mass
	precision, logDets := p.parts[0].precision.Scale(0), 0.0
	for _, c := range p.parts {
		linalg.AddTo(precision.Data, 1/k, c.precision.Data)
		logDets += c.factor.LogDet()
	}
	typical, err := precision.Cholesky()
	if err != nil || !linalg.Finite(p.loss) {
		return math.Inf(1)
	}
	if gradient != nil {
		pull := p.prior.Ridge.Add(p.prior.Strength+p.prior.Caution, typical.Inverse())
		p.layout.Each(len(p.parts), func(k int) {
			c := &p.parts[k]
			g := c.model.Add(-1, c.data)
			linalg.AddTo(g.Second.Data, p.prior.Strength/n, p.layout.Shape(c.covariance).Data)
			linalg.AddTo(g.Second.Data, -1/n, pull.Data)
			p.layout.PackSums(gradient[k*theta.Cols:], g)
		})
	}
	penalty := (p.prior.Strength+p.prior.Caution)*k*typical.LogDet() - p.prior.Strength*logDets + k*linalg.Dot(precision.Data, p.prior.Ridge.Data)
	return p.loss + penalty/(2*n)
}

// meanLogV returns the mean of log v over the rows, and hands each component's sums to keep.
func (p *problem) meanLogV(rows *rowset.Focus, theta linalg.Matrix, keep func(c *part, sums forms.Sums)) float64 {
	sweep := rows.Sweep(p.layout, theta)
	p.layout.Each(len(p.parts), func(k int) {
		keep(&p.parts[k], p.layout.UnpackSums(linalg.Scale(1/rows.Mass, sweep.Sums.Row(k))))
	})
	return sweep.LogSum / rows.Mass
}

// endSide returns the mean of log v over the target, and records what the data show.
func (p *problem) endSide(theta linalg.Matrix) float64 {
	return p.meanLogV(cmp.Or(p.focus, &rowset.Focus{Set: p.target}), theta, func(c *part, sums forms.Sums) { c.data = sums })
}

// startSide returns the mean of log c over the tilts, and records what the model expects.
func (p *problem) startSide(tilts *rowset.Set, coef linalg.Matrix) float64 {
	sweep := tilts.Sweep(p.layout, coef, true)
	p.layout.Each(len(p.parts), func(k int) {
		c := &p.parts[k]
		c.model = c.expected(p.layout.UnpackSums(linalg.Scale(1/tilts.Mass, sweep.Sums.Row(k))))
		c.squares = sweep.Squares[k] / tilts.Mass
	})
	return sweep.LogSum / tilts.Mass
}

// coupling is the objective mean log c(u) − mean log v(y).
func coupling(p *problem, theta linalg.Matrix) float64 {
	return p.startSide(p.tilts, p.startForms()) - p.endSide(theta)
}

// overshoots reports whether the end points of the last θ spread over five times as far as the
// target in some coordinate. A stiff coupling can be all but flat there, far from its minimum.
func (p *problem) overshoots(variances []float64) bool {
	for j, v := range variances {
		second := 0.0
		for _, c := range p.parts {
			second += c.model.Second.At(j, j)
		}
		if second > 25*v {
			return true
		}
	}
	return false
}
