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

// calibrate records the held-out loss of the chosen candidate and, if its size was chosen
// and it has a law of its own, the quantiles of its held-out scores.
func (f *fitter) calibrate(c *candidate, theta linalg.Matrix) error {
	record := f.result.Model.Fit
	if f.From != nil {
		// Which rows were held out moves this loss far more than the model does. The final θ,
		// which has seen them, shows by how much.
		seen := c.score(c.mixtures[0].Layout, slices.Repeat([]linalg.Matrix{theta}, len(c.folds)))
		if loss := record.Loss + c.loss - seen.loss; linalg.Finite(loss) {
			record.HeldOutLoss = &loss
		}
		return nil
	}
	var all []*scored
	sum, mass := 0.0, 0.0
	for i := range c.folds {
		held, scores, err := c.scores(i)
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
	if median := all[len(all)/2].score; (median-all[0].score)*all[0].weight/mass > 10*float64(f.frame.Dim()) {
		f.note("The held-out loss comes mostly from a few rows unlike any others, as when a column is nearly always constant. Its median over the rows is %.4f.", -median)
	}
	if f.Components == 0 {
		record.HeldOut = quantiles(all, mass)
	}
	return nil
}

// scores returns rows that fold i held out, and their scores in the data's units.
func (c *candidate) scores(i int) (held *rowset.Set, scores []float64, err error) {
	fold, m := c.folds[i], c.mixtures[i]
	raw := divide(c.target.raw, fold.from)
	if held = raw.held; c.plain {
		scores = fold.target.held.LogSums(m.Layout, c.thetas[i])
	} else {
		model, err := c.newModel(c.process, m.Layout, c.thetas[i], c.meanTilt(c.process))
		if err != nil {
			return held, nil, err
		}
		held = held.AtMost(wantedHeld, 0) // each score is an integral
		if scores, err = overRows(held, func(rows []float64) ([]float64, error) { return inCoordinates(model, rows) }); err != nil {
			return held, nil, err
		}
	}
	// Principal components fit their own rows better than new ones. So the fold gets its own,
	// and the difference that they make to a single Gaussian goes into the scores.
	frame := c.frame
	if c.PCA > 0 {
		if own, err := framing.Choose([]framing.Survey{c.target.survey.Of(raw.train)}, c.framing); err == nil {
			linalg.AddTo(scores, 1, gaussianScores(own, raw.train, held))
			linalg.AddTo(scores, -1, gaussianScores(frame, raw.train, held))
			frame = own
		}
	}
	jacobians, err := overRows(held, frame.LogJacobians)
	if err != nil {
		return held, nil, err
	}
	return held, linalg.Add(scores, 1, jacobians), nil
}

// gaussianScores fits a diagonal Gaussian to the coordinates of some rows, and scores others.
func gaussianScores(frame framing.Choice, train, held *rowset.Set) []float64 {
	train, layout := train.Through(frame.Projection()), forms.Layout{Dim: frame.Dim(), Kind: forms.Diagonal}
	return held.Through(frame.Projection()).LogSums(layout, cluster.Single(train, layout, cluster.Measure(train)).Forms())
}

// inCoordinates returns the log-densities that a model gives to the coordinates of some rows.
func inCoordinates(model *potential.Model, rows []float64) ([]float64, error) {
	values, err := model.Frame().LogJacobians(rows)
	if err != nil {
		return nil, err
	}
	scores := make([]potential.Score, len(values))
	err = model.Score(scores, rows)
	for i, s := range scores {
		values[i] = s.LogDensity - values[i]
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
