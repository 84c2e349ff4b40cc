package fit

import (
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
)

// process returns the base process, with defaults that suit a mixture of the given Extent.
func (f *fitter) process(widest, farthest float64) (ou.Process, error) {
	d := f.frame.Dim()
	p := ou.Isotropic(d, 1, 0, f.Eps, f.T)
	if f.From != nil {
		p.B = 0
	}
	if f.B != nil {
		p.B = *f.B
	}
	if len(f.M) == 1 {
		p.M = linalg.Scalar(d, f.M[0]).Data
	} else if len(f.M) > 0 {
		p.M = f.M
	}
	if p.T == 0 {
		if p.T = 1; f.byTheorem() {
			p.T = math.Inf(1)
		}
	}
	switch {
	case f.Sigma.N > 0:
		p.Sigma = f.Sigma
	case f.Eps == 0 && f.From != nil:
		p.Sigma = linalg.Scalar(d, 0.1)
	case f.Eps == 0: // ψ is bounded above if every covariance is below τ(T)Σ
		p.Sigma = linalg.Scalar(d, 2*max(1, widest)/p.Spread(p.T))
	}

	check := p
	if f.byTheorem() {
		check.T = 1
	}
	if err := check.Validate(); err != nil {
		return p, err
	}
	if _, err := p.Sigma.Cholesky(); err != nil {
		return p, errors.New("sigma is not positive definite")
	}
	if f.byTheorem() {
		// The margin covers what the mixture may still move while the fit is finished.
		p.T = potential.HorizonNeeded(p, 1.1*(widest+farthest)) * (1 + 1e-12) / p.B
		for f.Objective == Stationary && p.LogK(p.T) > 1e-6 {
			p.T += max(0.01, math.Log(p.LogK(p.T)/1e-6)) / p.B
		}
	}
	if needed := 5 + math.Log(float64(d)); f.Objective == Stationary && !(p.B*p.T >= needed) {
		return p, fmt.Errorf("the stationary objective needs bT of at least 5 + log d = %.3g, and bT is %.3g; lengthen T, or use likelihood", needed, p.B*p.T)
	}
	return p, nil
}

// byTheorem reports whether the horizon is left to the theorem, which makes it long.
func (f *fitter) byTheorem() bool { return f.From == nil && f.T == 0 && (f.B == nil || *f.B > 0) }

// processFor returns the base process for a target with the given clusters.
func (f *fitter) processFor(m *cluster.Mixture) (ou.Process, error) {
	if f.From != nil {
		return f.process(1, 1) // its defaults do not depend on them
	}
	v := make(potential.Mixture, len(m.Clusters))
	for k, c := range m.Clusters {
		v[k] = potential.Component{Mean: linalg.Add(c.Mean, 1, f.target.mean), Covariance: c.Covariance}
	}
	return f.process(v.Extent())
}

// outgrown reports whether the defaults of a fitted bridge's process no longer do what
// they are for, and returns the process that would.
func (f *fitter) outgrown(bridge *potential.Bridge) (ou.Process, bool) {
	used, defaultNoise := bridge.Process(), f.Eps == 0 && f.Sigma.N == 0
	if f.From != nil || !defaultNoise && !f.byTheorem() {
		return used, false
	}
	widest, farthest := bridge.Mixture().Extent()
	next, err := f.process(widest, farthest)
	unbounded := defaultNoise && widest > 0.75*used.Spread(used.T)*used.Sigma.At(0, 0)
	return next, err == nil && (unbounded || f.byTheorem() && used.B*used.T < potential.HorizonNeeded(used, widest+farthest))
}

// gain returns G, which turns a start into its tilt.
func gain(p ou.Process) linalg.Square {
	noise, _ := p.Sigma.Cholesky() // process has checked it
	return noise.Inverse().Scale(p.Decay(p.T) / p.Spread(p.T))
}

// forgets reports whether the end point all but forgets a normal start. The three
// objectives then have one minimiser to within the square of 0.01, that of a plain mixture.
func (f *fitter) forgets(p ou.Process) bool {
	return f.From == nil && gain(p).Sandwich(linalg.Diagonal(f.scales.Variances)).Trace() < 0.01
}
