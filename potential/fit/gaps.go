package fit

import (
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// Gaps are fitted by stochastic EM: between steps, each open coordinate is drawn anew from its
// law given the rest of its row. A gap in a category needs no draw, since it is just left out.

// fewGaps is the share of the coordinates below which rough draws will do.
const fewGaps = 0.02

// redraw replaces the open coordinates by draws under a clustering.
func (e *encoding) redraw(t *task, m *cluster.Clustering, stream rng.Stream) error {
	model, err := t.plainModel(m)
	if err != nil {
		return err
	}
	all := make([]potential.Kind, e.points.Cols)
	for j, c := range e.table.columns {
		if k := (potential.Kind{Probabilities: e.probabilities(m, j, len(c.Shares))}); k.Probabilities != nil {
			for outcome := range c.Shares {
				k.Values = append(k.Values, float64(outcome))
			}
			all = append(all, k)
		}
	}
	if model, err = model.WithKinds(all); err != nil {
		return err
	}
	drawn := linalg.New(e.open.Rows, e.open.Cols)
	if err := model.ImputeDraws(drawn.Data, e.open.Data, stream); err != nil {
		return err
	}
	for i, place := range e.places {
		copy(e.points.Row(place), drawn.Row(i))
	}
	return nil
}

// complete fills the gaps well enough for the search to work on. Drawn from a coarse mixture they
// would blur every finer one, so it doubles the mixture by stages, and redraws them at each.
func (e *encoding) complete(t *task) error {
	const (
		rowsPerParameter  = 3 // at the last stage
		rounds, stepsEach = 3, 3
	)
	rows, shape := t.target.sample, t.shapes[len(t.shapes)-1]
	most := min(mostChosen/2, rows.Len()/(rowsPerParameter*shape.Size()), mostWork/4/(rows.Len()*shape.Size()))
	if e.gapShare < fewGaps {
		most = 1
	}
	m := cluster.Single(rows, shape, t.scales)
	for k := 1; e.gapShare > 0 && k <= max(1, most) && t.ctx.Err() == nil; k *= 2 {
		stream := t.stream.Fork(uint64(k))
		m = m.Halve(rows, k-len(m.Clusters), stream)
		for round := range uint64(rounds) {
			m = m.Steps(t.ctx, rows, stepsEach)
			if err := e.redraw(t, m, stream.Fork(round)); err != nil {
				return err
			}
		}
		t.report("filling", len(m.Clusters), m.Loss/rows.Mass)
	}
	return nil
}

// finish runs EM from a search's clustering, and returns the number of rounds.
// Where gaps are drawn, it averages the last of them, which takes out most of the draws' noise.
func (e *encoding) finish(t *task, m *cluster.Clustering, rows *rowset.Set) (_ *cluster.Clustering, rounds int, err error) {
	const leastRounds, mostRounds, roundsPerGap, stepsEach = 8, 24, 80, 2
	rounds = min(mostRounds, leastRounds+int(roundsPerGap*e.gapShare))
	var last []*cluster.Clustering
	for round := 0; round < rounds && t.ctx.Err() == nil; round++ {
		if e.gapShare > fewGaps || e.gapShare > 0 && round%4 == 0 {
			if err := e.redraw(t, m, t.stream.Fork(0).Fork(uint64(round))); err != nil {
				return nil, 0, err
			}
		}
		m = m.Steps(t.ctx, rows, stepsEach)
		if t.report("finishing", len(m.Clusters), m.Loss/rows.Mass); 2*round >= rounds && e.gapShare > fewGaps {
			last = append(last, m)
		}
	}
	return m.Averaged(last).Without(t.leastRows()), rounds, nil
}
