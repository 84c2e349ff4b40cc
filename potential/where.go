package potential

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// A Conditional draws rows of a model that have some cells given. It is safe for concurrent use.
type Conditional struct {
	model *Model
	law   *rowLaw
	given []float64 // a row, with NaN for each free cell
	label uint64    // of its fork of a stream
	step  step      // drawStep, bound once so that a call does not allocate

	*tables          // of the free coordinates
	free       []int // the place among those of each coordinate; any place for one that is given
	components []int // the law's own number for each component
}

// Where returns the law of the rows that agree with a given one in each cell that is not NaN.
// It rejects no rows, so a rare condition costs no more than a common one. An error about one cell is a *RowError.
func (m *Model) Where(given []float64) (*Conditional, error) {
	checkLength(len(given), m.width)
	var c *Conditional
	var fault error
	err := m.infer(&job{n: 1, ends: given}, func(m *Model, j job, arena *block.Arena) {
		j.law.overRows(m.rows(given), false, arena, func(_ int, p posterior) {
			for column, outcome := range p.outcomes {
				if k := &j.law.kinds[column]; outcome == newOutcome {
					fault = &RowError{0, column, fmt.Sprintf("the model never draws %g here, where it has: %s", given[column], k.choices())}
				} else if k.Relation != nil && !math.IsNaN(given[column]) && math.IsNaN(k.Relation.value(p.row)) {
					fault = &RowError{0, column, "it follows from other columns, so all but one of those must be given too"}
				}
			}
			if fault == nil {
				c = newConditional(m, j.law, &p)
			}
		})
	})
	return c, cmp.Or(err, fault)
}

// choices says what a cell may be.
func (k *Kind) choices() string {
	if k.IsCategory() && len(k.Values) > 0 {
		return strings.Trim(fmt.Sprint(k.Values), "[]")
	}
	return k.String()
}

// unconditional returns what draws rows of which nothing is given. It is made here and not with
// the law, so that a program which only scores does not link the code that draws.
func (l *rowLaw) unconditional(m *Model) *Conditional {
	l.wholeOnce.Do(func() { l.whole = newConditional(m, l, nil) })
	return l.whole
}

// newConditional returns the law given a posterior's row, or the whole law if that is nil.
func newConditional(m *Model, l *rowLaw, p *posterior) *Conditional {
	c := &Conditional{model: m, law: l, given: linalg.Scalar(m.width, math.NaN()).Data, free: make([]int, l.layout.Dim)}
	weights := l.mixture.Weights()
	var known []int
	if p != nil {
		copy(c.given, p.row)
		weights, c.label = p.weights, block.Hash(c.given)
	}
	for i := range c.free {
		if p != nil && !math.IsNaN(p.below[i]) {
			known = append(known, i)
		} else {
			c.free[i] = i - len(known)
		}
	}
	var v Mixture
	for k, w := range weights {
		if w == 0 {
			continue
		}
		component := l.mixture[k]
		if len(known) > 0 && len(known) < len(c.free) {
			component = Mixture{component}.Condition(known, linalg.Pick(p.meanPoint(k), known))[0]
		}
		component.LogWeight = math.Log(w)
		v, c.components = append(v, component), append(c.components, k)
	}
	c.tables, c.step = v.tabulate(0), c.drawStep
	return c
}

// Sample fills dst with rows. Row i depends only on the model, the condition and the stream's row i.
func (c *Conditional) Sample(dst []float64, stream rng.Stream) error {
	return c.model.run(&job{n: c.model.count(dst), dst: dst, stream: stream}, 0, c.step)
}

func (c *Conditional) drawStep(m *Model, j job, arena *block.Arena) {
	// A column that follows from others can pass its bounds, where the components do not
	// quite keep to them. Such a row is drawn again, and after so many tries is clamped.
	const tries = 32
	rows, stream := m.rows(j.dst), m.noise(j.stream, j.from, arena).Fork(c.label)
	again := arena.Ints(j.n)
	for i := range again {
		again[i] = i
	}
	for try := uint64(0); try < tries && len(again) > 0; try++ {
		c.draw(rows, again, stream.Fork(try), arena)
		again = slices.DeleteFunc(again, func(i int) bool { return c.law.derive(rows.Row(i)) })
	}
	if !m.latent {
		m.snap(rows)
		for column, cell := range c.given {
			for i := 0; i < j.n && !math.IsNaN(cell); i++ {
				rows.Row(i)[column] = cell
			}
		}
	}
}

// draw fills the listed rows of a block.
func (c *Conditional) draw(rows linalg.Matrix, listed []int, stream rng.Stream, arena *block.Arena) {
	defer arena.Rewind(arena.Mark())
	points := arena.Matrix(c.layout.Dim, kernel.Pad(rows.Rows))
	noTilt, levels := linalg.Repeat(arena.Zeros(points.Cols), points.Rows), arena.Floats(points.Cols)
	chosen := c.tables.draw(&points, &noTilt, rows.Rows, stream, arena)
	for j, cell := range c.given {
		column := &c.law.columns[j]
		entries, free := points.Row(c.free[max(0, column.coordinate)]), math.IsNaN(cell)
		if free && column.cumulative.Rows > 0 {
			stream.Fork(uint64(j)).Uniforms(levels)
		}
		for _, i := range listed {
			if free {
				cell = c.law.draw(column, c.components[chosen[i]], levels[i], entries[i])
			}
			rows.Data[i*rows.Stride+j] = cell
		}
	}
}
