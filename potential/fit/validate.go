package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/potential"
)

// validate checks all that does not depend on the frame.
func (o *Options) validate(target *Table) error {
	for i, t := range []*Table{target, o.From, o.Via} {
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
	if o.Frame != nil {
		if err := o.Frame.Validate(); err != nil {
			return err
		}
	}
	switch {
	case o.Components < 0 || o.Components > MaxComponents:
		return fmt.Errorf("the components must number from 1 to %d, not %d", MaxComponents, o.Components)
	case o.PCA < 0:
		return fmt.Errorf("the principal components cannot number %d", o.PCA)
	case uint(o.Covariance) > uint(Full) || uint(o.Scaling) > uint(ScaleNone) || uint(o.Objective) > uint(Coupling) || uint(o.Relax) > uint(RelaxTarget) || uint(o.Optimizer) > uint(NelderMead):
		return errors.New("an option has a value that this package does not define")
	case o.Eps != 0 && o.Sigma.N > 0:
		return errors.New("eps and sigma both set the noise; give one")
	case !(o.Eps >= 0) || !(o.T >= 0) || !linalg.Finite(o.Eps, o.T):
		return fmt.Errorf("eps is %g and T is %g; each must be positive and finite, or zero for its default", o.Eps, o.T)
	case o.From != nil && (o.Objective == Likelihood || o.Objective == Stationary):
		return fmt.Errorf("the %s objective needs the normal start; between two tables use coupling", o.Objective)
	case o.Init != nil && o.Init.Width() != target.Width:
		return fmt.Errorf("the model to start from has %d columns, and the target has %d", o.Init.Width(), target.Width)
	case slices.ContainsFunc(o.Categorical, func(j int) bool { return j < 0 || j >= target.Width }):
		return fmt.Errorf("the categorical columns are %v, and must count from 0 to %d", o.Categorical, target.Width-1)
	case (!o.FindsKinds() || o.From != nil) && (len(o.Categorical) > 0 || slices.ContainsFunc(target.Levels, func(names []string) bool { return names != nil })):
		return errors.New("categories need a fit of one table with the default scaling and process; a bridge does not move them")
	case o.Frame != nil && o.Frame.Width() != target.Width:
		return fmt.Errorf("the frame has %d columns, and the target has %d", o.Frame.Width(), target.Width)
	case o.Frame != nil && (o.Scaling != ScaleColumns || o.PCA > 0):
		return errors.New("a frame is given, which leaves no scaling or principal components to choose")
	case o.Relax != NoRelax && (o.From == nil || o.Via != nil):
		return errors.New("relaxed proportions need a source table, and none to pass through")
	case o.Reach != 0 && (o.Relax == NoRelax || !(o.Reach >= 1e-3 && o.Reach <= 1e3)):
		return fmt.Errorf("the reach is %g; it needs a relaxed side, and must lie between 0.001 and 1000", o.Reach)
	case o.Via == nil && o.At != 0:
		return errors.New("a time is given, but no table to pass through at that time")
	case o.Via == nil:
		return nil
	case o.From == nil:
		return errors.New("a table to pass through needs a source table")
	case !(o.At > 0 && o.At < 1):
		return fmt.Errorf("the time of the table to pass through is %g; it must lie strictly between 0 and 1", o.At)
	case o.B != nil && (o.Eps != 0 || o.Sigma.N > 0):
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
	switch err := cmp.Or(potential.CheckNames(t.Columns, t.Width), t.validateLevels()); {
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

func (t *Table) validateLevels() error {
	if t.Levels != nil && len(t.Levels) != t.Width {
		return fmt.Errorf("has levels for %d of %d columns", len(t.Levels), t.Width)
	}
	for j, names := range t.Levels {
		if slices.Contains(names, "") || potential.CheckNames(names, len(names)) != nil {
			return fmt.Errorf("has a level of %s that is empty or repeated", t.columnName(j))
		}
		for at := j; names != nil && at < len(t.Rows); at += t.Width {
			if cell := t.Rows[at]; !math.IsNaN(cell) && (cell < 0 || cell >= float64(len(names)) || cell != math.Floor(cell)) {
				return fmt.Errorf("has %g in row %d of %s, which is not the number of one of its %d levels", cell, at/t.Width+1, t.columnName(j), len(names))
			}
		}
	}
	return nil
}

// validateInFrame checks the options against the coordinates and the rows that are left.
func (t *task) validateInFrame() error {
	o, d := &t.options, t.frame.Dim()
	dropped := ""
	if d < t.frame.Width() {
		dropped = fmt.Sprintf(" (of %d columns, after dropping dimensions)", t.frame.Width())
	}
	size := float64(max(1, o.Components)) * float64(t.shapes[0].Size())
	switch {
	case len(o.M) > 1 && len(o.M) != d:
		return fmt.Errorf("m has %d entries, and the process has %d coordinates%s", len(o.M), d, dropped)
	case o.Sigma.N > 0 && o.Sigma.N != d:
		return fmt.Errorf("sigma is for %d coordinates, and the process has %d%s", o.Sigma.N, d, dropped)
	case o.Components > t.target.sample.Len():
		return fmt.Errorf("%d components are wanted, but the target has only %d different rows", o.Components, t.target.sample.Len())
	case o.Covariance == Full && d > MaxFullDim:
		return fmt.Errorf("full covariances are limited to %d coordinates, and there are %d; use diagonal ones, or principal components", MaxFullDim, d)
	case size > maxParameters:
		return fmt.Errorf("the model would have %.0f parameters, and the limit is %d; use fewer components, diagonal ones, or principal components", size, maxParameters)
	case size > float64(o.mostParameters()):
		return fmt.Errorf("the model has %.0f parameters, and Nelder–Mead takes at most %d; use L-BFGS, or fewer components", size, opt.MaxSimplexDim)
	}
	return nil
}

// validateLevel checks that the model file, which holds the potential in the process's own
// coordinates, can keep the digits of the data.
func (t *task) validateLevel(level []float64) error {
	if t.options.Scaling != ScaleNone && t.options.M == nil {
		return nil
	}
	for _, s := range t.tables() {
		for j, mean := range s.mean {
			if away := math.Abs(mean-level[j]) / math.Sqrt(t.scales.Variances[j]); away > 1e6 {
				return fmt.Errorf("coordinate %d lies %.1g standard deviations from m, too far to keep its digits; let the fit centre the data (scale columns or uniform)", j+1, away)
			}
		}
	}
	return nil
}

// maxParameters bounds the size of a model, whose optimiser holds some forty copies of it.
const maxParameters = 1 << 23

// mostParameters returns the size of the largest model that the optimiser can take.
func (o *Options) mostParameters() int {
	if o.Optimizer == NelderMead {
		return opt.MaxSimplexDim
	}
	return maxParameters
}
