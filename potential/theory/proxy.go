package theory

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
)

// varianceProxy returns a v² for which log E e^(u·(Y − EY)) ≤ v²‖u‖²/2 under a mixture:
// its widest variance, plus the lesser of two proxies for the choice of a component's mean.
// Hoeffding's ignores the weights, and Bennett's makes less of a mean that is far but rare.
func varianceProxy(law potential.Mixture) float64 {
	widest, hoeffding := law.Extent()
	center := law.Mean()
	distances := mapped(law, func(c potential.Component) float64 {
		offset := linalg.Add(c.Mean, -1, center)
		return math.Sqrt(linalg.Dot(offset, offset))
	})
	return widest + min(hoeffding, bennett(law.Weights(), distances))
}

// bennett returns a proxy for a point that lies at the distance ρₖ from its mean with probability wₖ.
//
// At ‖u‖ = t its moment generating function is at most 1 + h(t), with
// h(t) = Σ wₖ(e^(tρₖ) − 1 − tρₖ). Here 2·log(1 + h)/t² is bounded on each step of a
// grid. Below the grid h/t² only falls, and above it log(1 + h) ≤ t·max ρ.
func bennett(weights, distances []float64) float64 {
	const step = 1.01
	farthest := slices.Max(distances)
	if farthest == 0 {
		return 0
	}
	h := func(t float64) (sum float64) { // with distances in units of the farthest
		for k, w := range weights {
			x := t * distances[k] / farthest
			sum += w * (math.Expm1(x) - x)
		}
		return sum
	}
	t := 0.01
	proxy := 2 * h(t) / (t * t)
	for ; t < 600 && 2/t > proxy; t *= step {
		proxy = max(proxy, 2*math.Log1p(h(t*step))/(t*t))
	}
	return max(proxy, 2/t) * farthest * farthest
}
