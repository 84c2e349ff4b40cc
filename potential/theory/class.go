package theory

import (
	"errors"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
)

// ErrUnbounded reports a potential with a component that is not narrower than τ(T)Σ.
var ErrUnbounded = errors.New("a component is at least as wide as τ(T)Σ, so ψ is not bounded above")

// A Class holds the theorem's constants for a class Ψ of log-potentials. With each ψ
// shifted so that 𝒯_∞ψ = 0, for all x and all θ and θ′ in a box Θ within [−R, R]^D,
//
//	−Λ‖Σ^(−½)(x − m)‖² − M ≤ ψ_θ(x) ≤ M,
//	|ψ_θ(x) − ψ_θ′(x)| ≤ L(1 + ‖x‖²)‖θ − θ′‖_∞.
type Class struct {
	Process         ou.Process
	Lambda, M, R, L float64
	D               int
}

// A term is the summand e^(height − q(x)/2) of e^ψ, where q(x) = (x − center)ᵀA(x − center)
// and the curvature A is C⁻¹ − (τ(T)Σ)⁻¹. Heights are measured from the highest.
type term struct {
	height        float64
	center        []float64
	curvature     linalg.Square
	maxEigenvalue float64 // of A

	// The half-widths of Θ, for a coordinate of the centre and for a free entry of A.
	centerRadius, curvatureRadius float64
}

// NewClass returns the constants of the class around a bridge. They are bounds in closed
// form, and rest on no estimate. The error is [ou.ErrNoStationaryLaw] or [ErrUnbounded].
//
// θ lists the height, the centre and the curvature A of each term of e^ψ. Within Θ every
// height but the highest moves by 1, a coordinate of a centre by ‖A‖^(−½), and an entry
// of A by λ_min(A)/2 if components are diagonal, and by λ_min(A)/(2d) if they are full.
// So A stays between A/2 and 3A/2, and a centre within √d of its place in the metric of A.
func NewClass(bridge *potential.Bridge) (Class, error) {
	p := bridge.Process()
	c := Class{Process: p, D: bridge.Mixture().Parameters()}
	_, longRun, err := p.Stationary()
	if err != nil {
		return c, err
	}
	terms, err := termsOf(bridge)
	if err != nil {
		return c, err
	}
	c.Lambda, c.M = envelope(terms, p, longRun)

	d, entries := float64(p.Dim()), entriesPerRow(bridge)
	for _, b := range terms {
		c.R = max(c.R, 1-b.height, maxAbs(b.center)+b.centerRadius, maxAbs(b.curvature.Data)+b.curvatureRadius)
		// The distance from x to any centre in Θ is at most reach·√(1 + ‖x‖²).
		reach := math.Hypot(1, math.Sqrt(linalg.Dot(b.center, b.center))+math.Sqrt(d)*b.centerRadius)
		c.L = max(c.L, 1+1.5*math.Sqrt(d)*b.maxEigenvalue*reach+entries*reach*reach/2)
	}
	c.L *= 2 + linalg.Dot(p.M, p.M) + longRun.Trace() // the shift moves with θ too
	return c, nil
}

// envelope returns Λ and M. All terms together bound the unshifted ψ from above and any one
// bounds it from below, and the means of those bounds enclose the shift.
func envelope(terms []term, p ou.Process, longRun linalg.Square) (lambda, m float64) {
	d, sum := float64(p.Dim()), 0.0
	for _, b := range terms {
		sum += math.Exp(b.height)
	}
	top, noise := 1+math.Log(sum), noiseOf(p)
	above, lambdas, belows := math.Inf(1), make([]float64, len(terms)), make([]float64, len(terms))
	for k, b := range terms {
		atLevel := b.curvature.Quad(linalg.Add(p.M, -1, b.center))
		mean := atLevel + b.curvature.Times(longRun).Trace()
		above = min(above, top+1-b.height+0.75*square(math.Sqrt(mean)+math.Sqrt(d)))
		belows[k] = top + 1 - b.height + 1.5*square(math.Sqrt(atLevel)+math.Sqrt(d))
		whitened, _ := noise.L.T().Sandwich(b.curvature).Eigen()
		lambdas[k] = 1.5 * slices.Max(whitened)
	}
	lambda, m = math.Inf(1), math.Inf(1)
	for k := range terms { // Υ grows with Λd + M
		if both := max(above, belows[k]); lambdas[k]*d+both < lambda*d+m {
			lambda, m = lambdas[k], both
		}
	}
	return lambda, m
}

// termsOf completes the square in each term of e^ψ.
func termsOf(bridge *potential.Bridge) ([]term, error) {
	p := bridge.Process()
	base := noiseOf(p).Inverse().Scale(1 / p.Spread(p.T))
	terms, highest := make([]term, len(bridge.Mixture())), math.Inf(-1)
	for k, c := range bridge.Mixture() {
		covariance, _ := c.Covariance.Cholesky() // the bridge has checked it
		curvature := covariance.Inverse().Add(-1, base)
		factor, err := curvature.Cholesky()
		values, _ := curvature.Eigen()
		if err != nil || !(slices.Min(values) > 0) {
			return nil, ErrUnbounded
		}
		offset := linalg.Add(c.Mean, -1, p.M)
		slope := base.MulVec(offset)
		step := factor.Solve(slope)
		terms[k] = term{
			height: c.LogWeight + (linalg.Dot(slope, offset)+linalg.Dot(slope, step)-covariance.LogDet())/2,
			center: linalg.Add(c.Mean, 1, step), curvature: curvature, maxEigenvalue: slices.Max(values),
			centerRadius: 1 / math.Sqrt(slices.Max(values)), curvatureRadius: slices.Min(values) / (2 * entriesPerRow(bridge)),
		}
		highest = max(highest, terms[k].height)
	}
	for k := range terms {
		terms[k].height -= highest
	}
	return terms, nil
}

// entriesPerRow returns how many entries in a row of a curvature are free.
func entriesPerRow(bridge *potential.Bridge) float64 {
	if bridge.Mixture().IsDiagonal() {
		return 1
	}
	return float64(bridge.Dim())
}

// noiseOf factorises the Σ of a bridge's process, which is positive definite.
func noiseOf(p ou.Process) linalg.Cholesky {
	noise, _ := p.Sigma.Cholesky()
	return noise
}

func maxAbs(x []float64) float64 { return max(slices.Max(x), -slices.Min(x)) }

func square(x float64) float64 { return x * x }

// Upsilon returns the theorem's rate for n rows, which holds with probability 1 − 2δ:
//
//	Υ(n, δ) = (Λd + M + d)(d + log(RLn/δ) + max(M, log Λ)·√d·e^(−bT))·D·log(n)/n
func (c Class) Upsilon(n, delta float64) float64 {
	d := float64(c.Process.Dim())
	logs := math.Log(c.R) + math.Log(c.L) + math.Log(n) - math.Log(delta)
	return (c.Lambda*d + c.M + d) * (d + logs + max(c.M, math.Log(c.Lambda))*c.decayFactor()) * float64(c.D) * math.Log(n) / n
}

// RowsFor returns the least n, from 8 on, at which Υ(n, δ) is at most level. From there on Υ
// only falls. The result may be too large for an int, and is +Inf if it is beyond 1e300.
func (c Class) RowsFor(level, delta float64) float64 {
	low, high := 7.0, 1e300
	switch last := c.Upsilon(high, delta); {
	case math.IsNaN(last):
		return last
	case last > level:
		return math.Inf(1)
	}
	for {
		middle := max(low+1, math.Floor(math.Sqrt(low)*math.Sqrt(high)))
		if middle <= low || middle >= high {
			return high
		}
		if c.Upsilon(middle, delta) <= level {
			high = middle
		} else {
			low = middle
		}
	}
}

// ApproximationOrder returns M·√d·e^(−bT), the order of the error of [potential.Bridge.ApproxLogDensity].
func (c Class) ApproximationOrder() float64 { return c.M * c.decayFactor() }

func (c Class) decayFactor() float64 {
	return math.Sqrt(float64(c.Process.Dim())) * c.Process.Decay(c.Process.T)
}

// TypicalKL returns D/(2n), to which the mean KL of a maximum-likelihood fit with D
// parameters tends, when the truth is in its class.
func TypicalKL(parameters, rows int) float64 { return float64(parameters) / (2 * float64(rows)) }
