package ou

import (
	"math"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
)

// The mean and variance obey μ′ = b(m − μ) and v′ = Σ − 2bv, stepped here by the trapezoid rule.
func TestTransitionSolvesTheMomentEquations(t *testing.T) {
	const steps, h = 20_000, 1.5 / 20_000
	for _, b := range []float64{0, 1e-300, 1e-13, 0.7, 9, -0.8} {
		mean, variance := -2.0, 0.0
		for range steps {
			mean += h * b * (3 - mean) / (1 + h*b/2)
			variance += h * (0.4 - 2*b*variance) / (1 + h*b)
		}
		gotMean, got := Isotropic(1, b, 3, 0.4, 2).Transition([]float64{-2}, 1.5)
		expect.Near(t, "mean and variance", append(gotMean, got.Data...), []float64{mean, variance}, 1e-7)
	}
}

func TestStationaryLaw(t *testing.T) {
	mean, covariance, err := Isotropic(1, 2, 3, 1, 1).Stationary()
	if err != nil {
		t.Fatal(err)
	}
	expect.Near(t, "mean and variance", append(mean, covariance.Data...), []float64{3, 0.25}, 0)
	for _, b := range []float64{0, -1} {
		if _, _, err := Isotropic(1, b, 0, 1, 1).Stationary(); err != ErrNoStationaryLaw {
			t.Errorf("b = %g: error %v", b, err)
		}
	}
}

func TestPinnedIsGaussianConditioning(t *testing.T) {
	const m, x, y, s = 3, -1, 0.5, 0.25
	for _, b := range []float64{0, 1e-12, 0.8, -1.5, 30, 1e6} {
		p := Isotropic(1, b, m, 1, 2)
		for _, at := range []float64{s, s + 1e-7, 1, 2 - 1e-7, 2} {
			mean, variance := p.Transition([]float64{x}, at-s)
			endMean, endVariance := p.Transition([]float64{x}, p.T-s)
			cross := math.Exp(-b*(p.T-at)) * variance.Data[0]
			slope := cross / endVariance.Data[0]
			start, end, spread := p.Pinned(s, at)
			expect.Value(t, "mean", m+start*(x-m)+end*(y-m), mean[0]+slope*(y-endMean[0]), 1e-12)
			expect.Value(t, "variance", spread, variance.Data[0]-slope*cross, 1e-12*variance.Data[0])
		}
	}
	// Conditioning cancels at a steeply negative rate, but the pinned law is even in b.
	a0, a1, a2 := Isotropic(1, -50, 0, 1, 2).Pinned(0, 0.02)
	b0, b1, b2 := Isotropic(1, 50, 0, 1, 2).Pinned(0, 0.02)
	expect.Near(t, "b = −50", []float64{a0, a1, a2}, []float64{b0, b1, b2}, 1e-13)
}

// The values are logarithms of (1 − e^(−2bt))^(−5e²√d) · exp(2e²√d arcsin e^(−bt)).
func TestLogK(t *testing.T) {
	for _, c := range []struct {
		d        int
		bt, want float64
	}{{1, 0.5, 26.57662495632908}, {2, 3, 1.1706224388566255}, {50, 9, 0.012899937181722951}} {
		expect.Value(t, "log 𝒦", Isotropic(c.d, 2, 0, 1, 1).LogK(c.bt/2), c.want, 1e-12)
	}
	expect.Value(t, "log 𝒦 at bt = 100", Isotropic(1, 1, 0, 1, 1).LogK(100)/math.Exp(-98), 2, 1e-12)
	if got := Isotropic(1, 0, 0, 1, 1).LogK(1); !math.IsInf(got, 1) {
		t.Errorf("log 𝒦 of Brownian motion is %g", got)
	}
}

func TestValidate(t *testing.T) {
	with := func(sigma ...float64) Process {
		return Process{1, []float64{0, 0}, linalg.Square{N: 2, Data: sigma}, 1}
	}
	for _, p := range []Process{with(1, 0), with(1, 1, 1, 1), with(0, 0, 0, 0), Isotropic(1, -3, 0, 1, 1)} {
		if err := p.Validate(); err != nil {
			t.Errorf("%v: %v", p, err)
		}
	}
	for _, p := range []Process{
		{}, with(1), with(1, -1), with(1, 2, 2, 1), with(1, 0.5, 0, 1), with(1, math.NaN()), Isotropic(1, 1, 0, 1, 0),
		Isotropic(1, 1, 0, 1, math.Inf(1)), Isotropic(1, math.NaN(), 0, 1, 1), Isotropic(1, -200, 0, 1, 1),
	} {
		if p.Validate() == nil {
			t.Errorf("%v was accepted", p)
		}
	}
}
