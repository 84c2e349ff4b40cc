package theory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// UpperLevel is the level of the quantile in [Rate].
const UpperLevel = 0.9

// RateOptions adjust [StudyRate]. The zero value is recommended.
type RateOptions struct {
	// Sizes are two or more ascending numbers of rows. By default they double from 250 to
	// 64,000, but for a class with D parameters those below 2D are left out while four remain.
	Sizes   []int
	Repeats int // fits at each size, at least 2; by default 20, or 5 for over 200 parameters

	// The class that is fitted is by default the truth's own. A smaller one leaves the truth outside.
	Components int
	Covariance fit.Covariance

	Seed     uint64
	Progress Progress
}

// A Rate says how the KL from a truth to its fit falls with the number of rows.
type Rate struct {
	Components int // of the class that was fitted
	Covariance fit.Covariance
	D          int
	Inside     bool // the class holds the truth
	Repeats    int

	// At each size: the mean KL, its standard error, and the quantile at UpperLevel.
	Sizes            []int
	KL, Error, Upper []float64

	// Slope is that of log KL against log n, by least squares. Its 95% interval covers
	// the scatter between repeats, and not a bend in the curve.
	Slope    float64
	Interval [2]float64
}

// StudyRate fits fresh samples of a truth again and again, at each of several sizes. Each
// fit starts from nothing, and is given only the truth's process and the class. Of a
// latent truth it takes the inner model, as [StudyHorizon] does.
func StudyRate(ctx context.Context, truth *potential.Model, o RateOptions) (*Rate, error) {
	if truth.Source() != potential.NormalStart {
		return nil, potential.ErrNoLaw
	}
	own := classOf(truth.Bridge())
	options := own
	options.Components, options.Covariance = cmp.Or(o.Components, options.Components), cmp.Or(o.Covariance, options.Covariance)
	r, err := newRate(o, options, truth.Bridge().Dim())
	if err != nil {
		return nil, err
	}
	r.Inside = r.Components >= own.Components && (r.Covariance == fit.Full || own.Covariance == fit.Diagonal)
	truth = inOwnCoordinates(truth.Bridge()) // KL does not depend on the units
	stream := rng.New(o.Seed)
	estimator, err := newKLEstimator(truth, stream.Fork(0))
	if err != nil {
		return nil, err
	}
	kl := linalg.New(len(r.Sizes), r.Repeats)
	err = runTrials(ctx, len(kl.Data), o.Progress, func(i int) error {
		size, repeat := i%len(r.Sizes), i/len(r.Sizes) // so that progress is steady
		n := r.Sizes[size]
		rows, err := draw(truth, n, stream.Fork(uint64(n)).Fork(uint64(repeat)))
		if err != nil {
			return err
		}
		model, err := learn(ctx, rows, truth.Width(), options)
		if err == nil {
			kl.Row(size)[repeat], err = estimator.kl(model)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.summarise(kl)
	return r, nil
}

// newRate settles the defaults of a study.
func newRate(o RateOptions, class fit.Options, d int) (*Rate, error) {
	layout := forms.Layout{Dim: d, Kind: forms.Diagonal}
	if class.Covariance == fit.Full {
		layout.Kind = forms.Full
	}
	r := &Rate{Components: class.Components, Covariance: class.Covariance, D: class.Components*layout.Size() - 1, Sizes: slices.Clone(o.Sizes)}
	if r.Repeats = cmp.Or(o.Repeats, 20); o.Repeats == 0 && r.D > 200 {
		r.Repeats = 5
	}
	for n := 250; len(o.Sizes) == 0 && n <= 64000; n *= 2 {
		if n >= min(2*r.D, 8000) {
			r.Sizes = append(r.Sizes, n)
		}
	}
	switch {
	case r.Repeats < 2:
		return nil, fmt.Errorf("a study needs at least 2 repeats, not %d", r.Repeats)
	case len(r.Sizes) < 2 || r.Sizes[0] < 2 || !slices.IsSorted(r.Sizes) || len(slices.Compact(slices.Clone(r.Sizes))) < len(r.Sizes):
		return nil, errors.New("a study needs two sizes or more, each larger than the last, and none below 2")
	case slices.Max(r.Sizes) > 1<<27/d:
		return nil, fmt.Errorf("a sample of %d rows is too large; in %d dimensions the limit is %d", slices.Max(r.Sizes), d, 1<<27/d)
	}
	return r, nil
}

// summarise takes a row of KLs for each size, and sorts them.
func (r *Rate) summarise(kl linalg.Matrix) {
	weights, variance := slopeWeights(logs(r.Sizes)), 0.0
	for i, w := range weights {
		mean, standardError := meanOf(kl.Row(i))
		slices.Sort(kl.Row(i))
		r.KL, r.Error, r.Upper = append(r.KL, mean), append(r.Error, standardError), append(r.Upper, quantile(kl.Row(i), UpperLevel))
		variance += square(w * standardError / mean)
	}
	// Student's quantile, to first order, with about half of the sizes carrying the slope.
	degreesOfFreedom := float64((r.Repeats - 1) * max(2, len(r.Sizes)/2))
	reach := (1.96 + 2.4/(degreesOfFreedom-1)) * math.Sqrt(variance)
	r.Slope = linalg.Dot(weights, logs(r.KL))
	r.Interval = [2]float64{r.Slope - reach, r.Slope + reach}
}

// classOf returns the options that fit a bridge's own class, in its own coordinates.
func classOf(bridge *potential.Bridge) fit.Options {
	p := bridge.Process()
	options := fit.Options{Components: len(bridge.Mixture()), Covariance: fit.Full, Scaling: fit.ScaleNone, B: &p.B, M: p.M, Sigma: p.Sigma, T: p.T}
	if bridge.Mixture().IsDiagonal() {
		options.Covariance = fit.Diagonal
	}
	return options
}

// learn fits rows as plain real numbers, which is the only case that the theorem speaks of.
func learn(ctx context.Context, rows []float64, width int, options fit.Options) (*potential.Model, error) {
	options.Plain = true
	result, err := fit.Learn(ctx, fit.Table{Rows: rows, Width: width}, options)
	if err != nil {
		return nil, fmt.Errorf("a fit to %d rows: %w", len(rows)/width, err)
	}
	return result.Model, nil
}
