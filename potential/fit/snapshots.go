package fit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// MaxSnapshots is the most different times that a course may have.
const MaxSnapshots = 1000

// leastSnapshotRows is the fewest rows that a component may stand for, so that a model holds no training row.
const leastSnapshotRows = 3

// BlurredColumn is the kind of note on a column of a course that is constant in some snapshots only.
const BlurredColumn potential.NoteKind = "blurred-column"

// A snapshot is a copy of the rows of one time.
type snapshot struct {
	Table
	places []int // of its rows in the whole table
}

func (s *snapshot) set() *rowset.Set { return rowset.New(linalg.View(s.Rows, s.Width), s.Weights) }

// inTable returns the numbers that some of the rows have in the whole table.
func (s *snapshot) inTable(rows []int) (places []int) {
	for _, i := range rows {
		places = append(places, s.places[i])
	}
	return places
}

// splitByTime returns the different times in order, and their rows. It leaves out rows of no weight.
func splitByTime(table *Table, times []float64) (sorted []float64, snapshots []snapshot, err error) {
	const advice = "round the times, so that many rows share each"
	rows, places := linalg.View(table.Rows, table.Width), map[float64][]int{}
	if err := framing.CheckEntries(rowset.New(rows, table.Weights), false); err != nil {
		return nil, nil, err
	}
	for i, t := range times {
		switch {
		case table.Weights != nil && table.Weights[i] == 0:
			continue
		case !linalg.Finite(2 * t):
			return nil, nil, fmt.Errorf("row %d has the time %g; every row needs a finite one", i+1, t)
		}
		if places[t] = append(places[t], i); len(places) > MaxSnapshots {
			return nil, nil, fmt.Errorf("there are over %d different times, and each would be a snapshot; %s", MaxSnapshots, advice)
		}
	}
	if sorted = slices.Sorted(maps.Keys(places)); len(sorted) < 2 {
		return nil, nil, fmt.Errorf("every row has the time %g, and a course needs at least two times", sorted[0])
	}
	for _, t := range sorted {
		s := snapshot{Table{Width: table.Width, Columns: table.Columns}, places[t]}
		if len(s.places) < leastSnapshotRows {
			return nil, nil, fmt.Errorf("a snapshot needs at least %d rows, and the time %g has %d; leave it out, or %s", leastSnapshotRows, t, len(s.places), advice)
		}
		s.Rows = make([]float64, 0, len(s.places)*s.Width)
		for _, i := range s.places {
			s.Rows = append(s.Rows, rows.Row(i)...)
		}
		if table.Weights != nil {
			s.Weights = linalg.Pick(table.Weights, s.places)
		}
		snapshots = append(snapshots, s)
	}
	return sorted, snapshots, nil
}

// chooseFrame returns one frame for all the snapshots, scaled by the spread within them.
func (c *course) chooseFrame() (frame framing.Choice, err error) {
	surveys := make([]framing.Survey, len(c.snapshots))
	surveyAll := func() error {
		return c.each(len(surveys), func(k int) (err error) {
			surveys[k], err = c.snapshots[k].survey()
			return err
		})
	}
	if err := surveyAll(); err != nil {
		return frame, err
	}
	notes := c.blurConstants(surveys)
	if notes != nil {
		if err := surveyAll(); err != nil {
			return frame, err
		}
	}
	o := &c.options
	frame, err = framing.Choose(surveys, framing.Options{Uniform: o.Scaling == ScaleUniform, Raw: o.Scaling == ScaleNone, PCA: o.PCA, Names: c.snapshots[0].Columns, Given: o.Frame})
	frame.Notes = append(frame.Notes, notes...)
	return frame, err
}

// blurConstants adds a little noise to a column in the snapshots where it is constant, unless it
// has one value throughout. A bridge cannot end at a single value.
func (c *course) blurConstants(surveys []framing.Survey) (notes []potential.Note) {
	const blur = 1e-3 // of the column's range over the course: too little to see, and enough to compute with
	random := rng.New(c.options.Seed).Rand()
	for j := range c.snapshots[0].Width {
		var limits, when []float64
		for _, s := range surveys {
			low, high := s.Range(j)
			limits = append(limits, low, high)
		}
		spread := blur * (slices.Max(limits) - slices.Min(limits))
		for k, s := range c.snapshots {
			if spread == 0 || limits[2*k] != limits[2*k+1] {
				continue
			}
			when = append(when, c.times[k])
			for at := j; at < len(s.Rows); at += s.Width {
				s.Rows[at] += spread * random.NormFloat64()
			}
		}
		if when != nil {
			notes = append(notes, BlurredColumn.Notef("No row varies in %s in %d of the snapshots, first at time %g. The model gives it a spread of %.2g there.", c.snapshots[0].columnName(j), len(when), when[0], spread))
		}
	}
	return notes
}
