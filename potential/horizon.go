package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
)

// Extent returns the largest variance of any component in any direction, and the
// largest squared distance of a mean from the origin. By Hoeffding's lemma their sum is a
// sub-Gaussian variance proxy v² of the mixture about its own mean.
func (v Mixture) Extent() (widest, farthest float64) {
	widths := make([]float64, len(v))
	v.layout().Each(len(v), func(k int) {
		values, _ := v[k].Covariance.Eigen()
		widths[k] = slices.Max(values)
	})
	for _, c := range v {
		farthest = max(farthest, linalg.Dot(c.Mean, c.Mean))
	}
	return slices.Max(widths), farthest
}

// HorizonNeeded returns the least bT that the paper's theorem allows, for a process with
// b > 0 and a positive definite Σ, and a target with the variance proxy v²:
//
//	max(5 + log d, log(160·b·max(v², 1)·‖Σ⁻¹‖))
func HorizonNeeded(p ou.Process, varianceProxy float64) float64 {
	values, _ := p.Sigma.Eigen()
	return max(5+math.Log(float64(p.Dim())), math.Log(160*p.B*max(varianceProxy, 1)/slices.Min(values)))
}
