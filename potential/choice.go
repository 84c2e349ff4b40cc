package potential

import (
	"math"
	"math/bits"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A guideTable picks components without evaluating their forms, for tilts that hardly matter.
//
// The weights cut [0, 1) into one interval for each component, and a draw takes the one
// that holds its uniform level p. A tilt u adds u·r + ½uᵀCu to each log-weight. If those
// gains are within Δ ≤ 1 of each other, it multiplies the odds of every cut by at most e^Δ,
// so no cut crosses p from further than p(1 − p)(e^Δ − 1) ≤ p(1 − p)(Δ + Δ²).
type guideTable struct {
	cuts  []float64 // with no tilt, component k has the levels from cuts[k] up to cuts[k+1]
	first []int     // the component at the start of each of a power of two equal parts of [0, 1)

	linear, square float64 // Δ ≤ linear·|u| + square·|u|²
}

// newGuideTable returns nil if it would settle too few draws under tilts of the given length.
func (t *tables) newGuideTable(length float64) *guideTable {
	g := &guideTable{cuts: []float64{0}}
	for k, w := range t.mixture.Weights() {
		c := t.centred[k]
		g.cuts = append(g.cuts, g.cuts[k]+w)
		g.linear, g.square = max(g.linear, 2*math.Sqrt(linalg.Dot(c.Mean, c.Mean))), max(g.square, c.Covariance.Trace()/2)
	}
	n := len(t.mixture)
	if n == 1 { // a lone weight has none to gain on
		g.linear, g.square = 0, 0
	}
	if float64(n-1)*g.oddsBound(length) > 2 {
		return nil
	}
	g.cuts[0], g.cuts[n] = math.Inf(-1), math.Inf(1)
	g.first = make([]int, 16<<bits.Len(uint(n)))
	k := 0
	for i := range g.first {
		k = g.find(k, float64(i)/float64(len(g.first)))
		g.first[i] = k
	}
	return g
}

// oddsBound returns Δ for a tilt of the given length.
func (g *guideTable) oddsBound(size float64) float64 { return size * (g.linear + g.square*size) }

// find returns the component that holds a level, which is k or a later one.
func (g *guideTable) find(k int, level float64) int {
	for level >= g.cuts[k+1] {
		k++
	}
	return k
}

// pick sets chosen as if there were no tilt, and lists the columns in which that may be wrong.
func (g *guideTable) pick(chosen []int, tilt linalg.Matrix, levels []float64, arena *block.Arena) (open []int) {
	sizes := arena.Zeros(tilt.Cols)
	kernel.AddHadamard(linalg.Repeat(sizes, tilt.Rows), tilt, tilt)
	kernel.Sqrt(sizes, sizes)
	open = arena.Ints(len(chosen))[:0]
	for j, p := range levels[:len(chosen)] {
		k, bound := g.find(g.first[int(p*float64(len(g.first)))], p), g.oddsBound(sizes[j])
		margin := p * (1 - p) * bound * (1 + bound)
		if chosen[j] = k; !(bound <= 1 && g.cuts[k] < p-margin && p+margin < g.cuts[k+1]) {
			open = append(open, j)
		}
	}
	return open
}

// choose draws a component for each column of tilt, given its uniform level. Columns past
// the first n are padding, and get any component.
func (t *tables) choose(tilt *linalg.Matrix, n int, levels []float64, arena *block.Arena) []int {
	guide, chosen := t.guideTable(), arena.Ints(tilt.Cols)
	if guide == nil {
		t.chooseExactly(chosen, tilt, levels, arena)
		return chosen
	}
	clear(chosen[n:])
	open := guide.pick(chosen[:n], *tilt, levels, arena)
	if len(open) == 0 {
		return chosen
	}
	defer arena.Rewind(arena.Mark())
	width := kernel.Pad(len(open))
	some, theirs, found := arena.Matrix(tilt.Rows, width), arena.Floats(width), arena.Ints(width)
	for i := range theirs {
		j := open[min(i, len(open)-1)]
		theirs[i] = levels[j]
		for r := range tilt.Rows {
			some.Data[r*some.Stride+i] = tilt.Data[r*tilt.Stride+j]
		}
	}
	t.chooseExactly(found, &some, theirs, arena)
	for i, j := range open {
		chosen[j] = found[i]
	}
	return chosen
}

// chooseExactly is choose by the tilted weights themselves. It overwrites levels.
func (t *tables) chooseExactly(dst []int, tilt *linalg.Matrix, levels []float64, arena *block.Arena) {
	var terms forms.Block
	terms.Init(t.layout, len(t.mixture), tilt.Cols, arena)
	kernel.Affine(terms.Points, *tilt, nil, nil, nil)
	terms.Eval(t.startForms())
	terms.Softmax()
	for j, sum := range terms.Sum[:len(levels)] {
		levels[j] *= sum
	}
	kernel.Choose(dst, terms.Terms, levels)
}
