package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A scored is the score of a held-out row, and the row's weight.
type scored struct{ score, weight float64 }

// calibrate records the held-out loss of the winner and, if its size was chosen and it has a
// law of its own, the quantiles of its held-out scores. θ is the final potential.
func (cv *crossValidation) calibrate(result *Result, winner *candidate, theta linalg.Matrix) error {
	t, record := cv.task, result.Model.Fit
	if t.start == potential.SampledStart {
		// Which rows were held out moves this loss far more than the model does. The final θ,
		// which has seen them, shows by how much.
		seen := cv.score(winner.clusterings[0].Layout, slices.Repeat([]linalg.Matrix{theta}, len(winner.thetas)))
		if loss := record.Loss + winner.loss - seen.loss; linalg.Finite(loss) {
			record.HeldOutLoss = &loss
		}
		return nil
	}
	var all []*scored
	sum, mass := 0.0, 0.0
	for i, f := range cv.target.folds {
		held, scores, err := cv.heldOutScores(f, winner.clusterings[i].Layout, winner.thetas[i])
		if err != nil {
			return err
		}
		for at, score := range scores {
			all = append(all, &scored{score, held.Weight(at)})
			sum, mass = sum+held.Weight(at)*score, mass+held.Weight(at)
		}
	}
	record.HeldOutLoss = new(-sum / mass)
	slices.SortFunc(all, func(a, b *scored) int { return cmp.Compare(a.score, b.score) })
	if median := all[len(all)/2].score; (median-all[0].score)*all[0].weight/mass > 10*float64(t.frame.Dim()) {
		result.note(HeavyHeldOutLosses, "The held-out loss comes mostly from a few rows unlike any others, as when a column is nearly always constant. Its median over the rows is %.4f.", -median)
	}
	if t.options.Components == 0 {
		record.HeldOut = quantiles(all, mass)
	}
	return nil
}

// heldOutScores returns rows that a fold held out, and the scores that its θ gives them.
func (cv *crossValidation) heldOutScores(f fold, layout forms.Layout, theta linalg.Matrix) (held *rowset.Set, scores []float64, err error) {
	t := cv.task
	if held = f.rawHeld; t.forgets {
		var jacobians []float64
		if jacobians, err = held.Map(t.frame.LogJacobians); err == nil {
			scores = linalg.Add(jacobians, 1, f.held.LogSums(layout, theta))
		}
	} else {
		var model *potential.Model
		if model, err = t.newModel(cv.process, layout, theta, t.meanTilt(cv.process)); err == nil {
			held = held.AtMost(wantedHeldOut, 0) // each score is an integral
			scores, err = held.Map(func(rows []float64) ([]float64, error) { return logDensities(model, rows) })
		}
	}
	// Principal components fit their own rows better than new ones. So the fold gets its own,
	// and the difference that they make to a single Gaussian goes into the scores.
	if err == nil && t.options.PCA > 0 {
		if own, err := framing.Choose([]framing.Survey{t.target.survey.Of(f.rawTrain)}, t.framing); err == nil {
			linalg.AddTo(scores, 1, gaussianScores(own, f.rawTrain, held))
			linalg.AddTo(scores, -1, gaussianScores(t.frame, f.rawTrain, held))
		}
	}
	return held, scores, err
}

// gaussianScores fits a diagonal Gaussian to the coordinates of some rows, and scores others in the data's units.
func gaussianScores(frame framing.Choice, train, held *rowset.Set) []float64 {
	train, layout := train.Through(frame.Projection()), forms.Layout{Dim: frame.Dim(), Kind: forms.Diagonal}
	scores := held.Through(frame.Projection()).LogSums(layout, cluster.Single(train, layout, cluster.Measure(train)).Forms())
	if jacobians, err := held.Map(frame.LogJacobians); err == nil {
		linalg.AddTo(scores, 1, jacobians)
	}
	return scores
}

func logDensities(model *potential.Model, rows []float64) ([]float64, error) {
	scores := make([]potential.Score, len(rows)/model.Width())
	values, err := make([]float64, len(scores)), model.Score(scores, rows)
	for i, s := range scores {
		values[i] = s.LogDensity
	}
	return values, err
}

// quantiles keeps a few dozen of the scores, more densely towards the low end. They must be sorted.
// A new row falls below the i-th lowest of n with probability i/(n + 1).
func quantiles(all []*scored, mass float64) *potential.Quantiles {
	q, total := new(potential.Quantiles), mass*(1+1/float64(len(all)))
	below, next := 0.0, 0.0
	for i, s := range all {
		below += s.weight
		if p := below / total; p > 0 && (p >= next || i == len(all)-1) {
			q.Probabilities, q.Scores = append(q.Probabilities, p), append(q.Scores, s.score)
			next = p + math.Min(0.25*p, 0.025)
		}
	}
	if q.Validate() != nil {
		return nil
	}
	return q
}
