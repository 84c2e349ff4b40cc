package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

const (
	heldShare    = 0.2  // of the rows, in each fold
	wantedHeld   = 1000 // rows held out over all folds, if the table has so many
	leastForFold = 10   // different rows, below which nothing is held out
)

// A division parts one side's sample into rows to train on and rows held out.
type division struct{ train, held *rowset.Set }

func divide(rows *rowset.Set, from float64) division {
	return division{rows.Arc(from+heldShare, 1-heldShare), rows.Arc(from, heldShare)}
}

// A fold divides both sides. The held-out rows of different folds are disjoint.
type fold struct {
	from           float64 // where its held-out arc starts
	target, source division
}

// A jury holds the folds on which mixtures are compared.
type jury struct {
	*fitter
	process ou.Process
	plain   bool // the start is forgotten, so a mixture is judged as it stands
	folds   []fold
	weights [2][]float64 // of the held-out rows of the target and of the source, fold after fold
}

func (f *fitter) newJury(process ou.Process) *jury {
	j := &jury{fitter: f, process: process, plain: f.byTheorem() || f.forgets(process)}
	count := min(5, int(math.Ceil(wantedHeld/(heldShare*f.target.sample.Mass))))
	if f.Components > 0 && f.target.sample.Mass > 500 || f.From != nil && f.target.sample.Mass > 4000 { // no quantiles are wanted
		count = 1
	}
	var remoteness [2][]float64
	for i := range count {
		from := f.phase(1) + heldShare*float64(i)
		fold := fold{from, divide(f.target.sample, from), divide(f.source.sample, from)}
		j.folds = append(j.folds, fold)
		for s, d := range []division{fold.target, fold.source} {
			for i := range d.held.Len() {
				j.weights[s] = append(j.weights[s], d.held.Weight(i))
			}
			remoteness[s] = append(remoteness[s], d.remoteness()...)
		}
	}
	for s, weights := range j.weights {
		// A stray row or two would decide every comparison, by how badly each model misses them.
		for i := 0; i < 2 && len(weights) > 20; i++ {
			at := slices.Index(remoteness[s], slices.MaxFunc(remoteness[s], cmp.Compare)) // which passes over NaN
			if at >= 0 && remoteness[s][at] > 100+10*float64(f.frame.Dim()) {
				weights[at], remoteness[s][at] = 0, 0
			}
		}
		j.weights[s] = linalg.Scale(1/kernel.Sum(weights), weights)
	}
	return j
}

// remoteness returns the squared distance of each held-out row from the others, in their standard deviations.
func (d division) remoteness() []float64 {
	if d.held.Len() == 0 {
		return nil
	}
	mean, spread := d.train.Moments(forms.Diagonal).Spread()
	for i, v := range spread.Data {
		spread.Data[i] = 2 / max(v, 1e-280)
	}
	layout := forms.LayoutOf(spread)
	return d.held.LogSums(layout, layout.Table(1, func(int) forms.Quadratic { return forms.About(mean, spread, 0) }))
}

// A candidate is a mixture for each fold, and how they did on the rows held out.
type candidate struct {
	*jury
	mixtures []*cluster.Mixture
	thetas   []linalg.Matrix // their potentials
	losses   [2][]float64    // in the order of jury.weights
	loss     float64
}

// judge scores a mixture for each fold, trained on at most the given number of its rows.
func (j *jury) judge(mixtures []*cluster.Mixture, rows int) *candidate {
	thetas := make([]linalg.Matrix, len(mixtures))
	parallel.For(len(mixtures), func(i int) {
		m, fold := mixtures[i], j.folds[i]
		if thetas[i] = m.Forms(); !j.plain {
			thetas[i] = j.solve(j.newProblem(m, j.process, fold.source.train.AtMost(rows, 0), fold.target.train.AtMost(rows, 0)), m)
		}
	})
	c := j.score(mixtures[0].Layout, thetas)
	c.mixtures = mixtures
	j.report("searching", len(mixtures[0].Clusters), c.loss)
	return c
}

// score returns the coupling loss of each fold's θ on the rows that it held out.
func (j *jury) score(layout forms.Layout, thetas []linalg.Matrix) *candidate {
	c := &candidate{jury: j, thetas: thetas}
	for i, fold := range j.folds {
		ends := linalg.Scale(-1, fold.target.held.LogSums(layout, thetas[i]))
		if !j.plain {
			p := problem{layout: layout}
			if !p.set(thetas[i]) {
				c.loss = math.Inf(1)
				return c
			}
			starts := j.tiltsOf(fold.source.held, j.process)
			if logC := starts.LogSums(layout, p.startForms()); j.From != nil {
				c.losses[1] = append(c.losses[1], logC...)
			} else { // the nodes have no sampling error, so their mean goes with the rows
				linalg.AddTo(ends, 1, linalg.Scalar(len(ends), weightedMean(starts, logC)).Data)
			}
		}
		c.losses[0] = append(c.losses[0], ends...)
	}
	c.loss = linalg.Dot(j.weights[0], c.losses[0]) + linalg.Dot(j.weights[1], c.losses[1])
	return c
}

// beats reports whether c's loss is lower than the other's by more than the given number of standard errors.
func (c *candidate) beats(other *candidate, margin float64) bool {
	if !linalg.Finite(c.loss, other.loss) {
		return linalg.Finite(c.loss)
	}
	variance := 0.0
	for s, weights := range c.weights {
		gaps := linalg.Add(c.losses[s], -1, other.losses[s])
		mean := linalg.Dot(weights, gaps)
		for i, w := range weights {
			variance += w * w * (gaps[i] - mean) * (gaps[i] - mean)
		}
	}
	return c.loss < other.loss-margin*math.Sqrt(variance)-1e-9 // rounding decides nothing
}

// structure refits the folds' mixtures on the whole sample, and keeps the best.
func (c *candidate) structure() structure {
	all := make([]structure, len(c.mixtures))
	parallel.For(len(all), func(i int) {
		all[i] = structure{c.mixtures[i].Refine(c.ctx, c.target.sample), c.thetas[i], c}
	})
	merit := func(s structure) float64 {
		if c.Components > 0 && len(s.clusters.Clusters) != c.Components {
			return math.MaxFloat64
		}
		return s.clusters.Loss + s.clusters.Price()*float64(len(s.clusters.Clusters))
	}
	return slices.MinFunc(all, func(a, b structure) int { return cmp.Compare(merit(a), merit(b)) })
}
