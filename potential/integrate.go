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
// computed once. Any other point gets a rule of its own, centred on the mode of the
// integrand, which is log-concave.
type integrator struct {
	*Bridge
	shared []func() linalg.Matrix // ever finer lattices, as the forms log(weight/c(u)) + u·y
	rules  []func() quad.Rule     // ever finer rules to centre on a mode
}

// maxNodes bounds the work spent on one point.
const maxNodes = 1 << 18

func newIntegrator(b *Bridge) *integrator {
	in, d := &integrator{Bridge: b}, b.Dim()
	if d > quad.MaxLatticeDim {
		for pairs := 256; pairs <= 4096; pairs *= 4 {
			in.rules = append(in.rules, sync.OnceValue(func() quad.Rule { return quad.Antithetic(d, max(pairs, pairs*d/64)) }))
		}
		return in
	}
	// Each lattice is both finer and wider than the last, so that their difference shows either fault.
	for spacing, radius := 1.0, 5.5; math.Pow(2*radius/spacing, float64(d)) < maxNodes && radius < 36; spacing, radius = spacing/1.6, radius*1.25 {
		in.rules = append(in.rules, sync.OnceValue(func() quad.Rule { return quad.Lattice(d, spacing, radius) }))
	}
	for spacing, radius := 0.9, 6.0; math.Pow(2*radius/spacing, float64(d)) < maxNodes/4 && radius < 9; spacing, radius = spacing/1.4, radius+0.25 {
		in.shared = append(in.shared, sync.OnceValue(func() linalg.Matrix { return in.newShared(quad.Lattice(d, spacing, radius)) }))
	}
	return in
}

func (in *integrator) newShared(rule quad.Rule) linalg.Matrix {
	logC := make([]float64, rule.Nodes.Rows)
	in.overPoints(logC, rule.Nodes.Data, func(values []float64, x linalg.Matrix, arena *block.Arena) {
		start := in.start(x, arena)
		copy(values, start.LogSum())
	})
	coef := linalg.New(len(logC), 1+in.Dim())
	for j, v := range logC {
		coef.Row(j)[0] = math.Log(rule.Weights[j]) - v
		copy(coef.Row(j)[1:], in.tiltOf(rule.Nodes.Row(j)))
	}
	return coef
}

// integrate returns log g, and an estimate of its error, at the listed columns of y.
func (in *integrator) integrate(y linalg.Matrix, columns []int, tolerance float64, arena *block.Arena) []Score {
	points, found := y.T(), make([]Score, len(columns))
	open := make([]int, len(columns)) // the entries of found that are not yet good enough
	for i := range open {
		open[i], found[i] = i, Score{LogDensity: math.Inf(1), Error: math.Inf(1)}
	}
	for _, lattice := range in.shared {
		const width = 32 // keeps the terms of a fine lattice in cache
		for some := range slices.Chunk(open, width) {
			mark := arena.Mark()
			coef, index := lattice(), arena.Ints(len(some))
			for j, i := range some {
				index[j] = columns[i]
			}
			terms := forms.Layout{Dim: in.Dim(), Kind: forms.Linear}.Block(coef.Rows, kernel.Pad(len(some)), arena)
			new(block.Projection).Load(terms.Points, points, index, arena)
			terms.Eval(coef)
			terms.Softmax()
			for j, value := range terms.LogSum()[:len(some)] {
				// A sum that rests on a node or two says nothing, however steady it looks.
				found[some[j]].refine(value, math.Exp(-2*math.Pow(terms.Sum[j], 4/float64(in.Dim()))))
			}
			arena.Rewind(mark)
		}
		open = slices.DeleteFunc(open, func(i int) bool { return found[i].Error <= tolerance/4 })
	}
	for _, i := range open {
		found[i] = in.aroundMode(points.Row(columns[i]), tolerance, arena)
	}
	return found
}

// refine replaces an estimate by a better one, whose error is the change, and at least floor.
func (s *Score) refine(value, floor float64) {
	s.LogDensity, s.Error = value, max(math.Abs(value-s.LogDensity), floor)
}

// aroundMode integrates for one point, with ever finer rules.
func (in *integrator) aroundMode(y []float64, tolerance float64, arena *block.Arena) Score {
	found := Score{LogDensity: math.Inf(1), Error: math.Inf(1)}
	mode, curvature, ok := in.mode(y)
	if !ok {
		return Score{LogDensity: math.NaN(), Error: math.NaN()}
	}
	root := curvature.Whitener().T()
	for _, rule := range in.rules {
		value, standardError := in.apply(rule(), y, mode, root, arena)
		value -= curvature.LogDet() / 2
		if in.Dim() > quad.MaxLatticeDim {
			found = Score{LogDensity: value, Error: 2 * standardError}
		} else {
			found.refine(value, 0)
		}
		if found.Error <= tolerance/4+1e-9*math.Abs(value) {
			break
		}
	}
	return found
}

// mode finds the start x that maximises −½|x|² + u·y − log c(u), by Newton's method.
// It also returns the curvature there, with the part due to the choice of component
// halved: that part fades away from the mode, and a rule must cover the flanks.
func (in *integrator) mode(y []float64) (x []float64, curvature linalg.Cholesky, ok bool) {
	d := in.Dim()
	height := func(x []float64) (float64, Mixture) {
		u := in.tiltOf(x)
		law := in.centred.tilted(u)
		return linalg.Dot(u, y) - linalg.Dot(x, x)/2 - law.LogMass(), law
	}
	x = make([]float64, d)
	best, law := height(x)
	for steps := 0; ; steps++ {
		within, between := law.scatter(forms.Layout{Dim: d, Kind: forms.Full})
		steady, fading := in.gain.Sandwich(within).Add(1, linalg.Scalar(d, 1)), in.gain.Sandwich(between)
		hessian, err := steady.Add(1, fading).Cholesky()
		if err != nil {
			return nil, curvature, false
		}
		gradient := linalg.Add(in.gain.MulVec(linalg.Add(y, -1, law.Mean())), -1, x)
		step, moved := hessian.Solve(gradient), false
		for length, promise := 1.0, linalg.Dot(step, gradient); !moved && steps < 100 && length*promise > 1e-2; length /= 2 {
			trial := linalg.Add(x, length, step)
			if value, trialLaw := height(trial); value > best+length*promise/4 {
				x, best, law, moved = trial, value, trialLaw, true
			}
		}
		if !moved {
			curvature, err = steady.Add(0.5, fading).Cholesky()
			return x, curvature, err == nil
		}
	}
}

// apply returns the logarithm of the rule's mean of the integrand over the normal
// density, at the starts mode + root·node, and the standard error that random nodes give it.
func (in *integrator) apply(rule quad.Rule, y, mode []float64, root linalg.Square, arena *block.Arena) (value, standardError float64) {
	defer arena.Rewind(arena.Mark())
	d, count, width := in.Dim(), rule.Nodes.Rows, in.layout.Width(len(in.mixture))
	logs := arena.Floats(count)
	for lo, mark := 0, arena.Mark(); lo < count; lo += width {
		n := min(width, count-lo)
		node, x := arena.Matrix(d, kernel.Pad(n)), arena.Matrix(d, kernel.Pad(n))
		new(block.Projection).Load(node, rule.Nodes.RowRange(lo, lo+n), nil, arena)
		root.Apply(x, node)
		kernel.Affine(x, x, nil, nil, mode)
		start := in.start(x, arena)
		reach, near, far := arena.Floats(x.Cols), arena.Zeros(x.Cols), arena.Zeros(x.Cols)
		linalg.Mul(linalg.Repeat(reach, 1), linalg.Repeat(y, 1), start.Points)
		kernel.AddHadamard(linalg.Repeat(near, d), node, node)
		kernel.AddHadamard(linalg.Repeat(far, d), x, x)
		for j, logC := range start.LogSum()[:n] {
			logs[lo+j] = reach[j] - logC + (near[j]-far[j])/2
		}
		arena.Rewind(mark)
	}
	kernel.AddLog(logs, rule.Weights)
	top := slices.Max(logs)
	kernel.Affine(linalg.Repeat(logs, 1), linalg.Repeat(logs, 1), []float64{top}, nil, nil)
	kernel.Exp(logs, logs)
	sum := kernel.Sum(logs)
	// The two nodes of a pair may agree, so count them as one.
	return top + math.Log(sum), math.Sqrt(2 * max(0, linalg.Dot(logs, logs)/(sum*sum)-1/float64(count)))
}
