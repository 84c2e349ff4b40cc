package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A relaxation lets the proportions of one side change. In place of that side's constraint it
// charges ρ times the KL to it. With Mₛ(f) = log(mean e^(sf))/s, the loss becomes
//
//	M_s₀(log 𝒯_T[e^ψ](X)) − M_−s₁(ψ(Y)),  s₀ = 1/(1 + ρ) for the source, or s₁ = 1/ρ for the target.
//
// Its gradient is that of the coupling, with that side's rows reweighted by e^(sf).
type relaxation struct {
	side     Relax
	exponent float64 // s₀, or −s₁

	// What log c or log v lacks of f, as a form in the side's points. It does not depend on θ.
	layout forms.Layout
	offset linalg.Matrix
}

func (t *task) newRelaxation(p ou.Process) relaxation {
	r := relaxation{side: t.options.Relax, layout: forms.LayoutOf(p.Sigma)}
	if r.side == NoRelax {
		return r
	}
	reach, noise := cmp.Or(t.options.Reach, 1), p.Sigma.Scale(p.Spread(p.T))
	rho := reach * reach / (p.Sigma.Trace() / float64(p.Dim()) * p.T)
	// How far the target's mean lies from where the base process takes the source's.
	end, _ := p.Transition(t.source.mean, p.T)
	apart := linalg.Add(t.target.mean, -1, end)
	form := forms.Quadratic{Linear: apart, Square: noise.Scale(-1)}
	if r.exponent = 1 / (1 + rho); r.side == RelaxTarget {
		factor, _ := noise.Cholesky() // newProcessRule has checked it
		form, r.exponent = forms.Quadratic{Linear: factor.Solve(apart), Square: factor.Inverse()}, -1/rho
	}
	r.offset = r.layout.Table(1, func(int) forms.Quadratic { return form })
	return r
}

// reweigh takes log c or log v at each row of the relaxed side, which must omit none. It returns
// M(f), and the factor e^(s(f − M)) on each row's weight, whose mean is 1.
func (r *relaxation) reweigh(rows *rowset.Set, logs []float64) (mean float64, factors []float64) {
	factors = linalg.Scale(r.exponent, linalg.Add(logs, 1, rows.LogSums(r.layout, r.offset)))
	top := slices.Max(factors)
	linalg.AddTo(factors, -top, linalg.Scalar(len(factors), 1).Data)
	kernel.Exp(factors, factors)
	total := rows.Mean(factors)
	return (top + math.Log(total)) / r.exponent, linalg.Scale(1/total, factors)
}

// objective is a problem's objective.
func (r relaxation) objective(p *problem, theta linalg.Matrix) float64 {
	coef := p.startForms()
	switch r.side {
	case RelaxSource:
		mean, factors := r.reweigh(p.tilts, p.tilts.LogSums(p.layout, coef))
		p.startSide(p.tilts.Times(factors), coef)
		return mean - p.endSide(theta)
	case RelaxTarget:
		mean, factors := r.reweigh(p.target, p.target.LogSums(p.layout, theta))
		p.meanLogV(p.target.Times(factors), theta, func(c *part, sums forms.Sums) { c.data = sums })
		return p.startSide(p.tilts, coef) - mean
	}
	return coupling(p, theta)
}

// linearise replaces log c or log v at each row by a value whose plain mean is M(f), and whose
// spread gives the sampling error of that.
func (r *relaxation) linearise(rows *rowset.Set, logs []float64) {
	mean, factors := r.reweigh(rows, logs)
	for i, factor := range factors {
		logs[i] = mean + (factor-1)/r.exponent
	}
}

// factors returns those on the weights of the sample of the relaxed side, under a solution.
func (t *task) factors(s *solution) (relaxed *side, factors []float64) {
	r, p := t.newRelaxation(s.process), s.problem
	if r.side == RelaxTarget {
		_, factors = r.reweigh(t.target.sample, t.target.sample.LogSums(p.layout, s.theta()))
		return &t.target, factors
	}
	starts := tilts(t.source.sample, s.process)
	_, factors = r.reweigh(starts, starts.LogSums(p.layout, p.startForms()))
	return &t.source, factors
}

// joined returns the source and the target with the weights at which a solution joins them.
func (t *task) joined(s *solution) (source, target *rowset.Set) {
	if t.options.Relax == NoRelax {
		return t.source.raw, t.target.raw
	}
	_, factors := t.factors(s)
	if t.options.Relax == RelaxSource {
		return t.source.raw.Times(factors), t.target.raw
	}
	return t.source.raw, t.target.raw.Times(factors)
}

// recordGrowth says how the main clusters of the relaxed side grew, and for a relaxed source
// gives the model the growth of any start.
func (t *task) recordGrowth(result *Result, s *solution) {
	const rows, mostParts = 4096, 8
	relaxed, factors := t.factors(s)
	some, layout := relaxed.sample.AtMost(rows, 0), forms.Layout{Dim: t.frame.Dim(), Kind: forms.Diagonal}
	parts := cluster.Single(some, layout, cluster.Measure(some)).Grow(t.ctx, some, mostParts, t.stream)
	for _, members := range relaxed.sample.Members(layout, parts.Forms()) {
		own := members.Of(relaxed.raw)
		if own.Mass == 0 {
			continue
		}
		center, _ := own.Through(block.Projection{}).Moments(forms.Diagonal).Spread()
		part := Part{Center: center, Share: own.Mass / relaxed.raw.Mass, Growth: own.Mean(linalg.Pick(factors, members.Places))}
		if t.options.Relax == RelaxTarget { // the bridge fills this much of the part, and the rest is growth
			part.Growth = 1 / max(part.Growth, 1e-9)
		}
		result.Parts = append(result.Parts, part)
	}
	slices.SortFunc(result.Parts, func(a, b Part) int { return cmp.Compare(b.Growth, a.Growth) })
	if t.options.Relax == RelaxSource {
		// The growth of one start fixes the constant for all.
		at, exponent := slices.Index(factors, slices.Max(factors)), t.newRelaxation(s.process).exponent
		var log [1]float64
		result.Model.Bridge().LogSemigroup(log[:], t.frame.Encode(relaxed.raw.Table.Row(relaxed.raw.Row(at))), s.process.T)
		result.Model.Fit.Growth = &potential.Growth{Exponent: exponent, Offset: math.Log(factors[at]) - exponent*log[0]}
	}
}
