package potential

import (
	"errors"
	"fmt"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
)

// A Component is a weighted Gaussian density: α N(y; r, C).
type Component struct {
	LogWeight  float64
	Mean       []float64
	Covariance linalg.Square
}

// A Gaussian is a component whose covariance has been inverted. It is the step between
// the moments of a component and its natural parameters, in either direction.
type Gaussian struct {
	Component
	Precision linalg.Square // C⁻¹
	LogDet    float64       // of C
}

// Natural holds the natural parameters of a component, whose logarithm at y is
//
//	Const + Linear·y + ½ yᵀ·Square·y.
//
// Square is minus the precision. Multiplying two components adds their natural parameters.
type Natural struct {
	Const  float64
	Linear []float64
	Square linalg.Square
}

// Gaussian inverts the covariance, which must be positive definite.
func (c Component) Gaussian() (Gaussian, error) {
	factor, err := c.Covariance.Cholesky()
	if err != nil {
		return Gaussian{}, err
	}
	return Gaussian{c, factor.Inverse(), factor.LogDet()}, nil
}

// Gaussian completes the square. The precision must be positive definite.
func (n Natural) Gaussian() (Gaussian, error) {
	g := Gaussian{Precision: n.Square.Scale(-1)}
	factor, err := g.Precision.Cholesky()
	if err != nil {
		return Gaussian{}, err
	}
	g.Covariance, g.LogDet = factor.Inverse(), -factor.LogDet()
	g.Mean = factor.Solve(n.Linear) // the inverse would cost a thin, oblique component all digits of its weight
	g.LogWeight = n.Const + linalg.Dot(n.Linear, g.Mean)/2 - forms.LogPeak(len(g.Mean), g.LogDet)
	return g, nil
}

// LogPeak returns the logarithm of g at its own mean.
func (g *Gaussian) LogPeak() float64 { return g.LogWeight + forms.LogPeak(len(g.Mean), g.LogDet) }

// Natural returns the natural parameters of g.
func (g *Gaussian) Natural() Natural {
	return Natural(forms.About(g.Mean, g.Precision.Scale(-1), g.LogPeak()))
}

// validate checks that c is a component in d dimensions.
func (c Component) validate(d int) error {
	switch size := len(c.Covariance.Data); {
	case len(c.Mean) != d:
		return fmt.Errorf("the mean has %d entries, where the process has %d coordinates", len(c.Mean), d)
	case c.Covariance.N != d || (size != d && size != d*d):
		return fmt.Errorf("the covariance has %d entries, where the process has %d coordinates", size, d)
	case !linalg.Finite(c.LogWeight, linalg.Dot(c.Mean, c.Mean)):
		return errors.New("the weight or the mean is not finite")
	case !c.Covariance.IsSymmetric():
		return errors.New("the covariance is not symmetric")
	}
	factor, err := c.Covariance.Cholesky()
	if err != nil {
		return errors.New("a variance is not positive, or the covariance is not positive definite")
	}
	for i := range d {
		if root := factor.L.At(i, i); root < 1e-75 || root > 1e75 {
			return fmt.Errorf("a variance of %g is too extreme to compute with", root*root)
		}
	}
	return nil
}

// marginal returns the component of some of the coordinates.
func (c Component) marginal(coordinates []int) Component {
	return Component{c.LogWeight, linalg.Pick(c.Mean, coordinates), c.Covariance.Minor(coordinates)}
}

// condition returns c as a function of the free coordinates, with the given ones held at
// their values. Holding them leaves the free part of the precision as it is.
func (c Component) condition(given []int, values []float64, free []int) Component {
	g, offset := must(c.Gaussian()), make([]float64, len(c.Mean))
	for i, j := range given {
		offset[j] = values[i] - c.Mean[j]
	}
	slope := linalg.Scale(-1, g.Precision.MulVec(offset))
	rest := must(Natural{g.LogPeak() + linalg.Dot(offset, slope)/2, linalg.Pick(slope, free), g.Precision.Minor(free).Scale(-1)}.Gaussian())
	linalg.AddTo(rest.Mean, 1, linalg.Pick(c.Mean, free))
	return rest.Component
}

// must is for factorising the covariances of a valid mixture, which cannot fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic("potential: the mixture is not valid: " + err.Error())
	}
	return v
}
