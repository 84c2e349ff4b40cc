package fit

import (
	"context"
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/internal/normal"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/kinds"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// lossRows are enough to report the loss to about a hundredth of a nat for each column.
const lossRows = 1 << 14

// learnLatent fits the mixture to the normal scores and the levels of a table, and wraps it in
// the kinds of its columns. The start is forgotten, so EM is all that the fit needs.
func learnLatent(ctx context.Context, table *mixedTable, o Options) (*Result, error) {
	e := table.encode(rng.New(o.Seed))
	inner := Options{Components: o.Components, Covariance: o.Covariance, Tail: o.Tail, Categorical: o.Categorical, Frame: e.frame(), Seed: o.Seed, Progress: o.Progress}
	if o.Init != nil {
		if inner.Init = o.Init.Inner(); inner.Init.Width() != e.points.Cols {
			return nil, fmt.Errorf("the model to start from has %d numeric coordinates, and these columns have %d; fit anew", inner.Init.Width(), e.points.Cols)
		}
	}
	t, err := newTask(ctx, &Table{Rows: e.points.Data, Width: e.points.Cols, Weights: table.rows.Weights}, inner, e)
	if err != nil {
		return nil, err
	}
	if err := e.complete(t); err != nil {
		return nil, err
	}
	found := t.search()
	folds, err := e.foldModels(t, found)
	if err != nil {
		return nil, err
	}
	m, steps, err := e.finish(t, found.clustering, t.target.sample)
	if err != nil {
		return nil, err
	}
	result := &Result{Notes: found.notes}
	if result.Model, err = e.model(t, m, nil); err != nil {
		return nil, err
	}
	some := table.rows.AtMost(lossRows, 0)
	scores, err := some.Map(logDensitiesOf(result.Model))
	if err != nil {
		return nil, err
	}
	result.Model.Fit = &potential.Record{
		Rows: table.used, Objective: Likelihood.String(), Loss: -some.Mean(scores),
		Iterations: steps, Converged: true, Stop: opt.Converged.String(),
	}
	result.noteFewer(len(m.Clusters), o.Components)
	if folds != nil {
		err = t.calibrateLatent(result.Model.Fit, folds, table.rows, len(m.Clusters))
	}
	return result, err
}

// model returns the model of a clustering, with the kinds of the table's columns. Each map is
// made to suit the mixture's own marginal, so that the column's law is the data's. If train is not
// nil, the maps see only those rows.
func (e *encoding) model(t *task, m *cluster.Clustering, train *rowset.Set) (*potential.Model, error) {
	inner, err := t.plainModel(m)
	if err != nil {
		return nil, err
	}
	columns, v, frame := e.table.columns, inner.Bridge().Mixture(), inner.Frame()
	all, anyMap := make([]potential.Kind, len(columns)), slices.ContainsFunc(columns, func(c kinds.Column) bool { return c.Map != nil })
	parallel.For(len(columns), func(j int) {
		k, i := &all[j], e.coordinate[j]
		*k = columns[j].Kind
		if k.Probabilities = e.probabilities(m, j, len(columns[j].Shares)); i < 0 {
			return
		}
		var line normal.Mixture
		for c, w := range v.Weights() {
			if k.Probabilities != nil {
				w *= k.Probabilities[c][len(k.Values)]
			}
			line = line.Append(w, frame.Center[i]+frame.Scale[i]*v[c].Mean[i], frame.Scale[i]*frame.Scale[i]*v[c].Covariance.At(i, i))
		}
		if knots := e.knots[j]; anyMap || knots.Misses(line) {
			if train != nil {
				knots = columns[j].KnotsAmong(train, j)
			}
			k.Map = knots.Map(line)
		}
	})
	if !slices.ContainsFunc(all, func(k potential.Kind) bool {
		return k.Step > 0 || k.Map != nil || k.Probabilities != nil || k.Relation != nil
	}) {
		return inner, nil
	}
	return inner.WithKinds(all)
}

// plainModel returns the model whose end points have the law of a clustering's coordinates.
func (t *task) plainModel(m *cluster.Clustering) (*potential.Model, error) {
	v := m.Mixture().Normalised().Shift(t.target.mean)
	bridge, err := potential.NewBridge(t.rule.suit(v), v)
	if err != nil {
		return nil, err
	}
	return potential.NewModel(t.frame.Frame, bridge, potential.NormalStart)
}

// foldModels finishes the clustering of each fold as the final one will be, so that its scores stand for that one's.
func (e *encoding) foldModels(t *task, found structure) (folds []heldOutRows, err error) {
	for i := 0; found.cv != nil && i < len(found.cv.target.folds); i++ {
		f := found.cv.target.folds[i]
		m, _, err := e.finish(t, found.winner.clusterings[i], f.train)
		if err != nil {
			return nil, err
		}
		train := e.table.rows.Pick(slices.Clone(f.rawTrain.Index), nil)
		model, err := e.model(t, m, train)
		if err != nil {
			return nil, err
		}
		folds = append(folds, heldOutRows{model, e.table.rows.Pick(slices.Clone(f.rawHeld.Index), nil), train})
	}
	return folds, nil
}

// calibrateLatent records the loss and the quantiles of the rows that the search held out.
func (t *task) calibrateLatent(record *potential.Record, folds []heldOutRows, all *rowset.Set, components int) error {
	loss, mass := 0.0, 0.0
	for _, f := range folds {
		scores, err := f.held.Map(logDensitiesOf(f.model))
		if err != nil {
			return err
		}
		loss, mass = loss-f.held.Mass*f.held.Mean(scores), mass+f.held.Mass
	}
	record.HeldOutLoss = new(loss / mass)
	return t.addDetector(record, folds, all, components)
}
