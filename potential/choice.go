package potential

import (
	"math"
	"math/bits"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A lottery picks components without evaluating their forms, for starts that hardly matter.
//
// The weights cut [0, 1) into one interval for each component, and a draw takes the one
// that holds its uniform level p. A tilt u adds u·r + ½uᵀCu to each log-weight. If those
// gains are within Δ ≤ 1 of each other, it multiplies the odds of every cut by at most e^Δ,
// so no cut crosses p from further than p(1 − p)(e^Δ − 1) ≤ p(1 − p)(Δ + Δ²).
type lottery struct {
	cuts  []float64 // with no tilt, component k has the levels from cuts[k] up to cuts[k+1]
	guide []int     // the component at the start of each of a power of two equal parts of [0, 1)

	linear, square float64 // Δ ≤ linear·|u| + square·|u|²
}

// newLottery returns nil if it would settle too few draws from starts of unit spread.
func (b *Bridge) newLottery() *lottery {
	l := &lottery{cuts: []float64{0}}
	for k, w := range b.mixture.Weights() {
		c := b.centred[k]
		l.cuts = append(l.cuts, l.cuts[k]+w)
		l.linear, l.square = max(l.linear, 2*math.Sqrt(linalg.Dot(c.Mean, c.Mean))), max(l.square, c.Covariance.Trace()/2)
	}
	n := len(b.mixture)
	if n == 1 { // a lone weight has none to gain on
		l.linear, l.square = 0, 0
	}
	if size := math.Sqrt(linalg.Dot(b.gain.Data, b.gain.Data)); float64(n-1)*l.sway(size) > 2 {
		return nil
	}
	l.cuts[0], l.cuts[n] = math.Inf(-1), math.Inf(1)
	l.guide = make([]int, 16<<bits.Len(uint(n)))
	k := 0
	for i := range l.guide {
		k = l.find(k, float64(i)/float64(len(l.guide)))
		l.guide[i] = k
	}
	return l
}

// sway returns Δ for a tilt of the given length.
func (l *lottery) sway(size float64) float64 { return size * (l.linear + l.square*size) }

// find returns the component that holds a level, which is k or a later one.
func (l *lottery) find(k int, level float64) int {
	for level >= l.cuts[k+1] {
		k++
	}
	return k
}

// pick sets chosen as if there were no tilt, and lists the columns in which that may be wrong.
func (l *lottery) pick(chosen []int, tilt linalg.Matrix, levels []float64, arena *block.Arena) (open []int) {
	sizes := arena.Zeros(tilt.Cols)
	kernel.AddHadamard(linalg.Repeat(sizes, tilt.Rows), tilt, tilt)
	kernel.Sqrt(sizes, sizes)
	open = arena.Ints(len(chosen))[:0]
	for j, p := range levels[:len(chosen)] {
		k, sway := l.find(l.guide[int(p*float64(len(l.guide)))], p), l.sway(sizes[j])
		margin := p * (1 - p) * sway * (1 + sway)
		if chosen[j] = k; !(sway <= 1 && l.cuts[k] < p-margin && p+margin < l.cuts[k+1]) {
			open = append(open, j)
		}
	}
	return open
}

// choose draws a component of π(· | x) for each start, given its uniform level, and points
// tilt at the tilts. Columns past the first n are padding, and get any component.
func (b *Bridge) choose(tilt, x *linalg.Matrix, n int, levels []float64, arena *block.Arena) []int {
	l, chosen := b.lottery(), arena.Ints(x.Cols)
	var start forms.Block
	if l == nil {
		b.startTerms(&start, x, arena)
		*tilt = start.Points
		chooseTerms(chosen, &start, levels)
		return chosen
	}
	arena.Place(tilt, x.Rows, x.Cols)
	clear(chosen[n:])
	b.tilts(tilt, x, arena)
	open := l.pick(chosen[:n], *tilt, levels, arena)
	if len(open) == 0 {
		return chosen
	}
	defer arena.Rewind(arena.Mark())
	width := kernel.Pad(len(open))
	start.Init(b.layout, len(b.mixture), width, arena)
	theirs, found := arena.Floats(width), arena.Ints(width)
	for i := range theirs {
		j := open[min(i, len(open)-1)]
		theirs[i] = levels[j]
		for r := range tilt.Rows {
			start.Points.Data[r*start.Points.Stride+i] = tilt.Data[r*tilt.Stride+j]
		}
	}
	start.Eval(b.startForms())
	start.Softmax()
	chooseTerms(found, &start, theirs)
	for i, j := range open {
		chosen[j] = found[i]
	}
	return chosen
}

// chooseTerms draws a term in each column of a softmax. It overwrites levels.
func chooseTerms(dst []int, terms *forms.Block, levels []float64) {
	for j, sum := range terms.Sum[:len(levels)] {
		levels[j] *= sum
	}
	kernel.Choose(dst, terms.Terms, levels)
}
