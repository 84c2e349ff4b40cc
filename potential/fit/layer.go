package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/kinds"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// glance describes the columns from a few rows, which is enough to clear a table of plain numbers.
func glance(t *Table, codes []int) (*rowset.Set, []kinds.Column) {
	const rows, leastRows, cells = 2048, 256, 1 << 16
	some := rowset.New(linalg.View(t.Rows, t.Width), t.Weights).AtMost(min(rows, max(leastRows, cells/t.Width)), 0).Arc(0, 1)
	return some, kinds.Find(some, t.Levels, codes)
}

// learnKinds fits one table, with the kinds that its columns turn out to have.
func learnKinds(ctx context.Context, target *Table, o Options) (*Result, error) {
	some, columns := glance(target, o.Categorical)
	stepped := slices.ContainsFunc(columns, func(c kinds.Column) bool { return c.Step > 0 })
	if stepped { // rounding a plain mixture's draws would break a relation
		kinds.FindRelations(some, columns)
	}
	if !math.IsNaN(kernel.Sum(target.Rows)) && !slices.ContainsFunc(columns, func(c kinds.Column) bool { return c.Latent() || c.Skewed || c.Relation != nil }) {
		return learnRounded(ctx, target, o, columns)
	}
	table, result, err := newMixedTable(target, &o)
	if err != nil {
		return nil, err
	}
	if !table.needsLayer(ctx, o, result.GapCells > 0, stepped) {
		return learnRounded(ctx, target, o, table.columns)
	}
	fitted, err := learnLatent(ctx, table, o)
	if err != nil {
		return nil, err
	}
	result.Model, result.Notes = fitted.Model, append(result.Notes, fitted.Notes...)
	return result, nil
}

// learnRounded fits a plain mixture, whose draws keep the decimals of the columns.
func learnRounded(ctx context.Context, target *Table, o Options, columns []kinds.Column) (*Result, error) {
	if o.Init != nil && o.Init.Latent() {
		o.Init = nil // its components are in other coordinates
	}
	result, err := learnPlain(ctx, target, o)
	if err != nil {
		return nil, err
	}
	all := make([]potential.Kind, len(columns))
	for j, c := range columns {
		all[j].Step = c.Step
	}
	return result, result.setKinds(all)
}

// setKinds gives kinds to a plain model, unless they are all plain.
func (r *Result) setKinds(all []potential.Kind) error {
	if !slices.ContainsFunc(all, func(k potential.Kind) bool { return k.Step > 0 || k.Low != nil || k.High != nil || k.Values != nil }) {
		return nil
	}
	model, err := r.Model.WithKinds(all)
	if err == nil {
		model.Fit, r.Model = r.Model.Fit, model
	}
	return err
}

// needsLayer reports whether a plain mixture will not do. It also settles which columns that are
// merely skewed get a map: all if another column needs one, and otherwise if held-out rows say so.
func (m *mixedTable) needsLayer(ctx context.Context, o Options, gaps, stepped bool) bool {
	any := func(is func(c *kinds.Column) bool) bool {
		return slices.ContainsFunc(m.columns, func(c kinds.Column) bool { return is(&c) })
	}
	if !any((*kinds.Column).NeedsMap) && !m.prefersMaps(ctx, o) {
		for j := range m.columns {
			m.columns[j].Skewed = false
		}
	}
	return gaps || any(func(c *kinds.Column) bool { return c.Latent() || c.Skewed || stepped && c.Relation != nil })
}

// prefersMaps fits a few rows of the skewed columns with and without maps, and compares the scores
// of others. A map spoils data that is a Gaussian mixture already, so it must clearly win.
func (m *mixedTable) prefersMaps(ctx context.Context, o Options) bool {
	const (
		rows, leastRows, mostColumns = 3000, 60, 16
		mostGain                     = 5 // nats for one row, so that no stray decides
	)
	var skewed []int
	for j, c := range m.columns {
		if c.Skewed && len(skewed) < mostColumns {
			skewed = append(skewed, j)
		}
	}
	var parts [2][]float64 // to fit, and to score
	some := m.rows.AtMost(rows, 0)
	for i := range some.Len() {
		if cells := linalg.Pick(some.Table.Row(some.Row(i)), skewed); linalg.Finite(cells...) {
			parts[i%3/2] = append(parts[i%3/2], cells...)
		}
	}
	if len(skewed) < 2 || len(parts[0]) < leastRows*len(skewed) || parts[1] == nil { // one column alone can show no gain
		return false
	}
	trial := mixedTable{rows: rowset.New(linalg.View(parts[0], len(skewed)), nil).Arc(0, 1)}
	trial.distinct, trial.columns = trial.rows, kinds.Find(trial.rows, nil, nil)
	for j := range trial.columns {
		trial.columns[j].Skewed, trial.columns[j].Step = true, 0
	}
	plain, err := learnPlain(ctx, &Table{Rows: parts[0], Width: len(skewed)}, Options{Seed: o.Seed})
	mapped, other := learnLatent(ctx, &trial, Options{Seed: o.Seed})
	if cmp.Or(err, other) != nil {
		return false
	}
	without, err := logDensitiesOf(plain.Model)(parts[1])
	gains, other := logDensitiesOf(mapped.Model)(parts[1])
	for i := range gains {
		gains[i] = min(max(gains[i]-without[i], -mostGain), mostGain)
	}
	return cmp.Or(err, other) == nil && kernel.Sum(gains) > clearly*math.Sqrt(linalg.Dot(gains, gains))
}
