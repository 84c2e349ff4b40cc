package potential_test

import (
	"math"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
)

// At time 0 the semigroup is ψ. At the horizon it is log c(u) less the base process's
// own normalisation, which the density of any one end point gives away.
func TestSemigroupAtBothEnds(t *testing.T) {
	models := kinds()
	models["sharp in many dimensions"] = plainModel(ou.Isotropic(120, 1, 0.1, 4, 2), mixtureOf(120, 2, 0.1, 1e-4, false))
	models["very wide"] = plainModel(ou.Isotropic(3, 1, 0.1, 1, 30), mixtureOf(3, 2, 1, 1e12, false))
	for name, model := range models {
		bridge, p, d := model.Bridge(), model.Bridge().Process(), model.Width()
		x, y := normals(1, d), linalg.Scale(0.1, normals(2, d)[d:])
		psi, got := make([]float64, 1), make([]float64, 1)
		bridge.Psi(psi, y)
		bridge.LogSemigroup(got, y, 0)
		expect.Near(t, name+": time 0", got, psi, 1e-9)

		mean, covariance := p.Transition(x, p.T)
		factor := must(covariance.Cholesky())
		free := -(factor.Inverse().Quad(linalg.Add(y, -1, mean)) + factor.LogDet() + float64(d)*math.Log(2*math.Pi)) / 2
		bridge.LogSemigroup(got, x, p.T)
		expect.Value(t, name+": horizon", got[0], free+psi[0]-given(t, model, y, x)[0].LogDensity, 1e-9)
	}
}

func TestStationaryMassOfTooWideAComponent(t *testing.T) {
	wide := potential.Mixture{{Mean: []float64{0, 0}, Covariance: linalg.Scalar(2, 50)}}
	if mass := must(plainModel(ou.Isotropic(2, 1, 0, 1, 1), wide).Bridge().LogStationaryMass()); !math.IsInf(mass, 1) {
		t.Errorf("the logarithm of the mass is %g", mass)
	}
}
