package potential_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

func logDensity(v potential.Mixture, point ...float64) float64 {
	var value [1]float64
	v.LogDensity(value[:], point)
	return value[0]
}

func TestNaturalParametersLeadBack(t *testing.T) {
	for _, full := range []bool{false, true} {
		c, y := mixtureOf(3, 1, 2, 0.3, full)[0], []float64{0.3, -1, 2}
		g := must(c.Gaussian())
		n := g.Natural()
		expect.Value(t, "the form", n.Const+linalg.Dot(n.Linear, y)+n.Square.Quad(y)/2, logDensity(potential.Mixture{c}, y...), 1e-12)
		back := must(n.Gaussian())
		expect.Near(t, "moments", slices.Concat(back.Mean, back.Covariance.Data), slices.Concat(c.Mean, c.Covariance.Data), 1e-12)
		expect.Near(t, "weight and volume", []float64{back.LogWeight, back.LogDet}, []float64{c.LogWeight, g.LogDet}, 1e-12)
	}
}

func TestMarginalsAndConditionsMatchTheDensity(t *testing.T) {
	for _, full := range []bool{false, true} {
		v, given, values := mixtureOf(3, 4, 1, 0.3, full), []int{2, 0}, []float64{0.7, -0.4}
		slice, mass := v.Condition(given, values), 0.0
		for i := -400; i <= 400; i++ {
			y := float64(i) / 50
			mass += math.Exp(logDensity(v, -0.4, y, 0.7)) / 50
			expect.Value(t, "along the slice", logDensity(slice, y), logDensity(v, -0.4, y, 0.7), 1e-9)
		}
		expect.Value(t, "the marginal", logDensity(v.Marginal(given), values...), math.Log(mass), 1e-9)
		expect.Value(t, "the mass of the slice", slice.LogMass(), math.Log(mass), 1e-9)
	}
}

func TestSamplesOfAMixtureHaveItsMoments(t *testing.T) {
	for _, full := range []bool{false, true} {
		v, rows := mixtureOf(3, 4, 1, 0.3, full), make([]float64, 3*20_000)
		v.Sample(rows, rng.New(1))
		expect.Moments(t, "samples", rows, v.Mean(), v.Covariance().Data)
	}
}
