package fit

import (
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// leastLevel is the fewest rows at the first level of a search.
const leastLevel = 2400

// search finds the clusters of the target, and chooses whatever of their number and shape is not given.
func (f *fitter) search() (structure, error) {
	kinds := f.kinds()
	if distinct := f.target.sample.Len(); f.Components == 0 && distinct < leastForFold && f.target.survey.Rows.Count() >= 20*distinct {
		f.Components = distinct // a few points, each seen often, are the whole of the law
	}
	if f.Components > 0 && len(kinds) == 1 || f.target.sample.Len() < leastForFold || f.From != nil && f.source.sample.Len() < leastForFold {
		return structure{clusters: f.withoutChoice(f.layout(kinds[0]))}, nil
	}
	process, err := f.processFor(cluster.Single(f.target.sample, f.layout(forms.Diagonal), f.scales))
	if err != nil {
		return structure{}, err
	}
	return f.newJury(process).choose(kinds).firmed().structure(), nil
}

// choose returns the best candidate of the given shapes.
func (j *jury) choose(kinds []forms.Kind) *candidate {
	first, rows := &climb{jury: j, layout: j.layout(kinds[0])}, j.target.sample.Len()
	switch {
	case len(kinds) == 1:
		return first.summit()
	case rows < 4000 && rows*j.layout(forms.Full).Size() < 1e6: // both shapes cost little to try
		return better(first.summit(), j.fullClimb().summit())
	case j.frame.Dim() <= 6:
		return j.fullFirst()
	}
	return j.diagonalFirst(first)
}

func (j *jury) fullClimb() *climb { return &climb{jury: j, layout: j.layout(forms.Full)} }

// better returns the diagonal candidate unless the full one, if any, has the lower loss.
func better(diagonal, full *candidate) *candidate {
	if full != nil && full.beats(diagonal, 0) {
		return full
	}
	return diagonal
}

// fullFirst suits few dimensions, where full covariances cost little more, and diagonal
// ones would slowly tile any curve. It tries dropping the correlations if they are slight.
func (j *jury) fullFirst() *candidate {
	c := j.fullClimb()
	full := c.summit()
	if full.mixtures[0].Correlated(j.folds[0].target.train) {
		return full
	}
	return better(j.judge(c.each(full.mixtures, func(m *cluster.Mixture, rows *rowset.Set, _ rng.Stream) *cluster.Mixture {
		return m.Diagonal().Refine(j.ctx, rows)
	}), c.rows), full)
}

// diagonalFirst suits many dimensions. Full covariances join the search once the diagonal
// clusters show correlations, and end the other climb if they are clearly ahead.
func (j *jury) diagonalFirst(diagonal *climb) *candidate {
	full, train := j.fullClimb(), j.folds[0].target.train
	for _, rows := range j.levels(train, diagonal.layout) {
		if full.best == nil || !full.best.beats(diagonal.best, 2) {
			diagonal.reach(rows)
		}
		if full.best != nil || diagonal.best.mixtures[0].Correlated(train.AtMost(rows, 0)) {
			full.reach(rows)
		}
	}
	return better(diagonal.best, full.best)
}

// kinds returns the shapes to try, in order.
func (f *fitter) kinds() []forms.Kind {
	d := f.frame.Dim()
	canBeFull := d > 1 && d <= MaxFullDim && f.target.sample.Len() > d+leastForFold &&
		max(1, f.Components)*f.layout(forms.Full).Size() <= maxParameters && f.fitsOptimizer(max(1, f.Components)*f.layout(forms.Full).Size()) == nil
	switch {
	case d > 1 && (f.Covariance == Full || f.Covariance == ChooseCovariance && canBeFull && f.Init != nil && !f.Init.Bridge().Mixture().IsDiagonal()):
		return []forms.Kind{forms.Full}
	case f.Covariance == ChooseCovariance && canBeFull && f.Init == nil:
		return []forms.Kind{forms.Diagonal, forms.Full}
	}
	return []forms.Kind{forms.Diagonal}
}

// levels returns the numbers of rows to search on, each four times the last, up to all of them.
func (f *fitter) levels(rows *rowset.Set, layout forms.Layout) []int {
	least := max(leastLevel, f.Components*max(60, 6*layout.Dim))
	levels := []int{rows.Len()}
	for n := rows.Len() / 4; n >= least && f.Init == nil; n /= 4 {
		levels = append(levels, n)
	}
	slices.Reverse(levels)
	return levels
}

// withoutChoice returns the given number of clusters, or else one, for the whole sample.
func (f *fitter) withoutChoice(layout forms.Layout) (m *cluster.Mixture) {
	levels := f.levels(f.target.sample, layout)
	for i, n := range levels {
		rows := f.target.sample.AtMost(n, f.phase(1))
		if i == 0 {
			m = f.origin(layout, func(all *rowset.Set) *rowset.Set { return all.AtMost(n, f.phase(1)) })
		}
		// Two levels have settled the structure, or one costly one, and the optimiser is about to go over all rows.
		if settled := i > 1 || i == 1 && len(m.Clusters)*layout.Size() > costly/2/n; settled && n == f.target.all.Len() {
			return m.Step(rows)
		}
		m = f.sized(m, rows, f.stream.Fork(uint64(n)))
		f.report("searching", len(m.Clusters), m.Loss/rows.Mass)
	}
	return m
}

// sized fits exactly the number of clusters that was asked for, from m.
func (f *fitter) sized(m *cluster.Mixture, rows *rowset.Set, stream rng.Stream) *cluster.Mixture {
	return m.Resize(f.ctx, rows, max(1, f.Components), stream).Rearrange(f.ctx, rows, stream.Fork(0))
}

// origin returns the mixture from which a search begins, on the rows that choose picks
// from the sample: one cluster, or those into which the model to start from sorts them.
func (f *fitter) origin(layout forms.Layout, choose func(*rowset.Set) *rowset.Set) *cluster.Mixture {
	rows := choose(f.target.sample)
	if f.Init == nil {
		return cluster.Single(rows, layout, f.scales)
	}
	bridge := f.Init.Bridge()
	v := bridge.Mixture()
	if f.Init.Source() == potential.NormalStart {
		v = bridge.EndLaw(make([]float64, bridge.Dim()))
	}
	old := forms.Layout{Dim: bridge.Dim(), Kind: forms.Full}
	if v.IsDiagonal() {
		old.Kind = forms.Diagonal
	}
	coef := old.Table(len(v), func(k int) forms.Quadratic {
		factor, _ := v[k].Covariance.Cholesky() // the bridge has checked it
		return forms.About(v[k].Mean, factor.Inverse().Scale(-1), v[k].LogWeight+forms.LogPeak(old.Dim, factor.LogDet()))
	})
	var groups []*rowset.Set
	for _, members := range choose(f.target.raw).Through(framing.Projection(f.Init.Frame())).Members(old, coef) {
		groups = append(groups, members.Of(rows))
	}
	if !slices.ContainsFunc(groups, func(g *rowset.Set) bool { return g.Mass >= 1 && linalg.Finite(g.Mass) }) {
		groups = []*rowset.Set{rows}
	}
	return cluster.Of(groups, layout, f.scales)
}
