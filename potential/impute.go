package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/normal"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// Impute copies rows to dst, with the best single value for each gap given the rest of its
// row: the median of a number, or the likeliest level of a category. It needs a model of one
// table whose end point forgets its start, as that of a default fit does.
func (m *Model) Impute(dst, rows []float64) error {
	checkLength(len(dst), len(rows))
	return m.infer(&job{n: m.count(rows), dst: dst, ends: rows}, (*Model).imputeStep)
}

// ImputeDraws is Impute with the gaps of each row drawn together, from their law given the rest.
func (m *Model) ImputeDraws(dst, rows []float64, stream rng.Stream) error {
	checkLength(len(dst), len(rows))
	return m.infer(&job{n: m.count(rows), dst: dst, ends: rows, stream: stream}, (*Model).imputeDrawsStep)
}

// infer runs a step that needs the law of a row, and takes gaps.
func (m *Model) infer(j *job, do step) (err error) {
	if j.law, err = m.law(); err != nil {
		return err
	}
	return m.run(j, 0, do)
}

func (m *Model) imputeStep(j job, arena *block.Arena) {
	j.law.overRows(m.rows(j.ends), false, arena, func(i int, p posterior) {
		m.imputeRow(m.rows(j.dst).Row(i), j.law, &p, -1, arena)
	})
}

// imputeRow sets dst to the row of a posterior, with the best value for each gap. If only is a column
// and not −1, the other gaps may stay open.
func (m *Model) imputeRow(dst []float64, l *rowLaw, p *posterior, only int, arena *block.Arena) {
	var means linalg.Matrix
	if p.unknown > 0 && p.gaps > 0 {
		means = p.solve(0, len(p.weights), nil, arena)
	}
	m.fill(dst, l, p, func(j int, c *column) float64 {
		if only >= 0 && j != only && !l.related {
			return math.NaN()
		}
		if c.coordinate < 0 {
			return c.cell(likeliest(p.shares(c, arena)))
		}
		a := slices.Index(p.listed, c.coordinate)
		return l.median(c, p, means.Row(a), p.spread(a, arena), arena)
	})
}

func (m *Model) imputeDrawsStep(j job, arena *block.Arena) {
	m.overDraws(&j, arena, func(i int, p posterior, k int, noise []float64) {
		m.fill(m.rows(j.dst).Row(i), j.law, &p, func(column int, c *column) float64 {
			return j.law.draw(c, k, normal.CDF(noise[column]), p.point[max(0, c.coordinate)])
		})
	})
}

func (m *Model) encodeStep(j job, arena *block.Arena) {
	m.overDraws(&j, arena, func(i int, p posterior, _ int, _ []float64) {
		for at, entry := range p.point {
			j.dst[i*len(p.point)+at] = j.law.center[at] + j.law.scale[at]*entry
		}
	})
}

// overDraws draws a component k for each row of a job, and the unknown entries of its point.
// It calls visit with them, and with a standard normal number for each column.
func (m *Model) overDraws(j *job, arena *block.Arena, visit func(i int, p posterior, k int, noise []float64)) {
	size := m.width + 1 + j.law.layout.Dim
	columns, noises := arena.Matrix(size, kernel.Pad(j.n)), arena.Matrix(j.n, size)
	m.noise(j.stream, j.ends, arena).NormalColumns(columns)
	kernel.Transpose(noises, columns.ColRange(0, j.n))
	j.law.overRows(m.rows(j.ends), false, arena, func(i int, p posterior) {
		noise, k := noises.Row(i), 0
		for level := normal.CDF(noise[m.width]) - p.weights[0]; level >= 0 && k < len(p.weights)-1; level -= p.weights[k] {
			k++
		}
		if p.unknown > 0 {
			drawn := p.solve(k, k+1, noise[m.width+1:], arena)
			for a, at := range p.listed[:p.unknown] {
				p.point[at] = drawn.At(a, 0)
			}
		}
		visit(i, p, k, noise)
	})
}

// fill sets dst to a row with a cell for each gap, and then makes its relations hold.
func (m *Model) fill(dst []float64, l *rowLaw, p *posterior, cell func(j int, c *column) float64) {
	copy(dst, p.row)
	for j, outcome := range p.outcomes {
		if outcome != anyOutcome {
			continue
		}
		if dst[j] = cell(j, &l.columns[j]); !m.latent && m.kinds != nil {
			dst[j] = m.kinds[j].snap(dst[j])
		}
	}
	if l.mend(dst, p.outcomes); !l.derive(dst) {
		l.mend(dst, p.outcomes)
	}
}

// shares returns the probability of each outcome of a column.
func (p *posterior) shares(c *column, arena *block.Arena) []float64 {
	shares := arena.Zeros(c.logOdds.Rows)
	for k, w := range p.weights {
		if w > leastWeight {
			linalg.AddTo(shares, w, c.Probabilities[k])
		}
	}
	return shares
}

// leastWeight is that of a component which can move a median or a likeliest level.
const leastWeight = 1e-4

func likeliest(shares []float64) int { return max(0, slices.Index(shares, largest(shares))) }

// median returns that of a numeric column, whose coordinate has the given mean and variance in each component.
func (l *rowLaw) median(c *column, p *posterior, means, variances []float64, arena *block.Arena) float64 {
	defer arena.Rewind(arena.Mark())
	line, total := normal.Mixture{Parts: arena.Floats(3 * len(means))[:0]}, 0.0
	for k, w := range p.weights {
		if w > leastWeight {
			if total += w; c.logOdds.Rows > 0 {
				w *= c.Probabilities[k][c.outcomes()]
			}
			line = line.Append(w, means[k], variances[k])
		}
	}
	// Go up through the spikes, until half of the probability lies behind.
	wanted := total / 2
	if c.logOdds.Rows > 0 {
		for i, share := range p.shares(c, arena)[:len(c.Values)] {
			entry, _ := l.entry(c, c.Values[i])
			below, _ := line.At(entry)
			if below > wanted {
				break
			}
			if wanted -= share; below >= wanted {
				return c.Values[i]
			}
		}
	}
	return l.value(c, line.Quantile(wanted))
}
