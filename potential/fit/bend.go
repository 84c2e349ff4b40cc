package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// A LeftOut says how well a chain that has not seen an inner snapshot predicts it, by moving the
// snapshot before. The figures are energy distances to it, in the frame's coordinates.
type LeftOut struct {
	Time     float64
	Distance float64 // from the prediction with the chain's bend
	Straight float64 // from the prediction with no bend
	Unmoved  float64 // from the snapshot before, as it is
}

// leftOutRows bounds the rows of each snapshot on which bends are compared.
const leftOutRows = 1000

// chooseBend returns the bend that best predicts the inner snapshots, unless one is given.
// With three snapshots the other two make no curve, so all bends tie and the chain stays straight.
func (c *course) chooseBend(chain *potential.Chain, given *float64) (float64, []LeftOut, error) {
	bends := []float64{0, 0.25, 0.5, 0.75, 1}
	if given != nil {
		bends = []float64{0, *given}
	}
	reports, distances := make([]LeftOut, len(c.times)-2), make([][]float64, len(c.times)-2)
	err := c.each(len(reports), func(i int) (err error) {
		if reports[i], distances[i], err = c.leaveOut(chain, i+1, bends); err != nil {
			return fmt.Errorf("leaving out the time %g: %w", c.times[i+1], err)
		}
		return nil
	})
	if err != nil {
		return 0, nil, err
	}
	// An energy distance grows as the square of a small shift. Its root keeps one bad snapshot from deciding.
	totals := make([]float64, len(bends))
	for _, own := range distances {
		for b, d := range own {
			totals[b] += math.Sqrt(d)
		}
	}
	best := slices.Index(totals, slices.Min(totals))
	if given != nil {
		best = 1
	}
	for i := range reports {
		reports[i].Straight, reports[i].Distance = distances[i][0], distances[i][best]
	}
	return bends[best], reports, nil
}

// leaveOut joins the neighbours of snapshot k by one step, and returns the distance of its
// prediction at each bend.
func (c *course) leaveOut(chain *potential.Chain, k int, bends []float64) (report LeftOut, distances []float64, err error) {
	some := func(k int) *Table {
		s := &c.snapshots[k]
		return &Table{Rows: s.set().Resample(min(leftOutRows, len(s.places))), Width: s.Width}
	}
	o, target := c.options, some(k+1)
	o.From, o.T, o.Plain = some(k-1), c.horizon(k-1, k+1), true
	if o.Components == 0 { // the law of the target gives a size, which spares a search
		law := chain.Snapshots()[k+1].Bridge().Mixture()
		o.Components = min(len(law), rowset.New(linalg.View(target.Rows, target.Width), nil).Distinct().Len())
	}
	across, err := learnPlain(c.ctx, target, o)
	if err != nil {
		return report, nil, err
	}
	// Paths forwards through the new step never take its way back, so the step can stand in for that.
	join := func(steps []*potential.Model) []*potential.Model {
		return slices.Replace(slices.Clone(steps), k-1, k+1, across.Model)
	}
	without, err := potential.NewChain(slices.Delete(slices.Clone(c.times), k, k+1), join(chain.Steps()), join(chain.Backward()), nil)
	if err != nil {
		return report, nil, err
	}
	wanted, moved := o.Frame.Encode(some(k).Rows), linalg.Scale(0, o.From.Rows)
	miss := func(rows []float64) float64 {
		return max(0, distance.Energy(o.Frame.Encode(rows), wanted, o.Frame.Dim()))
	}
	for _, without.Bend = range bends {
		if err := without.Transport(moved, o.From.Rows, c.times[k-1], c.times[k], rng.New(o.Seed)); err != nil {
			return report, nil, err
		}
		distances = append(distances, miss(moved))
	}
	return LeftOut{Time: c.times[k], Unmoved: miss(o.From.Rows)}, distances, nil
}
