package distance

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// These bring the floor of the Kolmogorov–Smirnov distance within about 3% of its limit.
const (
	bridgeSteps = 1024
	bridgeCount = 256
)

// newBrownianBridges returns one bridge in each column, at the times 0, 1/bridgeSteps, …, 1.
// They stand in for an integral, so they do not depend on the caller's seed.
func newBrownianBridges() linalg.Matrix {
	bridges := linalg.New(bridgeSteps+1, bridgeCount)
	rng.New(1).Normals(bridges.RowRange(1, bridges.Rows))
	for t := range bridgeSteps {
		linalg.AddTo(bridges.Row(t+1), 1, bridges.Row(t))
	}
	end := slices.Clone(bridges.Row(bridgeSteps))
	for t := range bridges.Rows {
		linalg.AddTo(bridges.Row(t), -float64(t)/bridgeSteps, end)
	}
	return linalg.View(linalg.Scale(1/math.Sqrt(bridgeSteps), bridges.Data), bridgeCount)
}

// kolmogorovSmirnov returns the largest |F − G| for the distribution functions of the sorted
// samples x and y. Over the deals, F − G is close to √(1/n + 1/m) times a Brownian bridge, seen
// only where a run of equal values ends. So ties lower the floor, as they do the distance.
func kolmogorovSmirnov(x, y []float64, bridges linalg.Matrix) Estimate {
	e, n, m := Estimate{Rows: [2]int{len(x), len(y)}}, float64(len(x)), float64(len(y))
	peaks, lastStep := make([]float64, bridgeCount), 0
	for i, j := 0, 0; i+j < len(x)+len(y); {
		if i+j > 0 {
			e.Value = max(e.Value, math.Abs(float64(i)/n-float64(j)/m))
			if step := max(1, int(float64(i+j)/(n+m)*bridgeSteps)); step > lastStep {
				for k, v := range bridges.Row(step) {
					peaks[k] = max(peaks[k], math.Abs(v))
				}
				lastStep = step
			}
		}
		next := math.Inf(1)
		if i < len(x) {
			next = x[i]
		}
		if j < len(y) {
			next = min(next, y[j])
		}
		for i < len(x) && x[i] == next {
			i++
		}
		for j < len(y) && y[j] == next {
			j++
		}
	}
	e.Floor = kernel.Sum(peaks) / bridgeCount * math.Sqrt(1/n+1/m)
	return e
}
