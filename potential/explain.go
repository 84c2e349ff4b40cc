package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// An Explanation says which cell of a row fits the others worst.
type Explanation struct {
	Suspect  int     // the column, from 0; −1 if the row has nothing but gaps
	Expected float64 // its median or likeliest level, given the other cells; NaN if there is no suspect
}

// Explain sets dst[i] to the explanation of row i. It takes the models and the rows that Impute
// does. An ordinary row has a suspect too, so look only at those with a small tail.
//
// Unless shares is nil, it has the length of rows, and gets each cell's share of the blame: the
// probability that this is the broken cell, if just one is. A gap has no share.
func (m *Model) Explain(dst []Explanation, shares, rows []float64) error {
	if checkLength(len(dst), m.count(rows)); shares != nil {
		checkLength(len(shares), len(rows))
	}
	return m.infer(&job{n: len(dst), explanations: dst, dst: shares, ends: rows}, (*Model).explainStep)
}

func (m *Model) explainStep(j job, arena *block.Arena) {
	l, rows, blanked := j.law, m.rows(j.ends), m.rows(arena.Floats(len(j.ends)))
	shares := j.dst
	if len(shares) == 0 {
		shares = arena.Floats(len(j.ends))
	}
	l.overRows(rows, true, arena, func(i int, p posterior) {
		row, blame, rest := rows.Row(i), m.rows(shares).Row(i), blanked.Row(i)
		for column := range blame {
			blame[column] = math.Inf(-1)
		}
		copy(rest, row)
		if p.impossible > 0 {
			l.blameImpossible(blame, row, &p, arena)
		} else {
			l.blameUnlikely(blame, row, &p, arena)
		}
		suspect := slices.Index(blame, largest(blame))
		if suspect < 0 || math.IsInf(blame[suspect], 0) {
			clear(blame)
			j.explanations[i] = Explanation{-1, math.NaN()}
			return
		}
		normalize(blame)
		j.explanations[i].Suspect, rest[suspect] = suspect, math.NaN()
		for column := range rest {
			// A total that agrees with the suspect would only give the same value back.
			if r := l.columns[column].Relation; r != nil && p.impossible == 0 && slices.Contains(r.Columns, suspect) {
				rest[column] = math.NaN()
			}
		}
	})
	l.overRows(blanked, false, arena, func(i int, p posterior) {
		if e := &j.explanations[i]; e.Suspect >= 0 {
			m.imputeRow(blanked.Row(i), l, &p, e.Suspect, arena)
			e.Expected = blanked.At(i, e.Suspect)
		}
	})
}

// blameUnlikely sets the blame of each cell to the logarithm of a ratio: how likely the cell is if it is
// broken, over how likely it is given the rest of the row. A rounded cell is taken at its own value.
func (l *rowLaw) blameUnlikely(blame, row []float64, p *posterior, arena *block.Arena) {
	without, spare := arena.Floats(len(p.weights)), arena.Floats(len(p.weights))
	for j, outcome := range p.outcomes {
		c := &l.columns[j]
		if outcome == anyOutcome || c.Relation != nil {
			continue
		}
		copy(without, p.weights) // the logarithm of each component, once the cell is left out
		logBroken := 0.0
		if outcome >= 0 {
			linalg.AddTo(without, -1, c.logOdds.Row(outcome))
			logBroken = c.logBroken[outcome]
		}
		if a := slices.Index(p.listed, c.coordinate); a >= p.unknown {
			// The integral along the coordinate is √(2π·variance) times the peak, as in eliminate.
			kernel.Divide(spare, l.ones, p.curvature.Row(a))
			for k, slope := range p.slope.Row(a) {
				without[k] = 2*without[k] + slope*slope*spare[k]
				spare[k] *= 2 * math.Pi
			}
			kernel.AddLog(without, spare)
			for k := range without {
				without[k] /= 2
			}
			logBroken += logBrokenDensity(p.point[c.coordinate], l.variance[c.coordinate])
		}
		blame[l.sourceOf(j, row)] = logBroken + normalize(without)
	}
}

// logBrokenDensity is the log-density of a broken coordinate that is x from its mean. It is Student's law
// with two degrees of freedom, on the column's own scale, so it covers ordinary values and wild ones.
// A normal law named 1 point more of the cells taken from another row, and up to 3 fewer of the shifted ones.
func logBrokenDensity(x, variance float64) float64 {
	return math.Log(variance) - 1.5*math.Log(2*variance+x*x)
}

// sourceOf returns the column that gave a known cell: its own, or for a gap the total that settled it.
func (l *rowLaw) sourceOf(j int, row []float64) int {
	for total := 0; math.IsNaN(row[j]) && total < len(row); total++ {
		if r := l.columns[total].Relation; r != nil && !math.IsNaN(row[total]) && slices.Contains(r.Columns, j) {
			return total
		}
	}
	return j
}

// blameImpossible blames the cells without which less of the row is impossible, by what the row then
// gains. Where a relation fails, that picks the cell which the others put right most plausibly.
func (l *rowLaw) blameImpossible(blame, row []float64, p *posterior, arena *block.Arena) {
	rest, logMass := arena.Floats(len(row)), normalize(p.weights)
	for j := range row {
		copy(rest, row)
		rest[j] = math.NaN()
		l.overRows(linalg.Repeat(rest, 1), true, arena, func(_ int, q posterior) {
			// One more gap among the inputs of a relation only hides its failure.
			if mended := p.impossible - q.impossible; mended > 0 && (p.outcomes[j] == newOutcome || q.gaps <= p.gaps) {
				blame[j] = normalize(q.weights) - logMass - logImpossible*float64(mended)
			}
		})
	}
}
