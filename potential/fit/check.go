package fit

import (
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

const (
	// mostMismatch is the energy distance, in noise floors, beyond which a bridge misses its
	// target. Two samples of one law seldom pass 4.
	mostMismatch = 5

	// progress is the share of the mismatch that a further effort may leave, if it is to go on.
	progress = 0.9

	// A check takes quickRows of each table, or fewer where they are so wide that it would take
	// over quickWork multiply-adds. If that leaves a doubt, and the fit is free to do something
	// about it, it takes up to closer times as many.
	quickRows, quickWork = 1500, 1 << 23
	doubtful, closer     = 1.5, 4
)

// enlarge doubles the components of a bridge that misses its target, for as long as that brings
// it nearer. The search judges rough solutions, which hide the gain where the objective is stiff.
func (t *task) enlarge(result *Result, m *cluster.Clustering) *Result {
	for rows := t.target.sample; result.Mismatch > mostMismatch && t.options.Components == 0; {
		k := len(m.Clusters)
		if m = m.Resize(t.ctx, rows, k+t.room(m, rows, k), t.stream); len(m.Clusters) <= k {
			break
		}
		larger, err := t.finish(t.rule, structure{clustering: m})
		if err != nil || larger.Mismatch > progress*result.Mismatch {
			break
		}
		result = larger
	}
	return result
}

// meetTarget checks a bridge between two tables against its target. A stiff objective can be
// all but flat far from its minimum, so a bridge that misses goes on with a finer tolerance,
// for as long as that brings it nearer.
func (t *task) meetTarget(s *solution, model *potential.Model) (*Result, error) {
	result, enough := t.check(s, model), fine
	for last := math.Inf(1); result.Mismatch > mostMismatch && result.Mismatch < progress*last && t.ctx.Err() == nil; {
		last, enough.share = result.Mismatch, enough.share/30
		further, err := t.polish(s.problem, s.theta(), enough)
		if err != nil {
			return nil, err
		}
		further.Iterations += s.result.Iterations
		s.result = further
		if model, err = t.finalModel(s, processRule{}); err != nil {
			return nil, err
		}
		result = t.check(s, model)
	}
	if result.Mismatch > mostMismatch {
		result.note(MissesTarget, "The bridge misses its target: the moved source is %.0f noise floors away from it. More components or more noise may help.", result.Mismatch)
	}
	return result, nil
}

func (t *task) check(s *solution, model *potential.Model) *Result {
	n := min(quickRows, max(64, int(math.Sqrt(quickWork/float64(model.Width())))))
	result := t.checkOn(s, model, n)
	if result.Mismatch > doubtful && t.options.Components == 0 && max(t.source.raw.Len(), t.target.raw.Len()) > n {
		return t.checkOn(s, model, closer*n)
	}
	return result
}

// checkOn moves at most n rows of the source, and measures how near they come to the target
// and how far a draw lies from its mean.
func (t *task) checkOn(s *solution, model *potential.Model, n int) *Result {
	result, width := &Result{Model: model}, model.Width()
	source, target := t.joined(s)
	starts, wanted := source.Resample(min(n, t.source.size)), target.Resample(min(n, t.target.size))
	draws, means := make([]float64, len(starts)), make([]float64, len(starts))
	if model.CommonNoise().Transport(draws, starts, t.stream) != nil || model.Mean(means, starts, 1) != nil {
		return result
	}
	sums := rowset.New(linalg.View(linalg.Add(draws, -1, means), width), nil).Moments(forms.Diagonal)
	result.Noise = linalg.Scale(1/sums.Mass, sums.Second.Data)
	kernel.Sqrt(result.Noise, result.Noise)
	if report, err := distance.Compare(t.frame.Encode(draws), t.frame.Encode(wanted), t.frame.Dim(), distance.Options{Directions: 1}); err == nil && report.Energy.Floor > 0 {
		result.Mismatch = report.Energy.Value / report.Energy.Floor
	}
	return result
}
