package fit

import (
	"cmp"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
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
	overall gaussianBridge

	// objective returns the loss of θ, once parts has its factors, and fills in the rest of parts.
	objective func(p *problem, theta linalg.Matrix) float64

	// The last θ to be evaluated, its parts, and its loss without the prior's penalty.
	last  []float64
	parts []part
	loss  float64
}

// A part is what an evaluation learns about one component.
type part struct {
	potential.Gaussian
	data, model forms.Sums // as shares of all rows
	squares     float64    // the mean square of its share of a start
}

// newProblem returns the coupling of some starts with some rows of the target, which has the given clusters.
func newProblem(m *cluster.Clustering, process ou.Process, starts, target *rowset.Set) *problem {
	// A stiff objective outweighs the prior, so that grows with the stiffness, up to this factor.
	const mostBoost = 8
	p := &problem{layout: m.Layout, target: target, tilts: tilts(starts, process), objective: coupling}
	p.overall = newGaussianBridge(m, p.tilts)
	p.prior = m.Prior(target.Mass, min(p.overall.stiffness(), mostBoost))
	return p
}

func nodes(rule quad.Rule) *rowset.Set { return rowset.New(rule.Nodes, rule.Weights) }

func tilts(starts *rowset.Set, process ou.Process) *rowset.Set {
	return starts.Through(starts.Projection.Then(process.Gain()))
}

// gaussians returns the components whose natural parameters are the rows of θ, each
// multiplied by the exponential of a form unless that is nil.
func gaussians(layout forms.Layout, theta linalg.Matrix, factor *forms.Quadratic) ([]part, error) {
	all, errs := make([]part, theta.Rows), make([]error, theta.Rows)
	layout.Each(theta.Rows, func(k int) {
		form := layout.Unpack(theta.Row(k))
		if factor != nil {
			form = form.Add(*factor)
		}
		all[k].Gaussian, errs[k] = potential.Natural(form).Gaussian()
	})
	return all, cmp.Or(errs...)
}

func mixtureOf(parts []part) potential.Mixture {
	v := make(potential.Mixture, len(parts))
	for k := range parts {
		v[k] = parts[k].Component
	}
	return v
}

// expected returns the sums of the end points that c draws for tilts with the given
// sums. Given the tilt u, the end point is N(mean + C·u, C).
func (c *part) expected(tilts forms.Sums) forms.Sums {
	push := c.Covariance.MulVec(tilts.First)
	first := linalg.Add(push, tilts.Mass, c.Mean)
	second := c.Covariance.Sandwich(tilts.Second).Add(tilts.Mass, c.Covariance).AddOuter(1, linalg.Add(first, 1, push), c.Mean)
	return forms.Sums{Mass: tilts.Mass, First: first, Second: second}
}

// startForms returns the terms of log c, as forms in the tilt.
func (p *problem) startForms() linalg.Matrix {
	return p.layout.Table(len(p.parts), func(k int) forms.Quadratic {
		c := &p.parts[k]
		return forms.Cumulant(c.LogWeight, c.Mean, c.Covariance)
	})
}

// set factorises the components of θ, and reports whether they are all Gaussian.
func (p *problem) set(theta linalg.Matrix) bool {
	parts, err := gaussians(p.layout, theta, nil)
	if err == nil {
		p.parts = parts
	}
	return err == nil
}

// evaluate returns the loss plus the prior's penalty, and stores their gradient unless that is nil.
func (p *problem) evaluate(gradient, x []float64) float64 {
	theta := linalg.View(x, p.layout.Size())
	if !p.set(theta) {
		return math.Inf(1)
	}
	p.last, p.loss = x, p.objective(p, theta)
	if !linalg.Finite(p.loss) || !p.prior.Learn(len(p.parts), func(k int) *potential.Gaussian { return &p.parts[k].Gaussian }) {
		return math.Inf(1)
	}
	n, scatter, penalties := p.target.Mass, p.prior.Scatter(), make([]float64, len(p.parts))
	p.layout.Each(len(p.parts), func(k int) {
		c := &p.parts[k]
		if penalties[k] = p.prior.Penalty(&c.Gaussian) + p.prior.OwnPenalty(); gradient != nil {
			g := c.model.Add(-1, c.data)
			linalg.AddTo(g.Second.Data, p.prior.Strength/n, c.Covariance.Data)
			linalg.AddTo(g.Second.Data, -1/n, scatter.Data)
			p.layout.PackSums(gradient[k*theta.Cols:], g)
		}
	})
	return p.loss + kernel.Sum(penalties)/n
}

// meanLogV returns the mean of log v over the rows, and hands each component's sums to keep.
func (p *problem) meanLogV(rows *rowset.Set, theta linalg.Matrix, keep func(c *part, sums forms.Sums)) float64 {
	sweep := rows.Sweep(p.layout, theta, false)
	p.layout.Each(len(p.parts), func(k int) {
		keep(&p.parts[k], p.layout.UnpackSums(linalg.Scale(1/rows.Mass, sweep.Sums.Row(k))))
	})
	return sweep.LogSum / rows.Mass
}

// endSide returns the mean of log v over the target, and records what the data show.
func (p *problem) endSide(theta linalg.Matrix) float64 {
	return p.meanLogV(p.target, theta, func(c *part, sums forms.Sums) { c.data = sums })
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
