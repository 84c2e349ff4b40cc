package potential_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

var start = []float64{0.9, -0.4, 1.2}

// lawAt returns the moments at the time fraction·T, given start: the pinned process mixed over the end point.
func lawAt(bridge *potential.Bridge, fraction float64) (mean, covariance []float64) {
	p, law := bridge.Process(), bridge.EndLaw(start)
	a, b, spread := p.Pinned(0, fraction*p.T)
	mean = linalg.Add(linalg.Add(linalg.Scale(1-a-b, p.M), a, start), b, law.Mean())
	return mean, law.Covariance().Scale(b*b).Add(spread, p.Sigma).Data
}

func TestDrawsFollowTheirLaw(t *testing.T) {
	const n = 20_000
	for name, model := range kinds() {
		rows, mean := make([]float64, 3*n), make([]float64, 3)
		for _, fraction := range []float64{0.3, 1} {
			check(t, model.TransportAt(rows, slices.Repeat(start, n), fraction, rng.New(1)))
			check(t, model.Mean(mean, start, fraction))
			wantMean, covariance := lawAt(model.Bridge(), fraction)
			expect.Near(t, name+": Mean", mean, wantMean, 1e-12)
			expect.Moments(t, name, rows, wantMean, covariance)
		}
		// The characteristic function sees the shape of each component, which two moments do not.
		frequency, want := []float64{2, -1, 1.5}, 0.0
		for _, c := range model.Bridge().EndLaw(start) {
			want += math.Exp(c.LogWeight-c.Covariance.Quad(frequency)/2) * math.Cos(linalg.Dot(frequency, c.Mean))
		}
		expect.Mean(t, name+": a wave", n, func(i int) float64 { return math.Cos(linalg.Dot(frequency, rows[3*i:][:3])) }, want)
	}
}

func TestPathsFollowTheirLaw(t *testing.T) {
	const n, keep = 3000, 3
	for name, model := range kinds() {
		for _, s := range []potential.Simulation{{Keep: keep, Exact: true}, {Keep: keep}} {
			paths := linalg.New(n, 3*keep)
			check(t, model.Simulate(paths.Data, slices.Repeat(start, n), s, rng.New(2)))
			for i, at := range model.Times(s) {
				mean, covariance := lawAt(model.Bridge(), at/model.Bridge().Process().T)
				expect.Moments(t, name, paths.ColRange(3*i, 3*i+3).Clone().Data, mean, covariance)
			}
		}
	}
}

func TestOneStreamGivesOneEndPoint(t *testing.T) {
	model, starts, ends := kinds()["full"].CommonNoise(), make([]float64, 300), make([]float64, 300)
	check(t, model.SampleAt(starts, 0, rng.New(5)))
	for _, fraction := range []float64{1, 1 - 1e-12} {
		check(t, model.TransportAt(ends, starts, fraction, rng.New(5)))
		expect.Near(t, "ends", ends, sample(t, model, 100), 10*math.Sqrt(1-fraction))
	}
	check(t, model.Simulate(ends, nil, potential.Simulation{Exact: true}, rng.New(5)))
	expect.Near(t, "ends of exact paths", ends, sample(t, model, 100), 0)
	check(t, model.TransportAt(ends, starts, 0, rng.New(5)))
	expect.Near(t, "time 0", ends, starts, 0)
}

// eulerBias returns the worst error of Euler–Maruyama over four times, for one
// component in one dimension, from x = 1. The drift is then linear, so the scheme's
// mean and variance are known without sampling. Errors are in standard deviations.
func eulerBias(t *testing.T, model *potential.Model, steps int) (worst float64) {
	p, end := model.Bridge().Process(), model.Bridge().EndLaw([]float64{1})[0]
	mean, variance, now, drift := 1.0, 0.0, 0.0, make([]float64, 2)
	for _, kept := range model.Times(potential.Simulation{Keep: 4}) {
		for _, next := range model.Grid().Times(now, kept, steps) {
			check(t, model.Drift(drift, []float64{mean, mean + 1}, now/p.T))
			h := next - now
			mean, variance, now = mean+h*drift[0], math.Pow(1+h*(drift[1]-drift[0]), 2)*variance+h*p.Sigma.Data[0], next
		}
		a, b, spread := p.Pinned(0, now)
		want := math.Sqrt(b*b*end.Covariance.Data[0] + spread*p.Sigma.Data[0])
		worst = max(worst, math.Abs(math.Sqrt(variance)/want-1), math.Abs(mean-(1-a-b)*p.M[0]-a-b*end.Mean[0])/want)
	}
	return worst
}

func TestDefaultStepsLeaveNoVisibleBias(t *testing.T) {
	for name, c := range map[string]struct{ b, eps, horizon, mean, variance float64 }{
		"the default":    {1, 4, 7, 1.5, 0.3},
		"sharp":          {1, 4, 7, 1.5, 1e-8},
		"wide":           {1, 0.1, 7, 1.5, 2},
		"far":            {1, 0.1, 7, 3, 0.01},
		"very long":      {5, 1, 10, 1, 0.05},
		"Brownian":       {0, 0.1, 1, 2, 0.1},
		"Brownian, wide": {0, 0.1, 1, 2, 3},
		"little noise":   {0, 1e-3, 1, 2, 2e-3},
		"repelling":      {-2, 1, 2, 1, 0.5},
	} {
		model := plainModel(ou.Isotropic(1, c.b, 0, c.eps, c.horizon), potential.Mixture{{Mean: []float64{c.mean}, Covariance: linalg.Scalar(1, c.variance)}})
		steps := model.DefaultSteps()
		bias := eulerBias(t, model, steps)
		expect.Value(t, name+": bias", bias, 0, 0.03)
		expect.Value(t, name+": bias with twice the steps", eulerBias(t, model, 2*steps), bias/2, bias/10+1e-12)
	}
}

func TestEulerFindsSharpModes(t *testing.T) {
	model := plainModel(ou.Isotropic(2, 1, 0, 4, 7), mixtureOf(2, 5, 2, 1e-3, false))
	ends := make([]float64, 2*2000)
	check(t, model.Simulate(ends, nil, potential.Simulation{}, rng.New(3)))
	stepped, exact := scores(t, model, ends), scores(t, model, sample(t, model, 2000))
	expect.Mean(t, "loss of log-density", 2000, func(i int) float64 { return exact[i].LogDensity - stepped[i].LogDensity }, 0)
}

func TestControlCostIsTheEffortAlongPaths(t *testing.T) {
	const n, keep = 2000, 100
	for name, model := range kinds() {
		p, starts := model.Bridge().Process(), normals(n, 3)
		paths, precision := linalg.New(n, 3*keep), must(p.Sigma.Cholesky()).Inverse()
		check(t, model.Simulate(paths.Data, starts, potential.Simulation{Keep: keep, Exact: true}, rng.New(4)))
		effort, drift := make([]float64, n), linalg.New(n, 3)
		for i := 0; i < keep; i += 2 { // the midpoint rule
			x := paths.ColRange(3*i, 3*i+3).Clone()
			check(t, model.Drift(drift.Data, x.Data, float64(i+1)/keep))
			for j := range effort {
				control := drift.Row(j)
				linalg.AddTo(control, p.B, x.Row(j))
				linalg.AddTo(control, -p.B, p.M)
				effort[j] += precision.Quad(control) * p.T / keep
			}
		}
		cost, standardError, err := model.ControlCost(slices.Repeat(starts, 20), rng.New(6))
		check(t, err)
		expect.Mean(t, name+": effort", n, func(i int) float64 { return effort[i] }, cost)
		expect.Value(t, name+": relative standard error", standardError/cost, 0.005, 0.004)
	}
}

// The bridge from N(0, 1) to N(5, 1) has one component, of variance C = 2/(1 + √(1 + 4/ε²)).
func TestLittleNoiseGivesTheShift(t *testing.T) {
	for _, eps := range []float64{1e-3, 1e-6, 1e-12} {
		half := potential.Component{Mean: []float64{5}, Covariance: linalg.Scalar(1, 2/(1+math.Sqrt(1+4/eps/eps)))}
		for _, mixture := range []potential.Mixture{{half}, {half, half}} {
			model, x := plainModel(ou.Isotropic(1, 0, 0, eps, 1), mixture), []float64{-2, 0, 1}
			y := linalg.Add(x, 5, []float64{1, 1, 1})
			for _, name := range []string{"transport", "euler"} {
				expect.Near(t, name, operations[name].on(t, model, x, 0), y, 5*math.Sqrt(eps))
			}
			for i, s := range scores(t, model, y) {
				expect.Value(t, "score", s.LogDensity, -(x[i]*x[i]+math.Log(2*math.Pi))/2, s.Error+1e-12)
				expect.Value(t, "its error", s.Error, 0, 2e-5+1e-14/eps)
			}
		}
	}
}
