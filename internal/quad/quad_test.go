package quad

import (
	"math"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
)

func mean(points linalg.Matrix, weights []float64, f func(x []float64) float64) (sum float64) {
	for j, w := range weights {
		sum += w * f(points.Row(j))
	}
	return sum
}

func TestRulesAreExactForCubics(t *testing.T) {
	for _, d := range []int{1, 2, 3, 4, 20} {
		center, root := linalg.Scalar(d, 0.5).Data, linalg.Scalar(d, 2)
		for _, rule := range []Rule{Normal(d, 5000), Antithetic(d, 1), Axes(d)} {
			got := mean(rule.Points(center, root), rule.Weights, func(x []float64) float64 { return x[0] * x[0] * x[d-1] })
			want := 4.25 * 0.5
			if d == 1 {
				want = 0.125 + 3*0.5*4
			}
			expect.Value(t, "mean of a cubic", got, want, 1e-5)
		}
	}
}

func TestFlaredLatticeCopesWithLongTails(t *testing.T) {
	for d := 1; d <= MaxLatticeDim; d++ {
		rule := Flared(d, 0.4, 8)
		got := mean(rule.Nodes, rule.Weights, func(x []float64) float64 { return math.Exp(x[0]*x[0]/2) / math.Cosh(x[0]) })
		expect.Value(t, "integral of sech", got, math.Sqrt(math.Pi/2), 1e-5)
	}
}

func TestLatticeCopesWithABend(t *testing.T) {
	rule := Lattice(2, 0.05, 8)
	got := mean(rule.Nodes, rule.Weights, func(x []float64) float64 { return math.Erf(10 * (x[0] - x[1] + 1)) })
	expect.Value(t, "mean of a steep step", got, math.Erf(10/math.Sqrt(401)), 1e-9)
}
