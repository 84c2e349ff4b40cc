package fit

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A structure is the outcome of the search.
type structure struct {
	clustering *cluster.Clustering
	theta      linalg.Matrix // a potential that is already fitted to most of the sample, if there is one

	// The evidence, if rows were held out.
	cv     *crossValidation
	winner *candidate

	notes []potential.Note
}

// search finds the clusters of the target, and chooses whatever of their number and shape is not given.
func (t *task) search() structure {
	sample := t.target.sample
	if t.target.discrete && t.options.Components == 0 {
		points := make([]*rowset.Set, sample.Len())
		for i := range points {
			points[i] = sample.Pick([]int{i}, nil)
		}
		// New rows repeat these, so the rows themselves show how those will score.
		m, cv := cluster.Of(points, t.shapes[0], t.scales), t.newCrossValidation()
		if !t.forgets {
			return structure{clustering: m}
		}
		return structure{clustering: m, cv: cv, winner: &candidate{clusterings: []*cluster.Clustering{m}, thetas: []linalg.Matrix{m.Forms()}}}
	}
	cv := t.newCrossValidation()
	s := &search{ctx: t.ctx, stream: t.stream, judge: cv, levels: t.levels(cv), shapes: t.shapes, plan: t.plan(cv)}
	for _, f := range cv.target.folds {
		s.train = append(s.train, f.train)
	}
	s.first = func(shape forms.Layout, i, rows int) *cluster.Clustering {
		f := cv.target.folds[i]
		return t.firstClustering(shape, f.train.AtMost(rows, 0), f.rawTrain.AtMost(rows, 0))
	}
	var winner *candidate
	if cv.solves && cv.divided && isSlow(float64(typicalComponents*t.shapes[len(t.shapes)-1].Size()), sample.Len()) {
		// Fitting a bridge for every trial would take most of the time. So the target alone
		// suggests a shape and a size, and the bridge has its say from there.
		screen := *cv
		screen.solves, s.judge, s.plan.atLastLevel = false, &screen, nil
		rows, first := s.levels[len(s.levels)-1], s.run()
		s.judge = cv
		moves := t.plan(cv).atLastLevel
		if len(t.shapes) > 1 { // the target's correlations may come from the starts, through a diagonal potential
			moves = slices.Insert(moves, 0, move{apply: t.diagonalise, patience: 1})
		}
		winner = s.improve(cv.judge(first.clusterings, rows, nil), rows, moves)
	} else {
		winner = s.run()
	}
	if !cv.divided {
		return structure{clustering: winner.clusterings[0]}
	}
	found := structure{cv: cv, winner: winner}
	if cv.inRuns {
		found.notes = append(found.notes, DependentRows.Notef("Neighbouring rows are alike, as in a log, so the fit was checked on runs of rows that it had not seen. If new rows will come from the same mix as these, shuffle the table for a closer fit."))
	}

	// Refit each fold's clustering on the whole sample, and keep the best.
	refitted, merits := slices.Clone(winner.clusterings), make([]float64, len(winner.clusterings))
	parallel.For(len(refitted), func(i int) {
		m := refitted[i].Refine(t.ctx, sample)
		if refitted[i], merits[i] = m, m.Loss+m.Price()*float64(len(m.Clusters)); len(m.Clusters) < t.options.Components {
			merits[i] = math.MaxFloat64
		}
	})
	best := slices.Index(merits, slices.Min(merits))
	if found.clustering = refitted[best]; t.start == potential.SampledStart {
		found.theta = winner.thetas[best]
	}
	return found
}

// levels returns the numbers of rows to search on, each four times the last.
func (t *task) levels(cv *crossValidation) []int {
	const leastRows, leastForEach = 2400, 60 // at the first level
	least := max(leastRows, t.options.Components*max(leastForEach, 6*t.frame.Dim()))
	levels := []int{t.target.sample.Len()}
	for n := cv.target.folds[0].train.Len() / 4; n >= least && t.options.Init == nil; n /= 4 {
		levels = append(levels, n)
	}
	slices.Reverse(levels)
	// With nothing to choose, the finish goes over all rows anyway. Two levels have settled the
	// structure by then, or one slow one.
	if n := len(levels); !cv.divided && (n > 2 || n == 2 && isSlow(float64(2*t.options.Components*t.shapes[0].Size()), levels[1])) {
		return levels[:n-1]
	}
	return levels
}

// firstClustering returns one cluster of the rows, or those into which the model to start from sorts them.
func (t *task) firstClustering(shape forms.Layout, rows, raw *rowset.Set) *cluster.Clustering {
	earlier := t.options.Init
	if earlier == nil {
		return cluster.Single(rows, shape, t.scales)
	}
	v := earlier.Bridge().Mixture()
	if earlier.Source() == potential.NormalStart {
		v = earlier.Bridge().EndLaw(make([]float64, v.Dim()))
	}
	layout := forms.LayoutOf(v[0].Covariance)
	coef := layout.Table(len(v), func(k int) forms.Quadratic {
		g, _ := v[k].Gaussian() // the bridge has checked it
		return forms.Quadratic(g.Natural())
	})
	var groups []*rowset.Set
	for _, members := range raw.Through(framing.Projection(earlier.Frame())).Members(layout, coef) {
		groups = append(groups, members.Of(rows))
	}
	if !slices.ContainsFunc(groups, func(g *rowset.Set) bool { return g.Mass >= 1 && linalg.Finite(g.Mass) }) {
		groups = []*rowset.Set{rows}
	}
	return cluster.Of(groups, shape, t.scales)
}
