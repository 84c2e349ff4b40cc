package sde

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/rng"
)

var (
	process = ou.Process{B: 1.2, M: []float64{1, -2}, Sigma: linalg.Square{N: 2, Data: []float64{1, 0.6, 0.6, 0.5}}, T: 1}
	start   = []float64{3, 1}
)

func pull(dst, x linalg.Matrix, _ float64) {
	for i, m := range process.M {
		for j, v := range x.Row(i) {
			dst.Row(i)[j] = process.B * (m - v)
		}
	}
}

func begin(t *testing.T, sigma linalg.Square, n int) *Paths {
	root, err := sigma.Root()
	if err != nil {
		t.Fatal(err)
	}
	return &Paths{X: linalg.Repeat(start, n).Clone().T(), Root: root, Stream: rng.New(1)}
}

func even(steps int) []float64 { return Grid{1, math.Inf(1)}.Times(0, 1, steps) }

func TestEulerReachesTheExactLaw(t *testing.T) {
	paths := begin(t, process.Sigma, 5001)
	paths.Euler(pull, even(300))
	mean, covariance := process.Transition(start, 1)
	expect.Moments(t, "300 steps", paths.X.T().Data, mean, covariance.Data)
}

// Without noise a path is the mean of the scheme, whose error halves with the step.
func TestEulerIsOfFirstOrder(t *testing.T) {
	mean, _ := process.Transition(start, 1)
	bias := func(steps int) float64 {
		paths := begin(t, linalg.Scalar(2, 0), 1)
		paths.Euler(pull, Grid{1, 0.1}.Times(0, 1, steps))
		return paths.X.At(0, 0) - mean[0]
	}
	expect.Value(t, "ratio of errors", bias(200)/bias(400), 2, 0.01)
}

func TestSingularNoiseStaysInItsRange(t *testing.T) {
	paths := begin(t, linalg.Square{N: 2, Data: []float64{1, 2, 2, 4}}, 1000)
	paths.Euler(func(dst, _ linalg.Matrix, _ float64) { clear(dst.Data) }, even(10))
	expect.Near(t, "y − 2x", linalg.Add(paths.X.Row(1), -2, paths.X.Row(0)), linalg.Scalar(1000, -5).Data, 1e-12)
	expect.Moments(t, "x", paths.X.Row(0), start[:1], []float64{1})
}

// Pinning paths to ends drawn from the process itself gives the process back.
func TestPinnedPathsMixToTheFreeProcess(t *testing.T) {
	const n = 20_000
	mean, covariance := process.Transition(start, 1)
	free := begin(t, covariance, n)
	free.Stream = rng.New(2)
	free.Euler(func(dst, _ linalg.Matrix, _ float64) {
		for i := range mean {
			copy(dst.Row(i), linalg.Scalar(n, mean[i]-start[i]).Data)
		}
	}, even(1))
	paths := begin(t, process.Sigma, n)
	for _, at := range []float64{0.2, 0.2, 0.7, 1, 1} {
		paths.Pinned(process, free.X, at)
		mean, covariance := process.Transition(start, at)
		expect.Moments(t, "pinned", paths.X.T().Data, mean, covariance.Data)
	}
	expect.Near(t, "ends", paths.X.Data, free.X.Data, 1e-14)
}

func TestGrid(t *testing.T) {
	expect.Near(t, "even", even(4), []float64{0.25, 0.5, 0.75, 1}, 1e-15)
	expect.Near(t, "halving", Grid{15, 1}.Times(0, 15, 4), []float64{8, 12, 14, 15}, 1e-14)
	for _, offset := range []float64{0, 1e-300, 1e-6, 1, 1e300} {
		g := Grid{7, offset}
		times := slices.Concat(g.Times(0, 3, 100), g.Times(3, 7, 100))
		if len(times) != 100 || times[0] <= 0 || !slices.IsSorted(times) || !slices.Contains(times, 3) || times[99] != 7 {
			t.Errorf("offset %g: %v", offset, times)
		}
		expect.Near(t, "a short span", g.Times(1, 1.0001, 100), []float64{1.0001}, 0)
	}
}
