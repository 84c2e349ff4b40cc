package potential

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// A Mixture is a sum of components, whose weights need not add up to 1. Its methods hold
// the Gaussian algebra of the module. Those that factorise a covariance panic unless the
// mixture is valid. Results may share memory with v.
type Mixture []Component

// Validate returns an error unless v is a mixture in d dimensions.
func (v Mixture) Validate(d int) error {
	if len(v) == 0 {
		return errors.New("the mixture has no components")
	}
	for k, c := range v {
		if err := c.validate(d); err != nil {
			return fmt.Errorf("component %d: %w", k+1, err)
		}
	}
	return nil
}

// Dim returns the number of coordinates.
func (v Mixture) Dim() int { return len(v[0].Mean) }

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
	mean := make([]float64, v.Dim())
	for k, w := range v.Weights() {
		linalg.AddTo(mean, w, v[k].Mean)
	}
	return mean
}

// Covariance returns the covariance of the law that v is proportional to.
func (v Mixture) Covariance() linalg.Square {
	within, between := v.scatter(forms.Layout{Dim: v.Dim(), Kind: forms.Full})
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

// Normalised returns v with weights that add up to 1.
func (v Mixture) Normalised() Mixture {
	law, total := slices.Clone(v), v.LogMass()
	for k := range law {
		law[k].LogWeight -= total
	}
	return law
}

// Tilt returns v(y)·e^(u·y), whose mass is c(u).
func (v Mixture) Tilt(u []float64) Mixture {
	law := make(Mixture, len(v))
	for k, c := range v {
		mean := c.Covariance.MulVec(u)
		law[k] = Component{c.LogWeight + linalg.Dot(u, c.Mean) + linalg.Dot(u, mean)/2, mean, c.Covariance}
		linalg.AddTo(mean, 1, c.Mean)
	}
	return law
}

// Shift returns v with offset added to each mean.
func (v Mixture) Shift(offset []float64) Mixture {
	moved := slices.Clone(v)
	for k, c := range v {
		moved[k].Mean = linalg.Add(c.Mean, 1, offset)
	}
	return moved
}

// Marginal returns v with all but the listed coordinates integrated out.
func (v Mixture) Marginal(coordinates []int) Mixture {
	law := make(Mixture, len(v))
	for k, c := range v {
		law[k] = c.marginal(coordinates)
	}
	return law
}

// Condition returns v as a function of its other coordinates, of which there must be some,
// with the given ones held at their values. The mass of the result is the marginal density
// of those values, so Normalised turns it into the conditional law.
func (v Mixture) Condition(given []int, values []float64) Mixture {
	checkLength(len(values), len(given))
	var free []int
	for j := range v.Dim() {
		if !slices.Contains(given, j) {
			free = append(free, j)
		}
	}
	law := make(Mixture, len(v))
	v.layout().Each(len(v), func(k int) { law[k] = v[k].condition(given, values, free) })
	return law
}

// LogDensity sets dst[i] to log v at point i.
func (v Mixture) LogDensity(dst, points []float64) {
	t := v.tabulate(0)
	t.overPoints(dst, points, func(values []float64, y linalg.Matrix, arena *block.Arena) { copy(values, t.logV(y, arena)) })
}

// Sample fills dst with draws from the law that v is proportional to.
func (v Mixture) Sample(dst []float64, stream rng.Stream) {
	t, rows := v.tabulate(0), linalg.View(dst, v.Dim())
	t.overBlocks(rows.Rows, func(lo, hi int, y linalg.Matrix, arena *block.Arena) {
		noTilt := linalg.Repeat(arena.Zeros(y.Cols), y.Rows)
		t.draw(&y, &noTilt, hi-lo, stream.Skip(uint64(lo)), arena)
		kernel.Transpose(rows.RowRange(lo, hi), y.ColRange(0, hi-lo))
	})
}

func (v Mixture) layout() forms.Layout {
	covariances := make([]linalg.Square, len(v))
	for k, c := range v {
		covariances[k] = c.Covariance
	}
	return forms.LayoutOf(covariances...)
}
