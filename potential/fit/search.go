package fit

import (
	"context"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// A judge compares clusterings on rows that they have not seen.
type judge interface {
	// judge scores a clustering for each fold, trained on at most the given number of its rows.
	// like, if not nil, has much the same clusters, and may serve as a start.
	judge(clusterings []*cluster.Clustering, rows int, like *candidate) *candidate
	// beats reports whether c is better than the other by more than margin standard errors.
	beats(c, other *candidate, margin float64) bool
}

// A search looks for the clustering that a judge likes best. It works on a few rows first,
// and then on four times as many at each level, and it keeps a candidate for each shape.
type search struct {
	ctx    context.Context
	stream rng.Stream
	judge  judge
	train  []*rowset.Set // the training rows of each fold
	levels []int         // how many of them to use
	shapes []forms.Layout

	first func(shape forms.Layout, fold, rows int) *cluster.Clustering
	plan  plan
}

const (
	clearly           = 2  // the lead, in standard errors, by which one shape ends the search for the other
	typicalComponents = 32 // for foreseeing the cost of a shape
)

// run returns the best candidate.
func (s *search) run() *candidate {
	best, reached := make([]*candidate, len(s.shapes)), make([]int, len(s.shapes))
	advance := func(shape, level int) {
		for ; reached[shape] <= level && (s.ctx.Err() == nil || best[shape] == nil); reached[shape]++ {
			best[shape] = s.searchLevel(best[shape], s.shapes[shape], reached[shape])
		}
	}
	const diagonal, full = 0, 1 // if there are two shapes
	fullLeads := func(margin float64) bool {
		return len(best) > 1 && best[full] != nil && s.judge.beats(best[full], best[diagonal], margin)
	}
	hopeful, deficit := len(best) > 1, math.Inf(1) // of full covariances
	for level, rows := range s.levels {
		if !fullLeads(clearly) {
			advance(diagonal, level)
		}
		// Many small diagonal clusters can hide the correlations, so full ones get a try while that costs little.
		if hopeful && (!isSlow(float64(typicalComponents*s.shapes[full].Size()), rows) || fullLeads(-clearly) ||
			best[diagonal].clusterings[0].Correlated(s.train[0].AtMost(rows, 0))) {
			advance(full, level)
			// If their many parameters are what holds them back, more rows soon close the gap.
			gap := best[full].loss - best[diagonal].loss
			hopeful, deficit = fullLeads(-clearly) || gap < deficit/2, gap
		}
	}
	if fullLeads(0) {
		return s.subdivide(best[full])
	}
	return s.subdivide(best[diagonal])
}

// subdivide makes the plan's last move for as long as the loss stays within its slack of the winner's.
func (s *search) subdivide(winner *candidate) *candidate {
	const few, mostGrowth = 16, 4 // a table that few components describe is all but a mixture, and gets no more
	rows, finest := s.levels[len(s.levels)-1], winner
	most := meanSize(winner.clusterings) * min(mostGrowth, float64(len(winner.clusterings[0].Clusters))/few)
	for s.plan.slack > 0 && meanSize(finest.clusterings) < most && s.ctx.Err() == nil {
		next := s.apply(s.plan.last, finest.clusterings, rows)
		if meanSize(next) < (1+leastGrowth)*meanSize(finest.clusterings) {
			break
		}
		trial := s.judge.judge(next, rows, nil)
		if !(trial.loss < winner.loss+s.plan.slack) {
			break
		}
		finest = trial
	}
	return finest
}

// searchLevel refits a candidate, or a first one if that is nil, on the rows of a level, and improves it.
func (s *search) searchLevel(c *candidate, shape forms.Layout, level int) *candidate {
	rows, moves := s.levels[level], s.plan.atEachLevel
	if level == len(s.levels)-1 {
		moves = slices.Concat(moves, s.plan.atLastLevel)
	}
	if c == nil {
		c = new(candidate)
		for fold := range s.train {
			c.clusterings = append(c.clusterings, s.first(shape, fold, rows))
		}
	}
	return s.improve(s.judge.judge(s.apply(s.plan.refit, c.clusterings, rows), rows, nil), rows, moves)
}

// improve repeats each move in turn, until it changes nothing or the judge runs out of patience.
func (s *search) improve(best *candidate, rows int, moves []move) *candidate {
	grown := false // enough, for the time that it takes
	for _, mv := range moves {
		current := best.clusterings
		for misses := 0; misses < mv.patience && !(grown && mv.grows) && s.ctx.Err() == nil; {
			next := s.apply(mv, current, rows)
			// The folds must agree on the shape.
			if slices.EqualFunc(next, current, (*cluster.Clustering).NoAdvanceOn) || slices.ContainsFunc(next, func(m *cluster.Clustering) bool { return m.Layout != next[0].Layout }) {
				break
			}
			like := best
			if mv.grows {
				like = nil
			}
			trial, added := s.judge.judge(next, rows, like), meanSize(next)-meanSize(best.clusterings)
			gain := best.loss - trial.loss
			if misses++; s.judge.beats(trial, best, clearGain) {
				misses = 0
			}
			if s.judge.beats(trial, best, mv.margin) {
				best = trial
			}
			if mv.grows && isSlow(meanSize(next), rows) {
				if meanSize(next) < (1+leastGrowth)*meanSize(current) {
					break
				}
				grown = gain < leastReturn*added/float64(rows)
			}
			current = next
		}
	}
	return best
}

const (
	// clearGain, in standard errors, renews the judge's patience.
	clearGain = 0.5

	// Estimating a parameter costs half a nat over all rows. Once passes are slow, a round
	// that gains less than this for each parameter that it adds is the last of its level.
	leastReturn = 0.25

	// leastGrowth is the share of components that a slow move must add to be made again.
	leastGrowth = 0.05
)

// isSlow reports whether a pass takes a noticeable time.
func isSlow(parameters float64, rows int) bool { return parameters*float64(rows) > 1<<25 }

// apply makes a move in every fold.
func (s *search) apply(mv move, from []*cluster.Clustering, rows int) []*cluster.Clustering {
	next := make([]*cluster.Clustering, len(from))
	parallel.For(len(from), func(i int) {
		next[i] = mv.apply(from[i], s.train[i].AtMost(rows, 0), s.stream.Fork(uint64(i)).Fork(uint64(rows)).Fork(uint64(len(from[i].Clusters))))
	})
	return next
}

func meanSize(clusterings []*cluster.Clustering) (parameters float64) {
	for _, m := range clusterings {
		parameters += float64(m.Size()) / float64(len(clusterings))
	}
	return parameters
}
