package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
)

// A processRule gives the base process. With one table, its default noise and horizon
// depend on the mixture that is fitted.
type processRule struct {
	process    ou.Process // complete, apart from what the next two leave open
	wideNoise  bool       // Σ is to be wide enough that ψ is bounded above
	byTheorem  bool       // T is to be the shortest that the theorem allows
	stationary bool       // T must suit the stationary objective
}

func (t *task) newProcessRule() (processRule, error) {
	o, d := &t.options, t.frame.Dim()
	r := processRule{process: ou.Isotropic(d, 1, 0, cmp.Or(o.Eps, 1), cmp.Or(o.T, 1)), stationary: o.Objective == Stationary}
	p, defaultNoise := &r.process, o.Eps == 0 && o.Sigma.N == 0
	if o.Sigma.N > 0 {
		p.Sigma = o.Sigma
	}
	if t.start == potential.NormalStart {
		r.wideNoise, r.byTheorem = defaultNoise, o.T == 0 && (o.B == nil || *o.B > 0)
	} else if p.B = 0; defaultNoise {
		p.Sigma = t.defaultNoise()
	}
	if o.B != nil {
		p.B = *o.B
	}
	if len(o.M) == 1 {
		p.M = linalg.Scalar(d, o.M[0]).Data
	} else if len(o.M) > 0 {
		p.M = o.M
	}
	if err := p.Validate(); err != nil {
		return r, err
	}
	if _, err := p.Sigma.Cholesky(); err != nil {
		return r, errors.New("sigma is not positive definite")
	}
	if needed := 5 + math.Log(float64(d)); r.stationary && !r.byTheorem && !(p.B*p.T >= needed) {
		return r, fmt.Errorf("the stationary objective needs bT of at least 5 + log d = %.3g, and bT is %.3g; lengthen T, or use likelihood", needed, p.B*p.T)
	}
	return r, nil
}

// suit returns the process for a mixture in the frame's coordinates.
func (r processRule) suit(v potential.Mixture) ou.Process {
	const (
		noiseMargin   = 2    // ψ is bounded above if every covariance is below τ(T)Σ
		horizonMargin = 1.1  // covers what the start's tilt moves the means
		mostLogK      = 1e-6 // keeps the stationary objective from collapsing a component
	)
	p := r.process
	if !r.wideNoise && !r.byTheorem {
		return p
	}
	widest, farthest := v.Extent()
	if r.byTheorem {
		p.T = math.Inf(1)
	}
	if r.wideNoise {
		p.Sigma = linalg.Scalar(p.Dim(), noiseMargin*max(1, widest)/p.Spread(p.T))
	}
	if r.byTheorem {
		p.T = potential.HorizonNeeded(p, horizonMargin*(widest+farthest)) * (1 + 1e-12) / p.B
		for r.stationary && p.LogK(p.T) > mostLogK {
			p.T += max(0.01, math.Log(p.LogK(p.T)/mostLogK)) / p.B
		}
	}
	return p
}

// provisional returns the process to search under: that of a standard normal target, which
// has the least noise and the shortest horizon that the rule can give.
func (r processRule) provisional() ou.Process {
	d := r.process.Dim()
	return r.suit(potential.Mixture{{Mean: make([]float64, d), Covariance: linalg.Scalar(d, 1)}})
}

// forgets reports whether a target with the given variances all but forgets a normal start.
// The three objectives then have one minimiser, that of a plain mixture.
func (r processRule) forgets(variances []float64) bool {
	bridge, err := potential.NewBridge(r.provisional(), potential.Mixture{{Mean: r.process.M, Covariance: linalg.Diagonal(variances)}})
	return r.byTheorem || err == nil && bridge.Forgets()
}

// defaultNoise returns Σ for two tables: a tenth of the variance within clusters, in whichever
// table has more. Noise that followed the whole variance would blur the map within each
// of two distant states. Only columns that were scaled one by one get a noise each.
func (t *task) defaultNoise() linalg.Square {
	const (
		share      = 0.1
		rows, most = 4096, 64 // to cluster, and clusters
		least      = 1e-6     // share of a column's variance, below which its clusters are single values
	)
	d := t.frame.Dim()
	within, whole := make([]float64, d), make([]float64, d)
	for _, s := range t.tables() {
		some := s.sample.AtMost(rows, 0)
		scales := cluster.Measure(some)
		clusters := cluster.Single(some, forms.Layout{Dim: d, Kind: forms.Diagonal}, scales).Grow(t.ctx, some, most, t.stream)
		for j, v := range clusters.Within() {
			within[j], whole[j] = max(within[j], v), max(whole[j], scales.Variances[j])
		}
	}
	for j, v := range whole {
		if within[j] < least*v {
			within[j] = v
		}
	}
	if t.options.Scaling != ScaleColumns {
		return linalg.Scalar(d, share*kernel.Sum(within)/float64(d))
	}
	return linalg.Diagonal(linalg.Scale(share, within))
}
