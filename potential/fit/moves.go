package fit

import (
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// A move changes a clustering, given its rows and a stream of its own.
type move struct {
	apply    func(m *cluster.Clustering, rows *rowset.Set, stream rng.Stream) *cluster.Clustering
	grows    bool    // it adds components
	patience int     // how many times running it may fail to gain before the search goes on
	margin   float64 // the standard errors by which its result must win
}

// A plan lists the moves of a search.
type plan struct {
	refit                    move // starts each level, and needs no approval
	atEachLevel, atLastLevel []move

	// A real table is no Gaussian mixture. Its held-out loss is all but flat over a wide range of
	// sizes, while samples follow it more closely the more components there are. So the last move
	// adds components for as long as they cost less than slack, in nats a row.
	last  move
	slack float64
}

// A search grows by itself to at most mostChosen components, and no further than where a pass
// takes mostWork multiply-adds. That keeps its time in step with the rows.
const mostChosen, mostWork = 512, 1 << 29

// mostProbabilities bounds those of all levels in all components, and with them the model file.
const mostProbabilities = 1 << 17

func (t *task) plan(cv *crossValidation) (p plan) {
	margin, tries := 0.5, 1
	if t.start == potential.SampledStart { // the noise of a bridge's held-out loss hides real gains as it is
		margin = 0
	}
	if len(cv.target.folds) > 1 { // on a small table a miss may be noise, and another try costs little
		tries = 3
	}
	if p.refit.apply = t.resize; t.options.Components == 0 && cv.divided {
		p.refit.apply = t.refine
		p.atEachLevel = []move{{apply: t.split, grows: true, patience: 2, margin: margin}}
		p.atLastLevel = []move{{apply: t.halve, grows: true, patience: tries, margin: 2 * margin}}
		p.last.apply, p.slack = t.subdivide, t.slack
	}
	if cv.divided && t.choosesShape() && len(t.shapes) == 1 {
		p.atLastLevel = append(p.atLastLevel, move{apply: t.decorrelate, patience: 1})
	}
	if cv.divided {
		p.atLastLevel = append(p.atLastLevel, move{apply: t.strengthen, patience: 1, margin: 1})
	}
	return p
}

// resize gives the clustering the size that was asked for, or one cluster.
func (t *task) resize(m *cluster.Clustering, rows *rowset.Set, stream rng.Stream) *cluster.Clustering {
	return m.Resize(t.ctx, rows, max(1, t.options.Components), stream).Rearrange(t.ctx, rows, stream.Fork(0))
}

// refine runs EM. It also merges what the rows no longer need of an earlier model's components.
func (t *task) refine(m *cluster.Clustering, rows *rowset.Set, _ rng.Stream) *cluster.Clustering {
	if m = m.Refine(t.ctx, rows); t.options.Init != nil {
		m = m.Prune(t.ctx, rows)
	}
	return m
}

// split makes the splits that pay their price on the training rows.
func (t *task) split(m *cluster.Clustering, rows *rowset.Set, stream rng.Stream) *cluster.Clustering {
	return m.SplitRound(t.ctx, rows, t.room(m, rows, len(m.Clusters)), stream)
}

// halve adds components even if no split pays. The price is only a guide: the prior lowers
// it, and a bridge needs components where its source has modes too.
func (t *task) halve(m *cluster.Clustering, rows *rowset.Set, stream rng.Stream) *cluster.Clustering {
	k := len(m.Clusters)
	if m = m.Split(rows, t.room(m, rows, k/2), stream); float64(len(m.Clusters)) < (1+leastGrowth)*float64(k) {
		m = m.Halve(rows, t.room(m, rows, k/3), stream)
	}
	return m.Refine(t.ctx, rows)
}

// subdivide cuts the heavier half of the clusters in two.
func (t *task) subdivide(m *cluster.Clustering, rows *rowset.Set, stream rng.Stream) *cluster.Clustering {
	return m.Halve(rows, t.room(m, rows, len(m.Clusters)/2), stream).Refine(t.ctx, rows)
}

// diagonalise makes the covariances diagonal.
func (t *task) diagonalise(m *cluster.Clustering, rows *rowset.Set, _ rng.Stream) *cluster.Clustering {
	if m.Layout.Kind == forms.Diagonal {
		return m
	}
	return m.Diagonal().Refine(t.ctx, rows)
}

// decorrelate diagonalises the covariances, if their correlations are slight.
func (t *task) decorrelate(m *cluster.Clustering, rows *rowset.Set, stream rng.Stream) *cluster.Clustering {
	if m.Layout.Kind == forms.Diagonal || m.Correlated(rows) {
		return m
	}
	return t.diagonalise(m, rows, stream)
}

// strengthen makes the prior stronger, which pays where the components have much the same
// covariance. Those of a bridge say how rows move, and may be alike even if the clusters are not.
func (t *task) strengthen(m *cluster.Clustering, rows *rowset.Set, _ rng.Stream) *cluster.Clustering {
	if len(m.Clusters) == 1 || t.forgets && !m.Alike() {
		return m
	}
	return m.Strengthen(t.ctx, rows)
}

// room returns how many of the wanted components may be added to a clustering of the rows.
func (t *task) room(m *cluster.Clustering, rows *rowset.Set, wanted int) int {
	size := m.Each()
	most := min(mostChosen, rows.Len()/max(3, m.Layout.Size()/m.Layout.Dim), min(t.options.mostParameters(), mostWork/rows.Len())/size)
	most = min(most, mostProbabilities/max(1, len(t.scales.Categories.Shares)))
	return max(0, min(max(1, wanted), most-len(m.Clusters)))
}
