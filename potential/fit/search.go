package fit

import (
	"slices"

	"github.com/sbridge/sbridge/internal/cluster"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/internal/rowset"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

const (
	leastLevel = 2400 // rows at the first level of a search
	mostChosen = 512  // components that a search will grow to by itself
	patience   = 2    // rounds without a better held-out loss that end a level
	margin     = 0.5  // standard errors by which a larger model must win
)

// search finds the clusters of the target, and chooses whatever of their number and shape is not given.
func (f *fitter) search() (structure, error) {
	kinds := f.kinds()
	if f.Components > 0 && len(kinds) == 1 || f.target.sample.Len() < leastForFold || f.From != nil && f.source.sample.Len() < leastForFold {
		return structure{clusters: f.withoutChoice(f.layout(kinds[0]))}, nil
	}
	process, err := f.processFor(cluster.Single(f.target.sample, f.layout(forms.Diagonal), f.variances))
	if err != nil {
		return structure{}, err
	}
	j := f.newJury(process)

	// The first shape climbs from few rows to all. Full covariances join once the diagonal
	// clusters show correlations, and replace them if they are clearly ahead.
	first, full := &climb{jury: j, layout: f.layout(kinds[0])}, (*climb)(nil)
	for _, rows := range f.levels(j.folds[0].target.train, first.layout) {
		if first.best == nil || full == nil || !full.best.beats(first.best, 2) {
			first.reach(rows)
		}
		if full == nil && len(kinds) > 1 && first.best.mixtures[0].Correlated(j.folds[0].target.train.AtMost(rows, 0)) {
			full = &climb{jury: j, layout: f.layout(forms.Full)}
		}
		if full != nil {
			full.reach(rows)
		}
	}
	if full != nil && full.best.beats(first.best, 0) {
		first = full
	}
	return first.best.structure(), nil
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
func (f *fitter) levels(rows rowset.Set, layout forms.Layout) []int {
	least := max(leastLevel, f.Components*max(60, 2*layout.Size()))
	levels := []int{rows.Len()}
	for n := rows.Len() / 4; n >= least && f.Init == nil; n /= 4 {
		levels = append(levels, n)
	}
	slices.Reverse(levels)
	return levels
}

// withoutChoice returns the given number of clusters, or else one, for the whole sample.
func (f *fitter) withoutChoice(layout forms.Layout) (m cluster.Mixture) {
	for i, n := range f.levels(f.target.sample, layout) {
		rows := f.target.sample.AtMost(n, f.phase(1))
		if i == 0 {
			m = f.origin(layout, func(all rowset.Set) rowset.Set { return all.AtMost(n, f.phase(1)) })
		}
		m = f.sized(m, rows, f.stream.Fork(uint64(n)))
		f.report("searching", len(m.Clusters), m.Loss/rows.Mass)
	}
	return m
}

// sized fits exactly the number of clusters that was asked for, from m.
func (f *fitter) sized(m cluster.Mixture, rows rowset.Set, stream rng.Stream) cluster.Mixture {
	return m.Refine(f.ctx, rows).Resize(f.ctx, rows, max(1, f.Components), stream).Rearrange(f.ctx, rows, stream.Fork(0))
}

// origin returns the mixture from which a search begins, on the rows that choose picks
// from the sample: one cluster, or those into which the model to start from sorts them.
func (f *fitter) origin(layout forms.Layout, choose func(rowset.Set) rowset.Set) cluster.Mixture {
	rows := choose(f.target.sample)
	if f.Init == nil {
		return cluster.Single(rows, layout, f.variances)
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
	var groups []rowset.Set
	for _, members := range choose(f.target.raw).Through(f.Init.Frame().Projection()).Members(old, coef) {
		groups = append(groups, members.Of(rows))
	}
	if !slices.ContainsFunc(groups, func(g rowset.Set) bool { return g.Mass >= 1 && linalg.Finite(g.Mass) }) {
		groups = []rowset.Set{rows}
	}
	return cluster.Of(groups, layout, f.variances)
}

// A climb is the search for one shape of component.
type climb struct {
	*jury
	layout forms.Layout
	best   *candidate
	rows   int // the level that has been reached
	rounds uint64
}

// reach takes the climb through every level up to the given one.
func (c *climb) reach(rows int) {
	levels := c.levels(c.folds[0].target.train, c.layout)
	for _, n := range levels {
		if n > c.rows && (n <= rows || c.best == nil) && (c.ctx.Err() == nil || c.best == nil) {
			c.rows = n
			c.level(n == levels[len(levels)-1])
		}
	}
}

// each applies a move to the mixture of every fold.
func (c *climb) each(from []cluster.Mixture, move func(m cluster.Mixture, rows rowset.Set, stream rng.Stream) cluster.Mixture) []cluster.Mixture {
	c.rounds++
	next := make([]cluster.Mixture, len(from))
	parallel.For(len(from), func(i int) {
		next[i] = move(from[i], c.folds[i].target.train.AtMost(c.rows, 0), c.stream.Fork(c.rounds).Fork(uint64(i)))
	})
	return next
}

// level refits the best mixtures on more rows, and grows them while the held-out rows approve.
func (c *climb) level(last bool) {
	var mixtures []cluster.Mixture
	if last {
		c.rows = c.target.sample.Len() // folds differ in size by a row or two
	}
	if c.best != nil {
		mixtures = c.best.mixtures
	}
	for _, fold := range c.folds[len(mixtures):] {
		mixtures = append(mixtures, c.origin(c.layout, func(all rowset.Set) rowset.Set { return divide(all, fold.from).train.AtMost(c.rows, 0) }))
	}
	if c.Components > 0 {
		c.best = c.judge(c.each(mixtures, c.sized), c.rows)
		return
	}
	mixtures = c.each(mixtures, func(m cluster.Mixture, rows rowset.Set, _ rng.Stream) cluster.Mixture {
		if m = m.Refine(c.ctx, rows); c.Init != nil {
			m = m.Prune(c.ctx, rows)
		}
		return m
	})
	c.best = c.judge(mixtures, c.rows)

	// First come the splits that pay their price on the training rows. The price is only a
	// guide: the prior lowers it, and a bridge needs components where its source has modes
	// too. So on all the rows, growth then goes on regardless.
	for misses, forced := 0, false; misses < patience && c.ctx.Err() == nil; {
		next := c.each(mixtures, func(m cluster.Mixture, rows rowset.Set, stream rng.Stream) cluster.Mixture {
			return c.grow(m, rows, stream, forced)
		})
		if !slices.EqualFunc(next, mixtures, func(a, b cluster.Mixture) bool { return a.Loss > b.Loss-b.Price()/2 && !forced || a.Loss == b.Loss }) {
			mixtures, misses = next, misses+1
			if candidate := c.judge(next, c.rows); candidate.beats(c.best, margin) || size(next) <= size(c.best.mixtures) && candidate.beats(c.best, -margin) {
				if candidate.beats(c.best, 0) {
					misses = 0
				}
				c.best = candidate
			}
		} else if forced || !last {
			return
		} else {
			forced, misses = true, 0
		}
	}
}

func size(mixtures []cluster.Mixture) (components int) {
	for _, m := range mixtures {
		components += len(m.Clusters)
	}
	return components
}

// grow makes one round of splits. Small tables, which have several folds, take smaller strides.
func (c *climb) grow(m cluster.Mixture, rows rowset.Set, stream rng.Stream, forced bool) cluster.Mixture {
	k := len(m.Clusters)
	room := min(mostChosen, rows.Len()/3, maxParameters/c.layout.Size()) - k
	for room > 0 && c.fitsOptimizer((k+room)*c.layout.Size()) != nil {
		room--
	}
	least, most := 0, k
	if forced || len(c.folds) > 2 {
		most = max(1, k/2)
	}
	if forced {
		least = max(1, k/3)
	}
	more := m.Split(rows, least, max(0, min(most, room)), stream)
	if len(more.Clusters) == k {
		return m
	}
	if more = more.Refine(c.ctx, rows); forced {
		return more
	}
	return more.Prune(c.ctx, rows)
}
