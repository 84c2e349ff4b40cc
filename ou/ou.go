// Package ou describes the Ornstein–Uhlenbeck process
//
//	dX = b(m − X) dt + Σ^½ dW,  0 ≤ t ≤ T.
//
// With the decay a(t) = e^(−bt) and the spread τ(t) = (1 − e^(−2bt))/(2b), X at time t
// given a start x is N(m + a(t)(x − m), τ(t)Σ). At b = 0 the process is Brownian
// motion, with τ(t) = t. A negative b is valid wherever no stationary law is needed.
package ou

import (
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/linalg"
)

// A Process holds the parameters of the equation.
type Process struct {
	B     float64       // the rate of the pull towards M
	M     []float64     // the level; its length is the dimension
	Sigma linalg.Square // the covariance of the noise per unit of time; may be singular
	T     float64       // the horizon
}

// ErrNoStationaryLaw reports a request for the long-run law of a process with b ≤ 0.
var ErrNoStationaryLaw = errors.New("a process with b ≤ 0 has no stationary law")

// Isotropic returns the process in d dimensions with level (m, …, m) and Σ = εI.
func Isotropic(d int, b, m, eps, horizon float64) Process {
	return Process{b, linalg.Scalar(d, m).Data, linalg.Scalar(d, eps), horizon}
}

// Dim returns the number of coordinates.
func (p Process) Dim() int { return len(p.M) }

// Validate returns an error if the parameters do not describe a process. The other
// methods assume that they do.
func (p Process) Validate() error {
	d := p.Dim()
	switch {
	case d == 0:
		return errors.New("the level m is empty")
	case p.Sigma.N != d || (len(p.Sigma.Data) != d && len(p.Sigma.Data) != d*d):
		return fmt.Errorf("sigma has %d entries, where %d coordinates need a diagonal of %d or a %d×%d matrix", len(p.Sigma.Data), d, d, d, d)
	case !linalg.Finite(p.B) || !linalg.Finite(p.M...) || !linalg.Finite(p.Sigma.Data...):
		return errors.New("b, m and sigma must be finite")
	case !(p.T > 0) || !linalg.Finite(p.T):
		return fmt.Errorf("the horizon T is %g; it must be positive and finite", p.T)
	case p.B*p.T < -100:
		return fmt.Errorf("bT is %g: below −100 the process overflows", p.B*p.T)
	case !p.Sigma.IsSymmetric():
		return errors.New("sigma is not symmetric")
	}
	if _, err := p.Sigma.Root(); err != nil {
		return errors.New("sigma is not positive definite: it has a negative eigenvalue")
	}
	return nil
}

// Decay returns a(t), the share of the start's distance from m that is left after time t.
func (p Process) Decay(t float64) float64 { return math.Exp(-p.B * t) }

// Spread returns τ(t), the multiple of Σ that the noise adds up to in time t, which may be infinite.
func (p Process) Spread(t float64) float64 {
	if math.Abs(p.B*t) < 0x1p-60 || p.B == 0 {
		return t
	}
	return -math.Expm1(-2*p.B*t) / (2 * p.B)
}

// Gain returns G = a(T)(τ(T)Σ)⁻¹. A start x enters the density of the end point y only through
// the factor e^(y·G(x − m)) and a constant. Σ must be positive definite.
func (p Process) Gain() linalg.Square {
	factor, err := p.Sigma.Cholesky()
	if err != nil {
		panic("ou: the gain needs a positive definite sigma")
	}
	return factor.Inverse().Scale(p.Decay(p.T) / p.Spread(p.T))
}

// Transition returns the mean and covariance of the process a time t after it was at x.
func (p Process) Transition(x []float64, t float64) (mean []float64, covariance linalg.Square) {
	return linalg.Add(p.M, p.Decay(t), linalg.Add(x, -1, p.M)), p.Sigma.Scale(p.Spread(t))
}

// Stationary returns the mean and covariance of the law that the process tends to.
func (p Process) Stationary() (mean []float64, covariance linalg.Square, err error) {
	if p.B <= 0 {
		return nil, linalg.Square{}, ErrNoStationaryLaw
	}
	mean, covariance = p.Transition(p.M, math.Inf(1))
	return mean, covariance, nil
}

// Pinned describes the process at time t given that it is at x at time s and at y at
// time T, for s ≤ t ≤ T and s < T. It is then Gaussian, with mean
// m + start·(x − m) + end·(y − m) and covariance spread·Σ.
func (p Process) Pinned(s, t float64) (start, end, spread float64) {
	before, after, whole := p.Spread(t-s), p.Spread(p.T-t), p.Spread(p.T-s)
	return p.Decay(t-s) * after / whole, p.Decay(p.T-t) * before / whole, before * after / whole
}

// LogK returns the logarithm of the paper's 𝒦(t), which falls to 1 as the process
// forgets its start. It is +Inf unless bt > 0.
//
//	log 𝒦(t) = e²√d (2 arcsin e^(−bt) − 5 log(1 − e^(−2bt)))
func (p Process) LogK(t float64) float64 {
	if !(p.B*t > 0) {
		return math.Inf(1)
	}
	a := p.Decay(t)
	return math.E * math.E * math.Sqrt(float64(p.Dim())) * (2*math.Asin(a) - 5*math.Log1p(-a*a))
}
