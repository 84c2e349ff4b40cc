package potential

import (
	"math"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A posterior is the mixture given the evidence of one row. Its matrices have a column for
// each component, and its memory comes from an arena.
//
// The unknown coordinates are integrated out by Gaussian elimination on each component's
// precision. That costs little where gaps are few, and needs no table for each pattern of them.
type posterior struct {
	evidence

	// listed has the unknown coordinates, and then known ones whose law given the others is wanted.
	listed  []int
	unknown int
	// Along each listed coordinate, the logarithm of a component has this slope and minus this
	// curvature at the point, once the unknown ones before it are integrated out.
	slope, curvature linalg.Matrix
	variance         linalg.Matrix // one over the curvature of each unknown coordinate
	lean             linalg.Matrix // see leanOf; empty for a diagonal mixture
	offset           linalg.Matrix // the mean of each listed coordinate within its rounded cell, from the point; empty if no cell matters

	weights    []float64 // which add up to 1
	logMass    float64   // the log-density of the known coordinates, and the log-probability of the levels
	entropy    float64   // of what is unknown, within a component, averaged by the weights
	correction float64   // what the width of rounded cells adds to the heaviest term, if two or more matter
}

// overRows calls visit with the posterior of each row of a block. With all set, every known
// coordinate is listed, no cell is widened, and the weights are left as logarithms.
func (l *rowLaw) overRows(rows linalg.Matrix, all bool, arena *block.Arena, visit func(i int, p posterior)) {
	if l.narrowForms.Rows == 0 {
		l.overBlocksOfRows(rows, all, arena, visit)
		return
	}
	for i := range rows.Rows {
		var p posterior
		mark := arena.Mark()
		l.read(&p.evidence, rows.Row(i), arena)
		p.weights = l.termsAt(p.point, arena)
		l.update(&p, all, arena)
		visit(i, p)
		arena.Rewind(mark)
	}
}

// termsAt returns the logarithm of each component at one point, from narrowForms.
func (l *rowLaw) termsAt(point []float64, arena *block.Arena) []float64 {
	features, terms := arena.Floats(l.narrowForms.Rows), arena.Floats(l.narrowForms.Cols)
	features[0] = 1
	at := 1 + copy(features[1:], point)
	for i, x := range point {
		others := point[i:]
		if l.layout.Kind != forms.Full {
			others = others[:1]
		}
		for _, y := range others {
			features[at] = x * y
			at++
		}
	}
	kernel.Mul(linalg.Repeat(terms, 1), linalg.Repeat(features, 1), l.narrowForms, kernel.Set)
	return terms
}

// overBlocksOfRows is overRows for a table of forms that is too large to read again for each row.
func (l *rowLaw) overBlocksOfRows(rows linalg.Matrix, all bool, arena *block.Arena, visit func(i int, p posterior)) {
	var held [mostBlockRows]evidence
	for lo := 0; lo < rows.Rows; lo += len(held) {
		mark, some := arena.Mark(), held[:min(len(held), rows.Rows-lo)]
		points := arena.Matrix(len(some), l.layout.Dim)
		for i := range some {
			l.read(&some[i], rows.Row(lo+i), arena)
			copy(points.Row(i), some[i].point)
		}
		var at forms.Block
		at.Init(l.layout, len(l.mixture), kernel.Pad(len(some)), arena)
		new(block.Projection).Load(at.Points, points, nil, arena)
		at.Eval(l.endForms())
		terms := arena.Matrix(len(some), len(l.mixture))
		kernel.Transpose(terms, at.Terms.ColRange(0, len(some)))
		for i := range some {
			inner, p := arena.Mark(), posterior{evidence: some[i], weights: terms.Row(i)}
			l.update(&p, all, arena)
			visit(lo+i, p)
			arena.Rewind(inner)
		}
		arena.Rewind(mark)
	}
}

// mostBlockRows is how many rows share one product with the table of forms.
const mostBlockRows = 16

// update completes a posterior whose weights hold the logarithm of each component at the point.
func (l *rowLaw) update(p *posterior, all bool, arena *block.Arena) {
	entropies := arena.Zeros(len(p.weights))
	for j, outcome := range p.outcomes {
		if c := &l.columns[j]; outcome >= 0 {
			linalg.AddTo(p.weights, 1, c.logOdds.Row(outcome))
		} else if c.entropy != nil {
			linalg.AddTo(entropies, 1, c.entropy)
		}
	}
	l.list(p, all, arena)
	l.eliminate(p, entropies, arena)
	if all {
		return
	}
	l.widen(p, arena)
	p.logMass = normalize(p.weights)
	p.entropy = linalg.Dot(p.weights, entropies)
}

// normalize turns logarithms of weights into weights that add up to 1, and returns the logarithm of their sum.
func normalize(x []float64) float64 {
	top := largest(x)
	for k := range x {
		x[k] -= top
	}
	kernel.Exp(x, x)
	sum := kernel.Sum(x)
	scale := 1 / sum
	for k := range x {
		x[k] *= scale
	}
	return top + math.Log(sum)
}

// list chooses the coordinates to follow, and gives them their slopes and curvatures.
func (l *rowLaw) list(p *posterior, all bool, arena *block.Arena) {
	p.listed = arena.Ints(len(p.point))[:0]
	for i, below := range p.below {
		if math.IsNaN(below) {
			p.listed = append(p.listed, i)
		}
	}
	p.unknown = len(p.listed)
	for i, below := range p.below {
		if !math.IsNaN(below) && (all || l.matters(&p.evidence, i)) {
			p.listed = append(p.listed, i)
		}
	}
	n, k := len(p.listed), len(p.weights)
	if n == 0 {
		return
	}
	arena.Place(&p.slope, n, k)
	arena.Place(&p.curvature, n, k)
	full, away := l.layout.Kind == forms.Full, arena.Floats(len(p.point))
	if full {
		arena.Place(&p.lean, p.leanStart(p.unknown), k)
	}
	for i, v := range p.point {
		away[i] = -v
	}
	for a, i := range p.listed {
		precision, by, own := &l.precision[i], away, i
		if !full {
			by, own = away[i:i+1], 0
		}
		copy(p.curvature.Row(a), precision.Row(own))
		copy(p.slope.Row(a), l.linear.Row(i))
		kernel.Mul(p.slope.RowRange(a, a+1), linalg.Repeat(by, 1), *precision, kernel.Add)
		for b := a + 1; full && a < p.unknown && b < n; b++ {
			copy(p.lean.Row(p.leanStart(a)+b-a-1), precision.Row(p.listed[b]))
		}
	}
}

func (p *posterior) leanStart(a int) int { return a * (2*len(p.listed) - a - 1) / 2 }

// leanOf returns a row for each listed coordinate after the unknown one a, up to hi: what the
// mean of a gains for each unit of that. Until a is eliminated, they are their joint precisions.
func (p *posterior) leanOf(a, hi int) linalg.Matrix {
	return p.lean.RowRange(p.leanStart(a), p.leanStart(a)+hi-a-1)
}

// eliminate integrates the unknown coordinates out of each component, and adds their entropy to its own.
func (l *rowLaw) eliminate(p *posterior, entropies []float64, arena *block.Arena) {
	const logTwoPi = 1.8378770664093455
	n, k, m := len(p.listed), len(p.weights), p.unknown
	if m == 0 {
		return
	}
	arena.Place(&p.variance, m, k)
	volume, spare, negated := arena.Zeros(k), arena.Matrix(n, k), arena.Floats(k)
	for a := range m {
		variance, rest := p.variance.Row(a), n-a-1
		kernel.Divide(variance, l.ones, p.curvature.Row(a))
		if kernel.AddLog(volume, variance); p.lean.Rows == 0 || rest == 0 {
			continue
		}
		joint, lean := p.leanOf(a, n), spare.RowRange(0, rest)
		for i, v := range variance {
			negated[i] = -v
		}
		kernel.Hadamard(lean, joint, linalg.Repeat(negated, rest))
		kernel.AddHadamard(p.slope.RowRange(a+1, n), lean, linalg.Repeat(p.slope.Row(a), rest))
		kernel.AddHadamard(p.curvature.RowRange(a+1, n), lean, joint)
		for b := a + 1; b < min(m, n-1); b++ {
			kernel.AddHadamard(p.leanOf(b, n), lean.RowRange(b-a, rest), linalg.Repeat(joint.Row(b-a-1), n-b-1))
		}
		kernel.Affine(joint, lean, nil, nil, nil)
	}
	// Each integral is √(2π·variance) times the peak, which is slope²·variance/2 above the point.
	for a := range m {
		variances, weights := p.variance.Row(a)[:k], p.weights[:k]
		for i, slope := range p.slope.Row(a)[:k] {
			weights[i] += slope * slope * variances[i] / 2
		}
	}
	for i, v := range volume {
		logRoot := (v + float64(m)*logTwoPi) / 2
		p.weights[i], entropies[i] = p.weights[i]+logRoot, entropies[i]+logRoot+float64(m)/2
	}
}

// solve returns a row for each unknown coordinate, for the components from lo up to hi: its
// mean, or with a standard normal number for each, a draw.
func (p *posterior) solve(lo, hi int, noise []float64, arena *block.Arena) linalg.Matrix {
	m := p.unknown
	x, variance := arena.Matrix(m, hi-lo), p.variance.ColRange(lo, hi)
	kernel.Hadamard(x, p.slope.RowRange(0, m).ColRange(lo, hi), variance)
	for a := m - 1; a >= 0; a-- {
		if noise != nil {
			for k, v := range variance.Row(a) {
				x.Row(a)[k] += noise[a] * math.Sqrt(v)
			}
		}
		if n := len(p.listed); p.lean.Rows > 0 && p.offset.Rows > 0 {
			known := p.leanOf(a, n).RowRange(m-a-1, n-a-1)
			kernel.AddHadamard(linalg.Repeat(x.Row(a), n-m), known.ColRange(lo, hi), p.offset.RowRange(m, n).ColRange(lo, hi))
		}
		if p.lean.Rows > 0 && a < m-1 {
			kernel.AddHadamard(linalg.Repeat(x.Row(a), m-a-1), p.leanOf(a, m).ColRange(lo, hi), x.RowRange(a+1, m))
		}
	}
	return x
}

// spread returns each component's variance of the unknown coordinate a, given only what is known.
func (p *posterior) spread(a int, arena *block.Arena) []float64 {
	m, k := p.unknown, len(p.weights)
	if p.lean.Rows == 0 || a == m-1 {
		return p.variance.Row(a)
	}
	// Row b − a is what a gains for each unit of the noise of b.
	gains, sums := linalg.View(arena.Zeros((m-a)*k), k), arena.Zeros(k)
	for i := range k {
		gains.Data[i] = 1
	}
	for b := a; b < m-1; b++ {
		kernel.AddHadamard(gains.RowRange(b-a+1, m-a), p.leanOf(b, m), linalg.Repeat(gains.Row(b-a), m-b-1))
	}
	kernel.Hadamard(gains, gains, gains)
	kernel.AddHadamard(linalg.Repeat(sums, m-a), gains, p.variance.RowRange(a, m))
	return sums
}
