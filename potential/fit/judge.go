package fit

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
)

// A candidate is a clustering for each fold, and how they did on the rows held out.
type candidate struct {
	clusterings []*cluster.Clustering
	thetas      []linalg.Matrix // their potentials
	losses      [2][]float64    // of the target's and the source's held-out rows
	loss        float64
}

// A crossValidation judges clusterings by the coupling loss of their potentials on held-out rows.
type crossValidation struct {
	task           *task
	process        ou.Process
	relaxation     relaxation
	target, source validation
	divided        bool // whether any row of the target is held out
	solves         bool // whether it fits a bridge for each clustering, or takes that as a plain mixture
	inRuns         bool
}

// newCrossValidation holds nothing out unless there is something to choose.
func (t *task) newCrossValidation() *crossValidation {
	cv := &crossValidation{task: t, process: t.rule.provisional(), solves: !t.forgets}
	cv.relaxation = t.newRelaxation(cv.process)
	if cv.divided = t.target.divisible() && (t.options.Components == 0 || t.choosesShape() || t.options.Tail); !cv.divided {
		cv.target, cv.source = t.target.undivided(1), t.source.undivided(1)
		return cv
	}
	cv.inRuns = slices.ContainsFunc(t.tables(), func(s *side) bool { return s.order.Dependent() })
	count := min(mostFolds, int(math.Ceil(float64(t.heldOut*mostFolds)/t.target.sample.Mass)))
	if cv.inRuns {
		count = mostFolds // a run counts for little more than a row
	}
	cv.target, cv.source = t.target.divide(count, t.phase(1), cv.inRuns), t.source.divide(count, t.phase(1), cv.inRuns)
	return cv
}

// judge scores a clustering for each fold, trained on at most the given number of its rows.
func (cv *crossValidation) judge(clusterings []*cluster.Clustering, rows int, like *candidate) *candidate {
	t, c := cv.task, &candidate{}
	if cv.divided {
		thetas := make([]linalg.Matrix, len(clusterings))
		parallel.For(len(thetas), func(i int) {
			if m := clusterings[i]; !cv.solves {
				thetas[i] = m.Forms()
			} else {
				p := newProblem(m, cv.process, cv.source.folds[i].train.AtMost(max(rows, normalNodes), 0), cv.target.folds[i].train.AtMost(rows, 0))
				p.objective = cv.relaxation.objective
				if like != nil && like.thetas[i].Rows == len(m.Clusters) && like.thetas[i].Cols == m.Layout.Size() {
					thetas[i] = linalg.View(p.minimise(t.ctx, like.thetas[i], rough, nil).X, m.Layout.Size())
				} else {
					thetas[i] = p.solve(t.ctx, m)
				}
			}
		})
		c = cv.score(clusterings[0].Layout, thetas)
	} else {
		c.loss = clusterings[0].Loss / clusterings[0].Mass()
	}
	c.clusterings = clusterings
	t.report("searching", len(clusterings[0].Clusters), c.loss)
	return c
}

// score returns the loss of each fold's θ on the rows that it held out.
func (cv *crossValidation) score(layout forms.Layout, thetas []linalg.Matrix) *candidate {
	c := &candidate{thetas: thetas, loss: math.Inf(1)}
	for i, theta := range thetas {
		target, source := cv.target.folds[i].held, tilts(cv.source.folds[i].held, cv.process)
		ends, p := target.LogSums(layout, theta), problem{layout: layout}
		if !cv.solves {
			c.losses[0], c.losses[1] = append(c.losses[0], linalg.Scale(-1, ends)...), append(c.losses[1], make([]float64, source.Len())...)
			continue
		}
		if !p.set(theta) {
			return c
		}
		starts := source.LogSums(layout, p.startForms())
		switch cv.relaxation.side {
		case RelaxSource:
			cv.relaxation.linearise(source, starts)
		case RelaxTarget:
			cv.relaxation.linearise(target, ends)
		}
		// The objective leaves a factor of v open, which must not pass for noise between the folds.
		level := source.Mean(starts)
		c.losses[0] = append(c.losses[0], linalg.Add(linalg.Scalar(len(ends), level).Data, -1, ends)...)
		c.losses[1] = append(c.losses[1], linalg.Add(starts, -level, linalg.Scalar(len(starts), 1).Data)...)
	}
	c.loss = linalg.Dot(cv.target.weights, c.losses[0]) + linalg.Dot(cv.source.weights, c.losses[1])
	return c
}

// beats reports whether c's loss is lower than the other's by more than the given number of standard errors.
func (cv *crossValidation) beats(c, other *candidate, margin float64) bool {
	if !linalg.Finite(c.loss, other.loss) {
		return linalg.Finite(c.loss)
	}
	variance := cv.target.variance(linalg.Add(c.losses[0], -1, other.losses[0])) + cv.source.variance(linalg.Add(c.losses[1], -1, other.losses[1]))
	return c.loss < other.loss-margin*math.Sqrt(variance)-1e-9 // rounding decides nothing
}
