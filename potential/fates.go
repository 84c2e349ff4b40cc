package potential

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// Fates gives the probability that a row ends among each label of a table. It follows a fixed
// number of paths from the row, and each takes the label of the table's row that is nearest to
// its end, in the frame's coordinates. It is safe for concurrent use.
type Fates struct {
	model     *Model // for its frame
	transport func(dst, starts []float64, stream rng.Stream) error

	count  int
	labels []int         // of the rows that are kept
	points linalg.Matrix // their coordinates, one in each column
	halves []float64     // half their squared lengths
}

// mostFateRows bounds the rows of a table that are kept, and so the time that a start takes.
const mostFateRows = 2048

// Fates prepares the fates among some end points. Each has a label, which counts from 0, or
// is negative to leave the row out.
func (m *Model) Fates(ends []float64, labels []int) (*Fates, error) {
	if m.latent {
		return nil, ErrLatent
	}
	checkLength(len(labels), m.count(ends))
	var order []int
	for i, label := range labels {
		if label < 0 {
			continue
		}
		if j := firstBeyond(m.rows(ends).Row(i), m.limit); j >= 0 {
			return nil, &RowError{i, j, fmt.Sprintf("a labelled row needs a number within ±%.0e, not %g", m.limit, m.rows(ends).At(i, j))}
		}
		order = append(order, i)
	}
	if len(order) == 0 {
		return nil, errors.New("no row of the table has a label")
	}
	// Evenly spaced rows in this order keep the labels' shares. A rare label keeps its first row.
	rng.New(0).Rand().Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(labels[a], labels[b]) })
	f, stride := &Fates{model: m, transport: m.Transport, count: slices.Max(labels) + 1}, (len(order)-1)/mostFateRows+1
	var kept []float64
	for at, i := range order {
		if at%stride == 0 || labels[i] != labels[order[at-1]] {
			f.labels, kept = append(f.labels, labels[i]), append(kept, m.rows(ends).Row(i)...)
		}
	}
	points := linalg.View(m.frame.Encode(kept), m.frame.Dim())
	for i := range points.Rows {
		f.halves = append(f.halves, linalg.Dot(points.Row(i), points.Row(i))/2)
	}
	f.points = points.T()
	return f, nil
}

// Fates is Model.Fates for starts at the time from, and a table at the time to.
func (c *Chain) Fates(ends []float64, labels []int, from, to float64) (*Fates, error) {
	r, err := c.newRoute(from, to)
	if err != nil {
		return nil, err
	}
	f, err := c.steps[0].Fates(ends, labels)
	if err == nil {
		f.transport = r.follow
	}
	return f, err
}

// Labels returns the number of labels, which is one more than the largest.
func (f *Fates) Labels() int { return f.count }

// Probabilities fills dst with a row for each row of starts, which has the probability of each
// label. A start's result does not depend on the other rows, so they may come in any batches.
func (f *Fates) Probabilities(dst, starts []float64) error {
	checkLength(len(dst), f.model.count(starts)*f.count)
	return f.model.averagePaths(dst, starts, func(sum, copies []float64, stream rng.Stream) error {
		const batch = 8 // end points whose products with the table stay in the cache
		arena := block.Borrow()
		defer arena.Return()
		ends, products := arena.Floats(len(copies)), arena.Matrix(batch, f.points.Cols)
		if err := f.transport(ends, copies, stream); err != nil {
			return err
		}
		points := linalg.View(f.model.frame.Encode(ends), f.points.Rows)
		for lo := 0; lo < points.Rows; lo += batch {
			linalg.Mul(products, points.RowRange(lo, lo+batch), f.points)
			for i := range batch {
				sum[f.nearestLabel(products.Row(i))]++
			}
		}
		return nil
	})
}

// nearestLabel takes the product of a point with each kept row.
func (f *Fates) nearestLabel(products []float64) int {
	nearest, least := 0, math.Inf(1)
	for i, half := range f.halves[:len(products)] {
		if d := half - products[i]; d < least {
			nearest, least = i, d
		}
	}
	return f.labels[nearest]
}
