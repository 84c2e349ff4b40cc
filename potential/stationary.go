package potential

import (
	"math"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
)

// LogStationaryMass returns log 𝒯_∞[e^ψ], the logarithm of the mean of e^ψ under the
// stationary law. It is +Inf if a component is too wide for that mean to exist.
func (b *Bridge) LogStationaryMass() (float64, error) {
	if b.process.B <= 0 {
		return 0, ou.ErrNoStationaryLaw
	}
	var mass [1]float64
	b.LogSemigroup(mass[:], b.process.M, math.Inf(1))
	return mass[0], nil
}

// StationaryMeanPsi returns 𝒯_∞ψ, the mean of ψ under the stationary law. It has no
// closed form: it comes from a fine lattice in up to three dimensions, and above that
// from fixed antithetic nodes, which are exact for one component.
func (b *Bridge) StationaryMeanPsi() (float64, error) {
	if b.process.B <= 0 {
		return 0, ou.ErrNoStationaryLaw
	}
	rule := quad.Normal(b.Dim(), min(1<<17, 1<<21/b.Dim()))
	points := rule.Points(b.process.M, b.noise.L.Scale(math.Sqrt(b.process.Spread(math.Inf(1)))))
	psi := make([]float64, points.Rows)
	b.Psi(psi, points.Data)
	return linalg.Dot(rule.Weights, psi), nil
}

// ApproxLogDensity sets dst[i] to the paper's approximation of log ρ_T at point i,
// whose error is of order √d·e^(−bT). With ψ shifted so that 𝒯_∞ψ = 0, it is
//
//	log N(y; m, Σ/(2b)) + ψ(y) − log 𝒯_∞[e^ψ] / 𝒦(T).
//
// The paper leaves out the first term, which does not depend on ψ.
func (b *Bridge) ApproxLogDensity(dst, points []float64) error {
	shift, err := b.StationaryMeanPsi()
	if err != nil {
		return err
	}
	mass, _ := b.LogStationaryMass() // fails only where the mean does
	rate := b.process.B
	constant := -shift - (mass-shift)*math.Exp(-b.process.LogK(b.process.T)) -
		(float64(b.Dim())*math.Log(math.Pi/rate)+b.noise.LogDet())/2
	b.overPoints(dst, points, func(values []float64, y linalg.Matrix, arena *block.Arena) {
		for j, v := range b.logV(y, arena) {
			values[j] = v + constant
		}
		b.addSquaredDistance(values, y, 1/(2*b.spread)-rate, arena)
	})
	return nil
}
