package main

import (
	"math"
	"math/big"
)

// The coefficients are computed here from Taylor series. Each product is converted to
// float64 so that no target fuses it with a sum, and every target generates the same bits.

// A polynomial lists its coefficients from the constant term up.
type polynomial []float64

// terms is the length at which a Taylor series is cut, far beyond double precision.
const terms = 30

// expSeries returns the Taylor series of e^(rate·x).
func expSeries(rate float64) polynomial {
	p := polynomial{1}
	for k := 1; k < terms; k++ {
		p = append(p, p[k-1]*rate/float64(k))
	}
	return p
}

// waveSeries returns the Taylor series of cos(πx) for parity 0, and of sin(πx)/x for parity 1.
func waveSeries(parity int) polynomial {
	p := expSeries(math.Pi)[parity:]
	for k := range p {
		p[k] *= [4]float64{1, 0, -1, 0}[k%4]
	}
	return p
}

// logSeries returns the Taylor series of log((1+x)/(1−x))/x.
func logSeries() polynomial {
	p := make(polynomial, terms)
	for k := 0; k < terms; k += 2 {
		p[k] = 2 / float64(k+1)
	}
	return p
}

// economise lowers p to the given degree with nearly the least error on [−reach, reach],
// by taking away multiples of the monic Chebyshev polynomials of that interval.
func (p polynomial) economise(degree int, reach float64) polynomial {
	chebyshev := []polynomial{{2}, {0, 1}}
	for n := 2; n < len(p); n++ {
		next := append(polynomial{0}, chebyshev[n-1]...)
		for k, c := range chebyshev[n-2] {
			next[k] -= float64(c * reach * reach / 4)
		}
		chebyshev = append(chebyshev, next)
	}
	for n := len(p) - 1; n > degree; n-- {
		for k, c := range chebyshev[n][:n] {
			p[k] -= float64(p[n] * c)
		}
	}
	return p[:degree+1]
}

// inSquare rewrites an even polynomial in x as a polynomial in x².
func (p polynomial) inSquare() (q polynomial) {
	for k := 0; k < len(p); k += 2 {
		q = append(q, p[k])
	}
	return q
}

// powersOfTwo returns 2^(i/n), correctly rounded, for each i below n = 2^bits.
func powersOfTwo(bits int) (powers []float64) {
	for i := range 1 << bits {
		x := big.NewFloat(float64(int64(1) << i)).SetPrec(128)
		for range bits {
			x.Sqrt(x)
		}
		power, _ := x.Float64()
		powers = append(powers, power)
	}
	return powers
}

// evaluate returns p(x), by Horner's rule.
func (m *machine) evaluate(p polynomial, x bundle) bundle {
	y := m.number(p[len(p)-1])
	for k := len(p) - 2; k >= 0; k-- {
		y = m.fma(y, x, m.number(p[k]))
	}
	return y
}
