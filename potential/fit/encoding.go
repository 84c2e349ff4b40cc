package fit

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/normal"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/kinds"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// An encoding is a mixed table as the mixture sees it: a point and some levels for each row.
type encoding struct {
	table      *mixedTable
	knots      []kinds.Knots // of each column that has a coordinate
	coordinate []int         // of each column, or −1
	level      []int         // the place of each column among those with levels, or −1

	points     linalg.Matrix // with a draw in each open coordinate, which redraw replaces
	outcomes   []int32       // of each column with levels, in one row after another; −1 for a gap
	categories cluster.Categories

	// open holds the rows that leave a coordinate open, by a gap or a spike: their points with NaN
	// there, and then their outcomes. places has their numbers.
	open     linalg.Matrix
	places   []int
	gapShare float64 // of all coordinates, that are gaps
}

// encode draws each open coordinate from its column's law alone. A table of categories gets
// one coordinate that is always open.
func (table *mixedTable) encode(stream rng.Stream) *encoding {
	columns, n := table.columns, table.rows.Len()
	e := &encoding{table: table, knots: make([]kinds.Knots, len(columns)), categories: cluster.Categories{Starts: []int{0}}}
	d, categories := 0, 0
	for j := range columns {
		e.coordinate, e.level = append(e.coordinate, -1), append(e.level, -1)
		if columns[j].Continuous() {
			e.coordinate[j], d = d, d+1
		}
		if shares := columns[j].Shares; shares != nil {
			for _, share := range shares {
				e.categories.Shares = append(e.categories.Shares, max(share, 1e-12)) // a number that is not in use has none
			}
			e.level[j], e.categories.Starts, categories = categories, append(e.categories.Starts, len(e.categories.Shares)), categories+1
		}
	}
	e.points, e.outcomes = linalg.New(n, max(1, d)), make([]int32, n*categories)
	e.points.Data = linalg.Scalar(len(e.points.Data), math.NaN()).Data
	parallel.For(len(columns), func(j int) { e.encodeColumn(j, stream.Fork(uint64(j))) })
	e.setOpenAside(stream.Fork(uint64(len(columns))))
	return e
}

func (e *encoding) encodeColumn(j int, stream rng.Stream) {
	c, rows := &e.table.columns[j], e.table.rows
	if c.Continuous() {
		if e.knots[j] = c.Knots(); c.NeedsMap() || c.Skewed {
			c.Map = e.knots[j].Map(normal.Mixture{}.Append(1, 0, 1))
		}
	}
	levels := make([]float64, rows.Len())
	stream.Uniforms(levels)
	for i, level := range levels {
		outcome, z := c.Encode(rows.Table.At(rows.Row(i), j), level)
		if at := e.coordinate[j]; at >= 0 {
			e.points.Row(i)[at] = z
		}
		if at := e.level[j]; at >= 0 {
			e.outcomes[i*(len(e.categories.Starts)-1)+at] = int32(outcome)
		}
	}
}

// setOpenAside copies the rows with open coordinates, and fills those with the same coordinate of random rows.
func (e *encoding) setOpenAside(stream rng.Stream) {
	d, categories, random, gaps := e.points.Cols, len(e.categories.Starts)-1, stream.Rand(), 0
	var open []float64
	for i := range e.points.Rows {
		if !slices.ContainsFunc(e.points.Row(i), math.IsNaN) {
			continue
		}
		e.places, open = append(e.places, i), append(open, e.points.Row(i)...)
		for _, outcome := range e.outcomes[i*categories:][:categories] {
			if outcome >= 0 {
				open = append(open, float64(outcome))
			} else {
				open = append(open, math.NaN())
			}
		}
		for j, cell := range e.table.rows.Table.Row(e.table.rows.Row(i)) {
			if e.coordinate[j] >= 0 && math.IsNaN(cell) {
				gaps++
			}
		}
	}
	e.open, e.gapShare = linalg.View(open, d+categories), float64(gaps)/float64(len(e.points.Data))
	frame := e.frame()
	for at, v := range e.points.Data {
		if math.IsNaN(v) {
			e.points.Data[at] = frame.Center[at%d] + frame.Scale[at%d]*random.NormFloat64()
		}
	}
}

// A table that needs maps is no Gaussian mixture, and its components are many and unlike each other.
// The first two constants were chosen on census, housing and telescope tables of 15,000 to 26,000 rows.
const (
	mappedStrength = 0.5   // of the prior, beside its usual one
	mappedSlack    = 0.012 // nats a column; see plan
	mappedHeldOut  = 2500  // rows, which set a 1% threshold to within a fifth
)

// adapt gives a task for the encoding's points their levels, and the settings that suit them.
func (e *encoding) adapt(t *task) {
	s := &t.target
	if s.order = e.table.distinct; len(e.outcomes) > 0 {
		levels := rowset.NewLevels(e.outcomes, e.categories.Starts, e.categories.Shares)
		s.all.Levels, s.sample.Levels, s.raw.Levels, t.scales.Categories = levels, levels, levels, e.categories
	}
	if slices.ContainsFunc(e.table.columns, func(c kinds.Column) bool { return c.NeedsMap() }) {
		t.heldOut = mappedHeldOut
		t.scales.Strength, t.slack = mappedStrength, mappedSlack*float64(len(e.table.columns))
	}
}

// frame returns the frame of the points: scores stay as they are, and other columns are standardised.
func (e *encoding) frame() *potential.Frame {
	frame := potential.IdentityFrame(e.points.Cols)
	for j, i := range e.coordinate {
		if c := &e.table.columns[j]; i >= 0 && c.Map == nil {
			frame.Center[i], frame.Scale[i] = c.Moments()
		}
	}
	return &frame
}

// probabilities returns each cluster's probabilities for the n outcomes of a column, or nil if it has none.
// Six digits are far more than the rows can tell, and keep the model file short.
func (e *encoding) probabilities(m *cluster.Clustering, column, n int) (all [][]float64) {
	if e.level[column] < 0 {
		return nil
	}
	for _, c := range m.Clusters {
		row := make([]float64, n)
		for i, share := range e.table.columns[column].Shares {
			if log := c.LogLevels[e.categories.Starts[e.level[column]]+i]; share > 0 {
				unit := math.Pow10(5 - int(math.Floor(log/math.Ln10)))
				row[i] = math.Round(math.Exp(log)*unit) / unit
			}
		}
		all = append(all, row)
	}
	return all
}
