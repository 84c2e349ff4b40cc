package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// finish minimises the objective on all rows, and makes the model.
func (f *fitter) finish(found structure) error {
	layout := found.clusters.Layout
	if err := f.fitsOptimizer(len(found.clusters.Clusters) * layout.Size()); err != nil {
		return err
	}
	process, err := f.processFor(found.clusters)
	if err != nil {
		return err
	}
	theta := found.theta
	if theta.Rows == 0 || f.From == nil {
		theta = f.start(f.newProblem(found.clusters, process, f.source.sample, f.target.sample), found.clusters)
	}
	// The default process follows from the mixture, which may move as it is finished.
	for tries := 3; ; tries-- {
		if theta, err = f.estimate(process, found.clusters, theta); err != nil {
			return err
		}
		next, outgrown := f.outgrown(f.result.Model.Bridge())
		if !outgrown || tries == 0 || f.ctx.Err() != nil {
			break
		}
		process = next
	}
	if k := len(f.result.Model.Bridge().Mixture()); k < f.Components {
		f.note("The rows bear only %d of the %d components that were asked for.", k, f.Components)
	}
	if record := f.result.Model.Fit; !record.Converged {
		f.note("The optimiser stopped before it converged (%s), so the model may be short of the best.", record.Stop)
	}
	if f.From != nil {
		f.result.Noise = f.noise()
	}
	if found.heldOut != nil {
		return f.calibrate(found.heldOut, theta)
	}
	return nil
}

// estimate minimises the objective from θ, sets the result's model, and returns the minimiser.
func (f *fitter) estimate(process ou.Process, m *cluster.Mixture, theta linalg.Matrix) (_ linalg.Matrix, err error) {
	layout := m.Layout
	p, meanTilt := f.newProblem(m, process, f.source.all, f.target.all), f.meanTilt(process)
	objective := cmp.Or(f.Objective, Likelihood)
	if f.From != nil {
		objective = Coupling
	}
	var result opt.Result
	var offset float64 // from the problem's loss to the one that is reported
	switch {
	case objective == Stationary:
		meanTilt = make([]float64, layout.Dim)
		result, err = f.minimiseStationary(p, process, theta)
	case objective == Coupling:
		result, err = f.polish(p, theta)
	case f.forgets(process):
		// The two objectives differ by a term that θ hardly moves: the mean of ½|Gy|².
		p.focus = &rowset.Focus{Set: p.target}
		result, err = f.polish(p, theta)
		if p.focus.Narrowed() { // the loss that is reported is exact
			p.focus, p.last = nil, nil
		}
		offset = -tilts(p.target, process).Moments(forms.Diagonal).Second.Trace() / (2 * p.target.Mass)
	default:
		theta.Data = f.minimise(p, theta, rough, nil).X
		plain := *p
		if result, err = f.maximiseLikelihood(p, process, theta); errors.Is(err, errNoRule) && f.Objective == DefaultObjective {
			f.note("With this many dimensions and so short a horizon the likelihood is out of reach, so the fit minimises the coupling objective, which bounds it.")
			p, objective = &plain, Coupling
			result, err = f.polish(p, theta)
		}
	}
	if err != nil {
		return theta, err
	}
	if theta.Data = result.X; !slices.Equal(p.last, result.X) {
		result.Value = p.evaluate(nil, result.X)
	}
	if !linalg.Finite(result.Value) {
		return theta, errors.New("the fit did not converge: its loss is not finite; the noise is probably too small for the scale of the data")
	}

	switch objective {
	case Coupling:
		if result.Stop == opt.Converged && p.overshoots(f.scales.Variances) {
			result.Stop = opt.Stalled
		}
		offset = linalg.Dot(meanTilt, linalg.Add(f.target.mean, -1, process.M)) // what centring took off
	case Likelihood:
		jacobian, err := f.meanLogJacobian()
		if err != nil {
			return theta, err
		}
		offset -= jacobian
	}
	if f.result.Model, err = f.newModel(process, layout, theta, meanTilt); err != nil {
		return theta, err
	}
	f.result.Model.Fit = &potential.Record{
		Rows: f.target.survey.Rows.Count(), SourceRows: f.source.survey.Rows.Count(), Objective: objective.String(),
		Loss: p.loss + offset, Iterations: result.Iterations, Converged: result.Stop == opt.Converged, Stop: result.Stop.String(),
	}
	return theta, nil
}

// meanTilt returns the tilt of the mean start, which the rows of a problem leave out.
func (f *fitter) meanTilt(process ou.Process) []float64 {
	offset := linalg.Scale(-1, process.M)
	if f.From != nil {
		linalg.AddTo(offset, 1, f.source.mean)
	}
	return gain(process).MulVec(offset)
}

// meanLogJacobian returns the mean over the target of Frame.LogJacobians.
func (f *fitter) meanLogJacobian() (float64, error) {
	rows := f.target.raw
	if f.frame.Basis.Rows == 0 { // it is the same for all
		rows = rows.Pick([]int{0}, nil)
	}
	gains, err := overRows(rows, f.frame.LogJacobians)
	return weightedMean(rows, gains), err
}

// overRows returns a value for each row of a set, copying only a few rows at a time for it.
func overRows(rows *rowset.Set, values func(rows []float64) ([]float64, error)) (all []float64, err error) {
	for index := range slices.Chunk(rows.Index, 256+1<<17/rows.Table.Cols) {
		some, err := values((&rowset.Set{Table: rows.Table, Index: index}).Rows())
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

func weightedMean(rows *rowset.Set, values []float64) (mean float64) {
	for i, v := range values {
		mean += v * rows.Weight(i) * rows.Unit / rows.Mass
	}
	return mean
}

func mixtureOf(all []gaussian) potential.Mixture {
	v := make(potential.Mixture, len(all))
	for k, g := range all {
		v[k] = potential.Component{LogWeight: g.logMass, Mean: g.mean, Covariance: g.covariance}
	}
	return v
}

// newModel returns the model of θ, which describes v(y)·e^(meanTilt·y) about the target's mean.
func (f *fitter) newModel(process ou.Process, layout forms.Layout, theta linalg.Matrix, meanTilt []float64) (*potential.Model, error) {
	all, ok := gaussians(layout, theta.Rows, func(k int) forms.Quadratic {
		q := layout.Unpack(theta.Row(k))
		q.Linear = linalg.Add(q.Linear, -1, meanTilt)
		return q
	})
	if !ok {
		return nil, errors.New("the fit did not converge: a covariance is not positive definite")
	}
	v := mixtureOf(all)
	total := v.LogMass()
	for k := range v {
		if math.Abs(v[k].LogWeight) > 1e13 && len(v) > 1 {
			return nil, errors.New("the fit did not converge: the noise is too small, or the data too far from m, for the weights to keep their digits")
		}
		v[k].LogWeight -= total
		linalg.AddTo(v[k].Mean, 1, f.target.mean)
	}
	bridge, err := potential.NewBridge(process, v)
	if err != nil {
		return nil, fmt.Errorf("the fit did not converge: %w", err)
	}
	source := potential.NormalStart
	if f.From != nil {
		source = potential.SampledStart
	}
	return potential.NewModel(f.frame.Frame, bridge, source)
}

// noise measures how far a draw lies from its mean, in each column, on some rows of the source.
func (f *fitter) noise() []float64 {
	rows, model := f.source.raw.AtMost(64+1<<16/f.frame.Width(), 0), f.result.Model
	starts := rows.Rows()
	draws, means := make([]float64, len(starts)), make([]float64, len(starts))
	if model.Transport(draws, starts, f.stream) != nil || model.Mean(means, starts, 1) != nil {
		return nil
	}
	sums := rowset.New(linalg.View(linalg.Add(draws, -1, means), model.Width()), rows.Weights).Moments(forms.Diagonal)
	noise := sums.Second.Data
	for j, v := range noise {
		noise[j] = math.Sqrt(v / sums.Mass)
	}
	return noise
}
