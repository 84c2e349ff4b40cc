package fit

import (
	"errors"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// stationary returns the objective of the paper's approximate minimiser, in the form that
// imposes 𝒯_∞ψ = 0 on any ψ:
//
//	−mean ψ(y) + (1 − 1/𝒦)·𝒯_∞ψ + log 𝒯_∞[e^ψ] / 𝒦.
//
// level is m, in the coordinates of the rows.
func stationary(process ou.Process, level []float64, target *rowset.Set) func(*problem, linalg.Matrix) float64 {
	d, tau, limit := process.Dim(), process.Spread(process.T), process.Spread(math.Inf(1))
	noise, _ := process.Sigma.Cholesky() // newProcessRule has checked it
	share, rest := math.Exp(-process.LogK(process.T)), -math.Expm1(-process.LogK(process.T))

	rule := quad.Normal(d, 1<<14)
	longRun := rowset.New(rule.Points(level, noise.L.Scale(math.Sqrt(limit))), rule.Weights)
	// e^ψ times the stationary density is v times the exponential of this form.
	envelope := forms.About(level, noise.Inverse().Scale(1/tau-1/limit), forms.LogPeak(d, noise.LogDet()+float64(d)*math.Log(limit)))
	// The quadratic part of ψ does not depend on θ.
	mean, spread := target.Moments(forms.LayoutOf(process.Sigma).Kind).Spread()
	offset := linalg.Add(mean, -1, level)
	constant := (rest*float64(d)*limit - noise.Inverse().Times(spread).Trace() - noise.Inverse().Quad(offset)) / (2 * tau)

	return func(p *problem, theta linalg.Matrix) float64 {
		all, err := gaussians(p.layout, theta, &envelope)
		if err != nil {
			return math.Inf(1)
		}
		mixture := mixtureOf(all)
		for k, w := range mixture.Weights() {
			g, c := &all[k], &p.parts[k]
			second := p.layout.Shape(g.Covariance).AddOuter(1, g.Mean, g.Mean)
			c.model, c.squares = forms.Sums{Mass: share * w, First: linalg.Scale(share*w, g.Mean), Second: second.Scale(share * w)}, w*w
		}
		meanLogV := p.meanLogV(longRun, theta, func(c *part, sums forms.Sums) { c.model = c.model.Add(rest, sums) })
		return constant - p.endSide(theta) + rest*meanLogV + share*mixture.LogMass()
	}
}

// minimiseStationary goes on from θ, which must describe v itself.
func (t *task) minimiseStationary(p *problem, process ou.Process, theta linalg.Matrix) (opt.Result, error) {
	p.objective = stationary(process, linalg.Add(process.M, -1, t.target.mean), p.target)
	if !linalg.Finite(p.evaluate(nil, theta.Data)) {
		return opt.Result{}, errors.New("a component is so much wider than the stationary law that the stationary objective is infinite; widen the noise, or lengthen T")
	}
	before := p.parts
	result, err := t.polish(p, theta, fine)
	if err != nil || !p.set(linalg.View(result.X, theta.Cols)) {
		return result, err
	}
	// The term in 𝒯_∞ψ acts like rows of negative weight, and has no lower bound.
	for k, c := range p.parts {
		if c.Precision.Trace() > 1000*before[k].Precision.Trace() || result.Stop == opt.Stalled {
			return result, errors.New("the stationary objective collapsed a component, because the horizon is too short for its approximation; lengthen T, or use likelihood")
		}
	}
	return result, nil
}
