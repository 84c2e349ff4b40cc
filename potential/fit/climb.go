package fit

import (
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

const (
	mostChosen = 512     // components that a search will grow to by itself
	costly     = 1 << 25 // multiply-adds in a pass, above which a round takes a noticeable time
	patience   = 2       // rounds without a better held-out loss that end a level
)

// A climb is the search for one shape of component.
type climb struct {
	*jury
	layout forms.Layout
	best   *candidate
	rows   int // the level that has been reached
	rounds uint64
}

// summit takes the climb through every level, and returns its best candidate.
func (c *climb) summit() *candidate {
	c.reach(c.target.sample.Len())
	return c.best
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
func (c *climb) each(from []*cluster.Mixture, change move) []*cluster.Mixture {
	c.rounds++
	next := make([]*cluster.Mixture, len(from))
	parallel.For(len(from), func(i int) {
		next[i] = change(from[i], c.folds[i].target.train.AtMost(c.rows, 0), c.stream.Fork(c.rounds).Fork(uint64(i)))
	})
	return next
}

// level refits the best mixtures on more rows, and grows them while the held-out rows approve.
func (c *climb) level(last bool) {
	if last {
		c.rows = c.target.sample.Len() // folds differ in size by a row or two
	}
	var mixtures []*cluster.Mixture
	if c.best != nil {
		mixtures = c.best.mixtures
	}
	for _, fold := range c.folds[len(mixtures):] {
		mixtures = append(mixtures, c.origin(c.layout, func(all *rowset.Set) *rowset.Set { return divide(all, fold.from).train.AtMost(c.rows, 0) }))
	}
	if c.Components > 0 {
		c.best = c.judge(c.each(mixtures, c.sized), c.rows)
		return
	}
	c.best = c.judge(c.each(mixtures, func(m *cluster.Mixture, rows *rowset.Set, _ rng.Stream) *cluster.Mixture {
		if m = m.Refine(c.ctx, rows); c.Init != nil {
			m = m.Prune(c.ctx, rows)
		}
		return m
	}), c.rows)

	// First come the splits that pay their price on the training rows. The price is only a
	// guide: the prior lowers it, and a bridge needs components where its source has modes
	// too. So on all the rows, growth then goes on regardless, for as long as that helps.
	mixtures, misses := c.ascend(c.best.mixtures, c.split, patience, 0.5)
	switch {
	case last && len(c.folds) > 1 && (misses < patience || c.From != nil): // a small bridge's misses may be noise
		c.ascend(mixtures, c.halve, patience+1, 1)
	case !last || misses == patience:
	case !c.plain || float64(size(mixtures)*c.layout.Size()) > 0.05*float64(c.rows):
		c.ascend(mixtures, c.halve, 1, 1)
	case size(mixtures)*c.layout.Size() < costly/c.rows:
		c.ascend(mixtures, c.probe, 1, -1)
	}
}

// A move changes a mixture, given its rows and a stream of its own.
type move func(*cluster.Mixture, *rowset.Set, rng.Stream) *cluster.Mixture

// ascend repeats a move until it changes nothing, or has missed the best held-out loss so many
// times running. A larger model must win by margin standard errors. It returns the last
// mixtures, and the misses that led to them.
func (c *climb) ascend(mixtures []*cluster.Mixture, grow move, allowed int, margin float64) (_ []*cluster.Mixture, misses int) {
	if c.From != nil { // the noise of a bridge's held-out loss hides real gains as it is
		margin = 0
	}
	for misses < allowed && c.ctx.Err() == nil {
		next := c.each(mixtures, grow)
		if size(next) <= size(mixtures) && slices.EqualFunc(next, mixtures, func(a, b *cluster.Mixture) bool { return a.Loss > b.Loss-b.Price()/2 }) {
			return next, misses
		}
		mixtures, misses = next, misses+1
		candidate, needed := c.judge(next, c.rows), margin
		if size(next) <= size(c.best.mixtures) {
			needed = -margin
		}
		// A costly round must earn a fair part of what its parameters cost, or it is the last.
		added := float64((size(next)-size(c.best.mixtures))*c.layout.Size()) / float64(len(next))
		meagre := c.best.loss-candidate.loss < added/(4*float64(c.rows)) && size(next)*c.layout.Size() > costly/c.rows
		if candidate.beats(c.best, needed) {
			if candidate.beats(c.best, 0.5) {
				misses = 0
			}
			c.best = candidate
		}
		if meagre {
			return mixtures, patience
		}
	}
	return mixtures, misses
}

func size(mixtures []*cluster.Mixture) (components int) {
	for _, m := range mixtures {
		components += len(m.Clusters)
	}
	return components
}

// room returns how many of the wanted components may be added to a mixture on the rows.
func (c *climb) room(m *cluster.Mixture, rows *rowset.Set, wanted int) int {
	k, leastRows := len(m.Clusters), max(3, c.layout.Size()/c.layout.Dim)
	room := min(max(1, wanted), min(mostChosen, rows.Len()/leastRows, maxParameters/c.layout.Size())-k)
	for room > 0 && c.fitsOptimizer((k+room)*c.layout.Size()) != nil {
		room--
	}
	return max(0, room)
}

// split is the move that makes the splits that pay. Small tables take smaller strides.
func (c *climb) split(m *cluster.Mixture, rows *rowset.Set, stream rng.Stream) *cluster.Mixture {
	k := len(m.Clusters)
	stride := k
	if rows.Len() < 2000 {
		stride = k / 2
	}
	if m = m.Split(rows, c.room(m, rows, stride), stream); len(m.Clusters) == k {
		return m
	}
	return m.Refine(c.ctx, rows).Prune(c.ctx, rows)
}

// halve is the move that adds components even if no split pays.
func (c *climb) halve(m *cluster.Mixture, rows *rowset.Set, stream rng.Stream) *cluster.Mixture {
	k := len(m.Clusters)
	if m = m.Split(rows, c.room(m, rows, k/2), stream); len(m.Clusters) == k {
		m = m.Halve(rows, c.room(m, rows, k/3), stream)
	}
	return m.Refine(c.ctx, rows)
}

// probe is the move that halves the heaviest components and keeps what then pays. It finds
// close modes that show only once the neighbours have made room.
func (c *climb) probe(m *cluster.Mixture, rows *rowset.Set, stream rng.Stream) *cluster.Mixture {
	return m.Halve(rows, c.room(m, rows, len(m.Clusters)/4), stream).Refine(c.ctx, rows).Prune(c.ctx, rows)
}
