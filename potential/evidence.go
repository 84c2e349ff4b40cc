package potential

import (
	"cmp"
	"math"

	"github.com/sbridge/sbridge/internal/block"
)

// logImpossible stands for the logarithm of 0, for a cell that the model never draws. It is far
// below that of any level which a table can show, and keeps scores finite.
const logImpossible = -30

// Outcomes that are not the place of a level or a value.
const (
	noOutcome  = -1 // the column has no probabilities
	anyOutcome = -2 // the cell is a gap
	newOutcome = -3 // the cell is impossible
)

// evidence is what a row says of the mixture. Its memory comes from an arena.
type evidence struct {
	row      []float64 // with the gaps filled that a relation settles
	outcomes []int     // of each column

	// A coordinate is known to lie between point + below and point + above, which are equal
	// unless its cell is rounded. Where nothing is known of it, point is 0 and below is NaN.
	point, below, above []float64

	gaps, impossible int
	logMeasure       float64 // takes a density of the known coordinates to one of the cells
	measure          float64 // a factor that read has yet to add to logMeasure
}

// stretch multiplies the measure by a factor. One logarithm then serves a whole row, unless that would overflow.
func (e *evidence) stretch(factor float64) {
	if product := e.measure * factor; product > 1e-300 && product < 1e300 {
		e.measure = product
	} else {
		e.logMeasure += math.Log(max(factor, 1e-300))
	}
}

// farthest stands for infinity, as the end of a cell at a bound.
const farthest = 1e6

// mostWidth bounds the width of a rounded cell, in the coordinates. A cell at a bound reaches
// to infinity, and its mean density would otherwise be 0.
const mostWidth = 1

func (e *evidence) width(i int) float64 { return min(max(e.above[i]-e.below[i], 1e-12), mostWidth) }

// read sets e from a row.
func (l *rowLaw) read(e *evidence, row []float64, arena *block.Arena) {
	d, floats := l.layout.Dim, arena.Zeros(len(row)+3*l.layout.Dim)
	*e = evidence{row: floats[3*d:], outcomes: arena.Ints(len(row)), point: floats[:d], below: floats[d : 2*d], above: floats[2*d : 3*d], measure: 1}
	copy(e.row, row)
	for i := range e.below {
		e.below[i] = math.NaN()
	}
	for j := range l.columns {
		if l.columns[j].Relation != nil {
			l.readRelation(e, j)
		}
	}
	derived := 0
	for j := range l.columns {
		c, cell := &l.columns[j], e.row[j]
		switch {
		case c.Relation != nil:
			derived++
		case math.IsNaN(cell):
			e.outcomes[j] = anyOutcome
			e.gaps++
		default:
			if e.outcomes[j] = l.readCell(e, c, cell); e.outcomes[j] == newOutcome {
				e.impossible++
			}
		}
	}
	e.logMeasure += math.Log(e.measure)
	if e.gaps+derived == len(row) && e.impossible == 0 {
		e.gaps = len(row) // nothing is known
	}
}

// readCell records what a cell says of its coordinate, and returns its outcome.
func (l *rowLaw) readCell(e *evidence, c *column, cell float64) (outcome int) {
	if outcome = noOutcome; c.logOdds.Rows > 0 {
		if outcome = c.Outcome(cell); outcome >= 0 {
			return outcome
		}
		outcome = c.outcomes()
	}
	low, high := c.bounds()
	if c.coordinate < 0 || cell < low || cell > high || c.Step >= 1 && cell != c.Multiple(cell) {
		return newOutcome
	}
	i := c.coordinate
	entry, slope := l.entry(c, cell)
	if math.IsInf(entry, 0) && c.Map != nil {
		return newOutcome
	}
	if e.below[i] = 0; c.Step == 0 && !math.IsInf(entry, 0) {
		e.point[i] = entry
		e.stretch(slope)
		return outcome
	}
	below, above := entry-slope*c.Step/2, entry+slope*c.Step/2
	if c.Map == nil || !c.Map.isStraight(cell-c.Step/2, cell+c.Step/2) {
		below, _ = l.entry(c, cell-c.Step/2)
		above, _ = l.entry(c, cell+c.Step/2)
	}
	if math.IsInf(entry, 0) { // with no step and no map, a bound takes all that lies beyond it
		entry = (cell - l.center[i]) / l.scale[i]
		below, above = min(below, entry), max(above, entry)
	}
	e.point[i], e.below[i], e.above[i] = entry, max(below-entry, -farthest), min(above-entry, farthest)
	// Whole numbers and bounds get a probability, and decimals the mean density over their step.
	e.stretch(e.width(i) / min(1, cmp.Or(c.Step, 1)))
	return outcome
}
