package potential_test

import (
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
)

// diffusion returns a model that takes x to N(x + shift, 1).
func diffusion(shift float64) *potential.Model {
	return plainModel(ou.Isotropic(1, 0, 0, 1, 1), potential.Mixture{{Mean: []float64{shift}, Covariance: linalg.Scalar(1, 1)}})
}

func TestChainedDrawsHaveIndependentNoise(t *testing.T) {
	for name, shifts := range map[string][]float64{"three models": {1, 2, -3}, "one model": {0, 0, 0}} {
		rows := make([]float64, 20_000)
		for _, shift := range shifts {
			rows = operations["transport"].on(t, diffusion(shift), rows, 0)
		}
		expect.Moments(t, name, rows, []float64{0}, []float64{3})
	}
}

func TestOneCallARowHasIndependentNoise(t *testing.T) {
	model := diffusion(0)
	for _, name := range []string{"transport", "euler"} {
		var noise []float64
		for i := range 2000 {
			noise = append(noise, operations[name].on(t, model, []float64{float64(i)}, 0)[0]-float64(i))
		}
		expect.Moments(t, name, noise, []float64{0}, []float64{1})
	}
}

func TestOnlyCommonNoiseIsShared(t *testing.T) {
	const n = 5000
	gaps := func(a, b *potential.Model) []float64 { return linalg.Add(sample(t, a, n), -1, sample(t, b, n)) }
	expect.Moments(t, "two models", gaps(diffusion(1), diffusion(0)), []float64{1}, []float64{4})
	expect.Near(t, "common noise", gaps(diffusion(1).CommonNoise(), diffusion(0).CommonNoise()), linalg.Scalar(n, 1).Data, 1e-12)
}
