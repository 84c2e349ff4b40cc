package potential

import (
	"math"
	"slices"
	"sync"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
)

// An integrator computes log g(y), the mean of e^(u·y)/c(u) over normal starts, at any
// horizon. Points are measured from the bridge's origin.
//
// In few dimensions one lattice of starts serves most points, and its values of c are
// computed once. Any other point gets a rule of its own, fitted to the peak of the
// integrand, which is log-concave.
type integrator struct {
	*Bridge
	shared []func() *lattice // ever finer
	rules  []func() nodes    // ever finer rules to fit to a peak
}

// Nodes estimate (2π)^(−d/2) ∫f by the sum of e^logWeight·f at each column.
type nodes struct {
	columns   linalg.Matrix
	logWeight []float64
}

func nodesOf(rule quad.Rule) nodes {
	n := nodes{rule.Nodes.T(), make([]float64, len(rule.Weights))}
	for j, w := range rule.Weights {
		n.logWeight[j] = math.Log(w) + linalg.Dot(rule.Nodes.Row(j), rule.Nodes.Row(j))/2
	}
	return n
}

func newIntegrator(b *Bridge) *integrator {
	in, d := &integrator{Bridge: b}, b.Dim()
	if d > quad.MaxLatticeDim {
		for pairs := 256; pairs <= 4096; pairs *= 4 {
			in.rules = append(in.rules, sync.OnceValue(func() nodes { return nodesOf(quad.Antithetic(d, max(pairs, pairs*d/64))) }))
		}
		return in
	}
	// Each lattice is both finer and wider than the last, so that their difference shows
	// either fault. Its nodes along a diameter are bounded, and with them the work.
	most := [...]float64{1: 1 << 15, 2: 400, 3: 64}[d]
	for spacing, radius := 1.0, 5.0; 2*radius/spacing < most; spacing, radius = spacing/1.5, min(radius+0.5, 8) {
		in.rules = append(in.rules, sync.OnceValue(func() nodes { return nodesOf(quad.Flared(d, spacing, radius)) }))
	}
	stiffness := math.Inf(1) // the integrand is at least about this curved, along some axis
	for _, c := range b.mixture {
		stiffness = min(stiffness, 1+slices.Max(b.gain.Sandwich(c.Covariance).Diag().Data))
	}
	most = [...]float64{1: 1 << 10, 2: 500, 3: 100}[d]
	for spacing, radius := 0.95, 6.0; 2*radius/spacing < most; spacing, radius = spacing/1.35, radius+0.25 {
		if spacing*spacing*stiffness < 2 {
			in.shared = append(in.shared, sync.OnceValue(func() *lattice { return in.newLattice(spacing, int(math.Ceil(radius/spacing))) }))
		}
	}
	if len(in.shared) < 3 { // too few to vouch for each other
		in.shared = nil
	}
	return in
}

// An estimate is the last value of a sequence that converges.
type estimate struct{ value, change, error float64 }

func noEstimate() estimate { return estimate{math.Inf(1), math.Inf(1), math.Inf(1)} }

// refine takes the next value. Two values may agree by chance, so the change before
// the last one counts towards the error too, and it takes three to make that finite.
func (e *estimate) refine(value float64) {
	change := math.Abs(value - e.value)
	*e = estimate{value, change, max(3*change, e.change/10)}
}

// integrate returns log g at the listed columns of y.
func (in *integrator) integrate(y linalg.Matrix, columns []int, tolerance float64, arena *block.Arena) []estimate {
	points, found := y.T(), make([]estimate, len(columns))
	open := make([]int, len(columns)) // the entries of found that a finer lattice may improve
	for i := range open {
		open[i], found[i] = i, noEstimate()
	}
	for level, lattice := range in.shared {
		if len(open) == 0 {
			break
		}
		mark := arena.Mark()
		some, index := arena.Matrix(in.Dim(), kernel.Pad(len(open))), arena.Ints(len(open))
		for j, i := range open {
			index[j] = columns[i]
		}
		new(block.Projection).Load(some, points, index, arena)
		for j, value := range lattice().apply(some, arena)[:len(open)] {
			found[open[j]].refine(value)
		}
		arena.Rewind(mark)
		// A value that is NaN or still leaps comes from starts beyond the lattices.
		open = slices.DeleteFunc(open, func(i int) bool { return found[i].error <= tolerance || (level > 0 && !(found[i].change < 1)) })
	}
	for i, j := range columns {
		if !(found[i].error <= tolerance) {
			found[i] = in.aroundPeak(points.Row(j), tolerance, arena)
		}
	}
	return found
}

// aroundPeak integrates for one point, with ever finer rules.
func (in *integrator) aroundPeak(y []float64, tolerance float64, arena *block.Arena) estimate {
	p, ok := in.peakOf(y, arena)
	if !ok {
		return estimate{value: math.NaN(), error: math.NaN()}
	}
	found := noEstimate()
	for _, rule := range in.rules {
		mark, rule := arena.Mark(), rule()
		terms := arena.Floats(len(rule.logWeight))
		in.logIntegrand(terms, y, p, rule.columns, arena)
		linalg.AddTo(terms, 1, rule.logWeight)
		top := [1]float64{largest(terms)}
		kernel.Affine(linalg.Repeat(terms, 1), linalg.Repeat(terms, 1), top[:], nil, nil)
		kernel.Exp(terms, terms)
		sum := kernel.Sum(terms)
		found.refine(p.logVolume + top[0] + math.Log(sum))
		unseen := tolerance // a sharp bend far out on a flank can hide this much from a lattice
		if in.Dim() > quad.MaxLatticeDim {
			// Random nodes come in pairs, half the rule apart, and may all miss a rare region.
			pairs := terms[:len(terms)/2]
			linalg.AddTo(pairs, 1, terms[len(pairs):])
			unseen = 1 / float64(len(pairs))
			found.error = 3 * math.Sqrt(max(0, linalg.Dot(pairs, pairs)/(sum*sum)-unseen))
		}
		arena.Rewind(mark)
		enough := found.error <= tolerance+1e-12*math.Abs(found.value)
		if found.error = max(found.error, unseen); enough {
			break
		}
	}
	return found
}

// largest is slices.Max without its care for NaN and signed zeros, which takes most of its time.
func largest(x []float64) float64 {
	top := math.Inf(-1)
	for _, v := range x {
		if v > top {
			top = v
		}
	}
	return top
}

// logIntegrand sets dst to −½|x|² + u·y − log c(u) at the starts x = p.center + p.root·z, for the columns z.
func (in *integrator) logIntegrand(dst, y []float64, p peak, z linalg.Matrix, arena *block.Arena) {
	d, width := in.Dim(), in.layout.Width(len(in.mixture))
	for lo, mark := 0, arena.Mark(); lo < z.Cols; lo += width {
		hi := min(lo+width, z.Cols)
		x, reach, squared := arena.Matrix(d, hi-lo), arena.Matrix(1, hi-lo), linalg.Repeat(arena.Zeros(hi-lo), d)
		p.root.Apply(x, z.ColRange(lo, hi))
		kernel.Affine(x, x, nil, nil, p.center)
		var start forms.Block
		in.startTerms(&start, &x, arena)
		linalg.Mul(reach, linalg.Repeat(y, 1), start.Points)
		kernel.AddHadamard(squared, x, x)
		kernel.Combine(linalg.Repeat(dst[lo:hi], 1), 1, reach, -1, linalg.Repeat(start.LogSum(), 1), -0.5, squared.RowRange(0, 1))
		arena.Rewind(mark)
	}
}
