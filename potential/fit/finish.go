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
)

// A solution is a problem on all rows, and where its minimisation ended.
type solution struct {
	problem   *problem
	process   ou.Process
	objective Objective
	result    opt.Result
}

func (s *solution) theta() linalg.Matrix { return linalg.View(s.result.X, s.problem.layout.Size()) }

// finish minimises the objective on all rows, and makes the model.
func (t *task) finish(rule processRule, found structure) (*Result, error) {
	m, result := found.clustering, new(Result)
	s := &solution{process: rule.suit(m.Mixture().Shift(t.target.mean))}
	source, target := t.source.all, t.target.all
	if t.options.Relax != NoRelax { // it reweighs each row at every step, which the sample bounds
		source, target = t.source.sample, t.target.sample
	}
	s.problem = newProblem(m, s.process, source, target)
	s.problem.objective = t.newRelaxation(s.process).objective
	theta := found.theta
	if theta.Rows == 0 {
		theta = s.problem.start(t.ctx, m)
	}
	var err error
	if s.objective, s.result, err = t.minimise(s.problem, s.process, theta); err != nil {
		return nil, err
	}
	if result.Model, err = t.finalModel(s, rule); err != nil {
		return nil, err
	}
	if t.start == potential.SampledStart {
		if result, err = t.meetTarget(s, result.Model); err != nil {
			return nil, err
		}
	} else if s.objective == Coupling && t.options.Objective == DefaultObjective {
		result.note(ObjectiveChanged, "With this many dimensions and so short a horizon the likelihood is out of reach, so the fit minimises the coupling objective, which bounds it.")
	}
	if t.options.Relax != NoRelax {
		t.recordGrowth(result, s)
	}
	result.noteFewer(s.theta().Rows, t.options.Components)
	if s.result.Stop != opt.Converged {
		result.note(NotConverged, "The optimiser stopped before it converged (%s), so the model may be short of the best.", s.result.Stop)
	}
	if found.cv != nil {
		err = found.cv.calibrate(result, found.winner, s.theta())
	}
	return result, err
}

func (r *Result) note(kind potential.NoteKind, format string, args ...any) {
	r.Notes = append(r.Notes, kind.Notef(format, args...))
}

func (r *Result) noteFewer(components, wanted int) {
	if components < wanted {
		r.note(FewerComponents, "The rows bear only %d of the %d components that were asked for.", components, wanted)
	}
}

// minimise goes on from θ, and returns the objective that it was able to use.
func (t *task) minimise(p *problem, process ou.Process, theta linalg.Matrix) (used Objective, result opt.Result, err error) {
	if used = cmp.Or(t.options.Objective, Likelihood); t.start == potential.SampledStart {
		used = Coupling
	}
	switch {
	case used == Stationary:
		result, err = t.minimiseStationary(p, process, theta)
	case used == Coupling || t.forgets:
		result, err = t.polish(p, theta, fine)
	default:
		theta.Data = p.minimise(t.ctx, theta, rough, nil).X
		plain := *p
		if result, err = t.maximiseLikelihood(p, process, theta); errors.Is(err, errNoRule) && t.options.Objective == DefaultObjective {
			*p, used = plain, Coupling
			result, err = t.polish(p, theta, fine)
		}
	}
	return used, result, err
}

// finalModel returns the model of a solution, with the record of its fit.
func (t *task) finalModel(s *solution, rule processRule) (*potential.Model, error) {
	p := s.problem
	if !slices.Equal(p.last, s.result.X) {
		s.result.Value = p.evaluate(nil, s.result.X)
	}
	if !linalg.Finite(s.result.Value) {
		return nil, errors.New("the fit did not converge: its loss is not finite; the noise is probably too small for the scale of the data")
	}
	process, meanTilt := s.process, make([]float64, p.layout.Dim)
	if s.objective != Stationary {
		if t.forgets { // θ then suits any such process, so choose the one that suits θ
			process = rule.suit(mixtureOf(p.parts).Shift(t.target.mean))
		}
		meanTilt = t.meanTilt(process)
	}
	var kept []float64
	for k := range p.parts {
		if p.parts[k].data.Mass*p.target.Mass >= min(t.leastRows(), p.target.Mass/float64(2*len(p.parts))) {
			kept = append(kept, s.theta().Row(k)...)
		}
	}
	model, err := t.newModel(process, p.layout, linalg.View(kept, p.layout.Size()), meanTilt)
	if err != nil {
		return nil, err
	}
	model.Fit = &potential.Record{
		Rows: t.target.rows, SourceRows: t.source.rows, Objective: s.objective.String(), Loss: p.loss,
		Iterations: s.result.Iterations, Converged: s.result.Stop == opt.Converged, Stop: s.result.Stop.String(),
	}
	switch rows := t.target.raw; s.objective {
	case Coupling: // add what centring took off
		model.Fit.Loss += linalg.Dot(meanTilt, linalg.Add(t.target.mean, -1, process.M))
	case Likelihood: // go to the data's units
		if t.frame.Basis.Rows == 0 { // then one row is as good as all
			rows = rows.Pick([]int{0}, nil)
		}
		var jacobians []float64
		jacobians, err = rows.Map(t.frame.LogJacobians)
		model.Fit.Loss -= rows.Mean(jacobians)
	}
	return model, err
}

// meanTilt returns the tilt of the mean start, which the rows of a problem leave out.
func (t *task) meanTilt(process ou.Process) []float64 {
	return process.Gain().MulVec(linalg.Add(t.source.mean, -1, process.M))
}

// newModel returns the model of θ, which describes v(y)·e^(meanTilt·y) about the target's mean.
func (t *task) newModel(process ou.Process, layout forms.Layout, theta linalg.Matrix, meanTilt []float64) (*potential.Model, error) {
	parts, err := gaussians(layout, theta, nil)
	if err != nil {
		return nil, errors.New("the fit did not converge: a covariance is not positive definite")
	}
	v := mixtureOf(parts).Tilt(linalg.Scale(-1, meanTilt))
	if len(v) > 1 && slices.ContainsFunc(v, func(c potential.Component) bool { return math.Abs(c.LogWeight) > 1e13 }) {
		return nil, errors.New("the fit did not converge: the noise is too small, or the data too far from m, for the weights to keep their digits")
	}
	bridge, err := potential.NewBridge(process, v.Normalised().Shift(t.target.mean))
	if err != nil {
		return nil, fmt.Errorf("the fit did not converge: %w", err)
	}
	return potential.NewModel(t.frame.Frame, bridge, t.start)
}
