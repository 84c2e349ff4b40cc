// Package normal has the distribution function and the quantiles of the standard normal law,
// and of mixtures of normal laws on a line.
package normal

import "math"

// CDF returns the probability below z.
func CDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// Quantile is the inverse of CDF.
func Quantile(p float64) float64 { return -math.Sqrt2 * math.Erfcinv(2*p) }

// Density returns the derivative of CDF.
func Density(z float64) float64 { return math.Exp(-z*z/2) / math.Sqrt(2*math.Pi) }

// A Mixture is a weighted sum of normal laws.
type Mixture struct {
	Parts []float64 // a weight, a mean and a standard deviation for each
	Mass  float64   // the sum of the weights
}

// Append returns the mixture with one more part.
func (m Mixture) Append(weight, mean, variance float64) Mixture {
	return Mixture{append(m.Parts, weight, mean, math.Sqrt(variance)), m.Mass + weight}
}

// At returns the mass below x, and the density there.
func (m Mixture) At(x float64) (below, density float64) {
	const reach = 8 // standard deviations, beyond which a part has under 1e-15 of its mass
	for p := m.Parts; len(p) >= 3; p = p[3:] {
		if z := (x - p[1]) / p[2]; z > reach {
			below += p[0]
		} else if z > -reach {
			below, density = below+p[0]*CDF(z), density+p[0]*Density(z)/p[2]
		}
	}
	return below, density
}

// Quantile returns the point that has the given mass below it, to a ten-thousandth of the smaller
// of the two sides. It uses Newton's method, and bisects where that would leave the bracket.
func (m Mixture) Quantile(mass float64) float64 {
	share := min(max(mass/m.Mass, 1e-12), 1-1e-12)
	z, lo, hi, x := Quantile(share), math.Inf(1), math.Inf(-1), 0.0
	for p := m.Parts; len(p) >= 3; p = p[3:] {
		own := p[1] + z*p[2]
		lo, hi, x = min(lo, own), max(hi, own), x+p[0]/m.Mass*own
	}
	for range 60 {
		below, density := m.At(x)
		excess := below - share*m.Mass
		if math.Abs(excess) <= 1e-4*m.Mass*min(share, 1-share) {
			break
		}
		if excess > 0 {
			hi = x
		} else {
			lo = x
		}
		if x -= excess / density; !(x > lo && x < hi) {
			x = (lo + hi) / 2
		}
	}
	return x
}
