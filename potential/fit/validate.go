package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/potential"
)

// validate checks all that does not depend on the frame.
func (f *fitter) validate(target Table) error {
	for i, t := range []*Table{&target, f.From, f.Via} {
		name := [...]string{"the target", "the source", "the table to pass through"}[i]
		if t == nil {
			continue
		}
		if err := t.validate(); err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
		if t.Width != target.Width {
			return fmt.Errorf("%s has %d columns, and the target has %d", name, t.Width, target.Width)
		}
	}
	switch {
	case f.Components < 0 || f.Components > MaxComponents:
		return fmt.Errorf("the components must number from 1 to %d, not %d", MaxComponents, f.Components)
	case f.PCA < 0:
		return fmt.Errorf("the principal components cannot number %d", f.PCA)
	case uint(f.Covariance) > uint(Full) || uint(f.Scaling) > uint(ScaleNone) || uint(f.Objective) > uint(Coupling) || uint(f.Optimizer) > uint(NelderMead):
		return errors.New("an option has a value that this package does not define")
	case f.Eps != 0 && f.Sigma.N > 0:
		return errors.New("eps and sigma both set the noise; give one")
	case !(f.Eps >= 0) || !(f.T >= 0) || !linalg.Finite(f.Eps, f.T):
		return fmt.Errorf("eps is %g and T is %g; each must be positive and finite, or zero for its default", f.Eps, f.T)
	case f.From != nil && (f.Objective == Likelihood || f.Objective == Stationary):
		return fmt.Errorf("the %s objective needs the normal start; between two tables use coupling", f.Objective)
	case f.Init != nil && f.Init.Width() != target.Width:
		return fmt.Errorf("the model to start from has %d columns, and the target has %d", f.Init.Width(), target.Width)
	case f.Via == nil && f.At != 0:
		return errors.New("a time is given, but no table to pass through at that time")
	case f.Via == nil:
		return nil
	case f.From == nil:
		return errors.New("a table to pass through needs a source table")
	case !(f.At > 0 && f.At < 1):
		return fmt.Errorf("the time of the table to pass through is %g; it must lie strictly between 0 and 1", f.At)
	case f.B != nil && (f.Eps != 0 || f.Sigma.N > 0):
		return errors.New("a table to pass through chooses b and the noise, and both are given")
	}
	return nil
}

// validate returns an error that reads on from the table's name.
func (t *Table) validate() error {
	switch {
	case t.Width < 1 || t.Width > MaxColumns:
		return fmt.Errorf("has %d columns; the limits are 1 and %d", t.Width, MaxColumns)
	case len(t.Rows) == 0:
		return errors.New("has no rows")
	case len(t.Rows)%t.Width != 0:
		return fmt.Errorf("has %d numbers, which do not make whole rows of %d", len(t.Rows), t.Width)
	}
	switch err := potential.CheckNames(t.Columns, t.Width); {
	case err != nil:
		return err
	case t.Weights == nil:
		return nil
	case len(t.Weights) != len(t.Rows)/t.Width:
		return fmt.Errorf("has %d weights for %d rows", len(t.Weights), len(t.Rows)/t.Width)
	}
	if i := slices.IndexFunc(t.Weights, func(w float64) bool { return !(w >= 0 && w <= 1e150) }); i >= 0 {
		return fmt.Errorf("has the weight %g in row %d; a weight must lie between 0 and 1e150", t.Weights[i], i+1)
	}
	if slices.Max(t.Weights) < 1e-150 {
		return errors.New("has weights that are all zero")
	}
	return nil
}

// validateInFrame checks the options against the coordinates and the rows that are left.
func (f *fitter) validateInFrame() error {
	d := f.frame.Dim()
	dropped := ""
	if d < f.frame.Width() {
		dropped = fmt.Sprintf(" (of %d columns, after dropping dimensions)", f.frame.Width())
	}
	switch {
	case len(f.M) > 1 && len(f.M) != d:
		return fmt.Errorf("m has %d entries, and the process has %d coordinates%s", len(f.M), d, dropped)
	case f.Sigma.N > 0 && f.Sigma.N != d:
		return fmt.Errorf("sigma is for %d coordinates, and the process has %d%s", f.Sigma.N, d, dropped)
	case f.Components > f.target.sample.Len():
		return fmt.Errorf("%d components are wanted, but the target has only %d different rows", f.Components, f.target.sample.Len())
	case f.Covariance == Full && d > MaxFullDim:
		return fmt.Errorf("full covariances are limited to %d coordinates, and there are %d; use diagonal ones, or principal components", MaxFullDim, d)
	}
	smallest := f.layout(forms.Diagonal)
	if f.Covariance == Full {
		smallest.Kind = forms.Full
	}
	if size := float64(max(1, f.Components)) * float64(smallest.Size()); size > maxParameters {
		return fmt.Errorf("the model would have %.0f parameters, and the limit is %d; use fewer components, diagonal ones, or principal components", size, maxParameters)
	}
	if err := f.fitsOptimizer(max(1, f.Components) * smallest.Size()); err != nil {
		return err
	}
	process, err := f.process(1, 1)
	if err != nil || f.Scaling != ScaleNone && f.M == nil {
		return err
	}
	// The model file holds the potential in the process's own coordinates.
	for _, s := range []side{f.target, f.source} {
		for j, mean := range s.mean {
			if away := math.Abs(mean-process.M[j]) / math.Sqrt(f.scales.Variances[j]); away > 1e6 {
				return fmt.Errorf("coordinate %d lies %.1g standard deviations from m, too far to keep its digits; let the fit centre the data (scale columns or uniform)", j+1, away)
			}
		}
	}
	return nil
}

// maxParameters bounds the size of a model, whose optimiser holds some forty copies of it.
const maxParameters = 1 << 23

// fitsOptimizer refuses a model with too many coefficients for the chosen optimiser.
func (f *fitter) fitsOptimizer(coefficients int) error {
	if f.Optimizer == NelderMead && coefficients > opt.MaxSimplexDim {
		return fmt.Errorf("the model has %d parameters, and Nelder–Mead takes at most %d; use L-BFGS, or fewer components", coefficients, opt.MaxSimplexDim)
	}
	return nil
}
