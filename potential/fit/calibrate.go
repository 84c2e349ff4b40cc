package fit

import (
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// calibrate records the held-out loss of the winner and, if it has a law of its own, what
// its tail probabilities need. θ is the final potential.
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
	var scores, weights []float64
	for i, f := range cv.target.folds {
		held, own, err := cv.heldOutScores(f, winner.clusterings[i].Layout, winner.thetas[i])
		if err != nil {
			return err
		}
		for at, score := range own {
			scores, weights = append(scores, score), append(weights, held.Weight(at))
		}
	}
	mass, lowest := kernel.Sum(weights), slices.Index(scores, slices.Min(scores))
	record.HeldOutLoss = new(-linalg.Dot(scores, weights) / mass)
	q := quantiles(scores, weights)
	if q == nil {
		return nil
	}
	half, _ := slices.BinarySearch(q.Probabilities, 0.5)
	if median := q.Scores[min(half, len(q.Scores)-1)]; (median-scores[lowest])*weights[lowest]/mass > 10*float64(t.frame.Dim()) {
		result.note(HeavyHeldOutLosses, "The held-out loss comes mostly from a few rows unlike any others, as when a column is nearly always constant. Its median over the rows is about %.2f.", -median)
	}
	// A detector needs the law of a row, and would see images only by their pixels.
	if record.HeldOut = q; !t.forgets || t.options.PCA > 0 || result.Model.Typicality(nil, nil) != nil {
		return nil
	}
	var folds []heldOutRows
	for i, f := range cv.target.folds {
		model, err := t.plainModel(winner.clusterings[i])
		if err != nil {
			return err
		}
		folds = append(folds, heldOutRows{model, f.rawHeld, f.rawTrain})
	}
	return t.addDetector(record, folds, t.target.raw, theta.Rows)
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
			scores, err = held.Map(logDensitiesOf(model))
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

func logDensitiesOf(model *potential.Model) func(rows []float64) ([]float64, error) {
	return func(rows []float64) ([]float64, error) {
		scores := make([]potential.Score, len(rows)/model.Width())
		values, err := make([]float64, len(scores)), model.Score(scores, rows)
		for i, s := range scores {
			values[i] = s.LogDensity
		}
		return values, err
	}
}
