package potential

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A rowLaw is the law of a row, for a model that forgets its start. It is one mixture, each
// of whose components has a Gaussian for the coordinates and probabilities for the levels.
// Its tables have a column for each component, so that one row meets all of them at once.
type rowLaw struct {
	*tables       // of the mixture of the points (z − center)/scale, where z is a row of the frame
	center, scale []float64
	logVolume     float64 // of scale
	error         float64 // of a log-density, for taking the start as forgotten

	columns []column
	kinds   []Kind // those of the columns
	related bool   // whether any column follows from others

	// The gradient of each component's logarithm along coordinate i is linear[i] − precision[i]·point.
	linear    linalg.Matrix
	precision []linalg.Matrix // of a diagonal mixture, each has the one row i
	sharpest  []float64       // the largest precision of each coordinate
	variance  []float64       // of each coordinate, in the whole mixture
	ones      []float64

	narrowForms linalg.Matrix // endForms transposed, if it has at most mostNarrowForms entries

	whole     *Conditional // see unconditional
	wholeOnce sync.Once
}

// A column is what a rowLaw holds for one column of a row.
type column struct {
	*Kind
	coordinate int           // or −1
	logOdds    linalg.Matrix // the logarithm of Probabilities, transposed
	entropy    []float64     // of each component's Probabilities
	logBroken  []float64     // the log-probability of each outcome in a broken cell
	cumulative linalg.Matrix // 0, and then the running sums of each row of Probabilities
}

// mostLifted is the most columns of a model that drops dimensions, if it is to take gaps.
const mostLifted = 512

// mostNarrowForms is the size of a table that stays in a level 1 cache of 32 kB.
const mostNarrowForms = 4096

func (m *Model) newRowLaw() (*rowLaw, error) {
	frame, memory := &m.frame, m.bridge.Memory()
	switch {
	case m.source != NormalStart:
		return nil, ErrNoLaw
	case !m.bridge.Forgets():
		return nil, errors.New("gaps, conditions, maps and categories need a model whose end point forgets its start, and this one's horizon is too short")
	case frame.Basis.Rows > 0 && frame.Width() > mostLifted:
		return nil, fmt.Errorf("gaps and conditions need at most %d columns in a model that drops dimensions, and this one has %d", mostLifted, frame.Width())
	}
	v := frame.lift(m.bridge.EndLaw(make([]float64, m.bridge.Dim())))
	mean := v.Mean()
	l := &rowLaw{tables: v.Shift(linalg.Scale(-1, mean)).tabulate(0), scale: frame.Scale, kinds: m.kinds, ones: linalg.Scalar(len(v), 1).Data}
	if l.center = linalg.Add(frame.Center, 1, linalg.Diagonal(frame.Scale).MulVec(mean)); !m.latent {
		l.kinds, l.error = make([]Kind, m.width), memory*memory
	}
	l.tabulateGradients()
	if l.layout.Size()*len(v) <= mostNarrowForms {
		l.narrowForms = l.endForms().T()
	}
	coordinates, weights := 0, v.Weights()
	l.variance = make([]float64, l.layout.Dim)
	for k, c := range l.mixture {
		for i, mean := range c.Mean {
			l.variance[i] += weights[k] * (mean*mean + c.Covariance.At(i, i))
		}
	}
	for j := range l.kinds {
		c := newColumn(&l.kinds[j], weights)
		if c.HasCoordinate() {
			c.coordinate, l.logVolume = coordinates, l.logVolume+math.Log(l.scale[coordinates])
			coordinates++
		}
		l.columns, l.related = append(l.columns, c), l.related || c.Relation != nil
	}
	return l, nil
}

// lift returns a mixture of the coordinates as one of the scaled columns.
func (f Frame) lift(v Mixture) Mixture {
	if f.Basis.Rows == 0 {
		return v
	}
	back, lifted := f.Basis.T(), make(Mixture, len(v))
	off := linalg.Scalar(f.Width(), 1).Add(-1, linalg.Dense(back.Times(f.projection().Basis)))
	for k, c := range v {
		within := linalg.Dense(back.Times(c.Covariance.Matrix()).TimesT(back))
		lifted[k] = Component{c.LogWeight, back.MulVec(c.Mean), within.Add(f.Residual, off)}
	}
	return lifted
}

func (l *rowLaw) tabulateGradients() {
	d, all := l.layout.Dim, l.gaussians()
	l.linear, l.sharpest = l.endForms().ColRange(1, 1+d).T(), make([]float64, d)
	for i := range d {
		rows, first := d, 0
		if l.layout.Kind == forms.Diagonal {
			rows, first = 1, i
		}
		precision := linalg.New(rows, len(all))
		for k := range all {
			for r := range rows {
				precision.Row(r)[k] = all[k].Precision.At(i, first+r)
			}
			l.sharpest[i] = max(l.sharpest[i], all[k].Precision.At(i, i))
		}
		l.precision = append(l.precision, precision)
	}
}

func newColumn(kind *Kind, weights []float64) column {
	c, k := column{Kind: kind, coordinate: -1}, len(kind.Probabilities)
	if k == 0 {
		return c
	}
	n := len(kind.Probabilities[0])
	c.logOdds, c.entropy, c.cumulative = linalg.New(n, k), make([]float64, k), linalg.New(k, n+1)
	for k, row := range kind.Probabilities {
		sums, total := c.cumulative.Row(k), kernel.Sum(row)
		for i, p := range row {
			p /= total
			logP := math.Log(max(p, 1e-300))
			c.logOdds.Row(i)[k], c.entropy[k], sums[i+1] = logP, c.entropy[k]-p*logP, sums[i]+p
		}
	}
	// A broken cell is as likely to hold another row's outcome as to hold any outcome at all.
	for i := range n {
		share := 0.0
		for k, w := range weights {
			share += w * kind.Probabilities[k][i]
		}
		c.logBroken = append(c.logBroken, math.Log((share+1/float64(n))/2))
	}
	return c
}

// draw returns the cell that component k gives, from a uniform level and from the column's
// entry in a point. It is NaN for a column that follows from others.
func (l *rowLaw) draw(c *column, k int, level, entry float64) float64 {
	if c.cumulative.Rows > 0 {
		if outcome := segment(c.cumulative.Row(k), level); outcome < c.outcomes() {
			return c.cell(outcome)
		}
	}
	if c.coordinate < 0 {
		return math.NaN()
	}
	return l.value(c, entry)
}

// value returns the cell of a column's entry in a point.
func (l *rowLaw) value(c *column, entry float64) float64 {
	return c.value(l.center[c.coordinate] + l.scale[c.coordinate]*entry)
}

// entry is the inverse of value, before its rounding. It also returns its slope.
func (l *rowLaw) entry(c *column, value float64) (entry, slope float64) {
	z, slope := c.Coordinate(value)
	return (z - l.center[c.coordinate]) / l.scale[c.coordinate], slope / l.scale[c.coordinate]
}
