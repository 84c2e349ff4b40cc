package potential

import (
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
)

// A Component is a weighted Gaussian density: α N(y; r, C).
type Component struct {
	LogWeight  float64
	Mean       []float64
	Covariance linalg.Square
}

// A Mixture is a sum of components, whose weights need not add up to 1.
type Mixture []Component

// IsDiagonal reports whether every covariance is stored as a diagonal.
func (v Mixture) IsDiagonal() bool { return v.layout().Kind == forms.Diagonal }

// Parameters returns the number of free parameters, D. A common factor of the weights is not one.
func (v Mixture) Parameters() int { return len(v)*v.layout().Size() - 1 }

// Weights returns the weights, scaled to add up to 1.
func (v Mixture) Weights() []float64 {
	weights, total := make([]float64, len(v)), v.LogMass()
	for k, c := range v {
		weights[k] = math.Exp(c.LogWeight - total)
	}
	return weights
}

// LogMass returns the logarithm of the sum of the weights.
func (v Mixture) LogMass() float64 {
	top, sum := math.Inf(-1), 0.0
	for _, c := range v {
		top = max(top, c.LogWeight)
	}
	for _, c := range v {
		sum += math.Exp(c.LogWeight - top)
	}
	return top + math.Log(sum)
}

// Mean returns the mean of the law that v is proportional to.
func (v Mixture) Mean() []float64 {
	mean := make([]float64, len(v[0].Mean))
	for k, w := range v.Weights() {
		linalg.AddTo(mean, w, v[k].Mean)
	}
	return mean
}

// Covariance returns the covariance of the law that v is proportional to.
func (v Mixture) Covariance() linalg.Square {
	within, between := v.scatter(forms.Layout{Dim: len(v[0].Mean), Kind: forms.Full})
	return within.Add(1, between)
}

// scatter returns the mean of the covariances and the covariance of the means, the latter in the given shape.
func (v Mixture) scatter(layout forms.Layout) (within, between linalg.Square) {
	mean, shape, offset := v.Mean(), v.layout(), make([]float64, layout.Dim)
	within, between = shape.Shape(linalg.Scalar(layout.Dim, 0)), layout.Shape(linalg.Scalar(layout.Dim, 0))
	for k, w := range v.Weights() {
		linalg.AddTo(within.Data, w, shape.Shape(v[k].Covariance).Data)
		copy(offset, v[k].Mean)
		linalg.AddTo(offset, -1, mean)
		between.GainOuter(w, offset, offset)
	}
	return within, between
}

// tilted returns v(y)·e^(u·y), whose mass is c(u).
func (v Mixture) tilted(u []float64) Mixture {
	law := make(Mixture, len(v))
	for k, c := range v {
		mean := c.Covariance.MulVec(u)
		law[k] = Component{c.LogWeight + linalg.Dot(u, c.Mean) + linalg.Dot(u, mean)/2, mean, c.Covariance}
		linalg.AddTo(mean, 1, c.Mean)
	}
	return law
}

// shifted returns v with c·offset added to each mean.
func (v Mixture) shifted(c float64, offset []float64) Mixture {
	moved := make(Mixture, len(v))
	for k, part := range v {
		moved[k] = Component{part.LogWeight, linalg.Add(part.Mean, c, offset), part.Covariance}
	}
	return moved
}

func (v Mixture) layout() forms.Layout {
	covariances := make([]linalg.Square, len(v))
	for k, c := range v {
		covariances[k] = c.Covariance
	}
	return forms.LayoutOf(covariances...)
}

// factorise checks that v is a mixture in d dimensions, and returns the factors of its covariances.
func (v Mixture) factorise(d int) ([]linalg.Cholesky, error) {
	if len(v) == 0 {
		return nil, errors.New("the mixture has no components")
	}
	factors := make([]linalg.Cholesky, len(v))
	for k, c := range v {
		var err error
		if factors[k], err = c.factorise(d); err != nil {
			return nil, fmt.Errorf("component %d: %w", k+1, err)
		}
	}
	return factors, nil
}

func (c Component) factorise(d int) (factor linalg.Cholesky, err error) {
	switch size := len(c.Covariance.Data); {
	case len(c.Mean) != d:
		return factor, fmt.Errorf("the mean has %d entries, where the process has %d coordinates", len(c.Mean), d)
	case c.Covariance.N != d || (size != d && size != d*d):
		return factor, fmt.Errorf("the covariance has %d entries, where the process has %d coordinates", size, d)
	case !linalg.Finite(c.LogWeight, linalg.Dot(c.Mean, c.Mean)):
		return factor, errors.New("the weight or the mean is not finite")
	case !c.Covariance.IsSymmetric():
		return factor, errors.New("the covariance is not symmetric")
	}
	if factor, err = c.Covariance.Cholesky(); err != nil {
		return factor, errors.New("a variance is not positive, or the covariance is not positive definite")
	}
	for i := range d {
		if root := factor.L.At(i, i); root < 1e-75 || root > 1e75 {
			return factor, fmt.Errorf("a variance of %g is too extreme to compute with", root*root)
		}
	}
	return factor, nil
}
