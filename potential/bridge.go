package potential

import (
	"errors"
	"math"
	"sync"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
)

// A Bridge is a base process steered by the potential of a mixture. Its methods work
// in the coordinates of the process, and pass on NaN as the math package does.
type Bridge struct {
	process ou.Process
	mixture Mixture
	noise   linalg.Cholesky // of Σ
	gain    linalg.Square
	spread  float64 // τ(T)

	// Expanding a quadratic form far from its points would cost digits, so all tables
	// are made for the mixture moved from its own mean, the origin, to zero.
	origin  []float64
	centred Mixture
	factors []linalg.Cholesky
	layout  forms.Layout // holds every Cₖ
	joint   forms.Layout // holds Σ too

	// Each table is built by its first user.
	endForms, startForms func() linalg.Matrix
	drawTable            func() *linalg.Matrix
	lottery              func() *lottery
	spectrum             func() *spectrum
	density              func() *density
}

// NewBridge returns the bridge of a mixture over a process, whose Σ must be positive
// definite. The bridge keeps both, so the caller must not change them afterwards.
func NewBridge(process ou.Process, mixture Mixture) (*Bridge, error) {
	if err := process.Validate(); err != nil {
		return nil, err
	}
	noise, err := process.Sigma.Cholesky()
	if err != nil {
		return nil, errors.New("sigma is not positive definite")
	}
	factors, err := mixture.factorise(process.Dim())
	if err != nil {
		return nil, err
	}
	b := &Bridge{
		process: process, mixture: mixture, noise: noise, spread: process.Spread(process.T),
		origin: mixture.Mean(), factors: factors, layout: mixture.layout(),
	}
	b.gain = noise.Inverse().Scale(process.Decay(process.T) / b.spread)
	if !linalg.Finite(linalg.Dot(b.gain.Data, b.gain.Data)) {
		return nil, errors.New("sigma times the horizon is too small to compute with")
	}
	b.centred = mixture.shifted(-1, b.origin)
	b.joint = forms.Layout{Dim: b.Dim(), Kind: max(b.layout.Kind, forms.LayoutOf(process.Sigma).Kind)}
	b.endForms, b.startForms = sync.OnceValue(b.newEndForms), sync.OnceValue(b.newStartForms)
	b.drawTable, b.spectrum, b.density = sync.OnceValue(b.newDrawTable), sync.OnceValue(b.newSpectrum), sync.OnceValue(b.newDensity)
	b.lottery = sync.OnceValue(b.newLottery)
	return b, nil
}

// Dim returns the number of coordinates.
func (b *Bridge) Dim() int { return len(b.origin) }

// Process returns the base process, whose slices must not be changed.
func (b *Bridge) Process() ou.Process { return b.process }

// Mixture returns v, which must not be changed.
func (b *Bridge) Mixture() Mixture { return b.mixture }

// EndLaw returns π(· | x), the law of the end point given the start. Its weights add up to 1.
func (b *Bridge) EndLaw(x []float64) Mixture {
	law := b.centred.tilted(b.tiltOf(x)).shifted(1, b.origin)
	total := law.LogMass()
	for k := range law {
		law[k].LogWeight -= total
	}
	return law
}

// Memory measures how much the end point remembers of a start of unit spread: it is
// the standard deviation of the logarithm of the factor that the start puts on v.
// Below about 0.1 the end point has all but forgotten its start.
func (b *Bridge) Memory() float64 {
	within, between := b.EndLaw(make([]float64, b.Dim())).scatter(b.joint)
	return math.Sqrt(b.gain.Sandwich(within.Add(1, between)).Trace())
}

// Psi sets dst[i] to ψ at point i.
func (b *Bridge) Psi(dst, points []float64) {
	b.overPoints(dst, points, func(values []float64, y linalg.Matrix, arena *block.Arena) {
		copy(values, b.logV(y, arena))
		b.addSquaredDistance(values, y, 1/(2*b.spread), arena)
	})
}

// logPeak returns the logarithm of component k at its own mean.
func (b *Bridge) logPeak(k int) float64 {
	return b.mixture[k].LogWeight + forms.LogPeak(b.Dim(), b.factors[k].LogDet())
}

// endForm returns the logarithm of component k, as a form in y − origin.
func (b *Bridge) endForm(k int) forms.Quadratic {
	bend := b.factors[k].Inverse()
	for i, v := range bend.Data {
		bend.Data[i] = -v
	}
	return forms.About(b.centred[k].Mean, bend, b.logPeak(k))
}

func (b *Bridge) newEndForms() linalg.Matrix { return b.layout.Table(len(b.mixture), b.endForm) }

// newStartForms tabulates the terms of log c, as forms in the tilt.
func (b *Bridge) newStartForms() linalg.Matrix {
	return b.layout.Table(len(b.mixture), func(k int) forms.Quadratic {
		c := b.centred[k]
		return forms.Quadratic{Const: c.LogWeight, Linear: c.Mean, Square: c.Covariance}
	})
}

// logV returns log v at the columns of y.
func (b *Bridge) logV(y linalg.Matrix, arena *block.Arena) []float64 {
	var end forms.Block
	end.Init(b.layout, len(b.mixture), y.Cols, arena)
	kernel.Affine(end.Points, y, b.origin, nil, nil)
	return b.logVIn(&end)
}

// logVIn returns log v at the points of end, which are measured from the origin.
func (b *Bridge) logVIn(end *forms.Block) []float64 {
	end.Eval(b.endForms())
	end.Softmax()
	return end.LogSum()
}

func (b *Bridge) tiltOf(x []float64) []float64 { return b.gain.MulVec(linalg.Add(x, -1, b.process.M)) }

// tilts sets each column of dst to the tilt of that column of x.
func (b *Bridge) tilts(dst, x *linalg.Matrix, arena *block.Arena) {
	if b.gain.IsDiagonal() {
		kernel.Affine(*dst, *x, b.process.M, b.gain.Data, nil)
		return
	}
	offset := arena.Matrix(x.Rows, x.Cols)
	kernel.Affine(offset, *x, b.process.M, nil, nil)
	b.gain.Apply(*dst, offset)
}

// startTerms sets a zero block to the terms of c for the starts in the columns of x. Its Points are their tilts.
func (b *Bridge) startTerms(start *forms.Block, x *linalg.Matrix, arena *block.Arena) {
	start.Init(b.layout, len(b.mixture), x.Cols, arena)
	b.tilts(&start.Points, x, arena)
	start.Eval(b.startForms())
	start.Softmax()
}

// logConditional returns log π(y | x) for each pair of columns.
func (b *Bridge) logConditional(y, x linalg.Matrix, arena *block.Arena) []float64 {
	var start forms.Block
	b.startTerms(&start, &x, arena)
	values := b.logV(y, arena)
	linalg.AddTo(values, -1, start.LogSum())
	offset := arena.Matrix(y.Rows, y.Cols)
	kernel.Affine(offset, y, b.origin, nil, nil)
	kernel.AddHadamard(linalg.Repeat(values, y.Rows), start.Points, offset)
	return values
}

// addSquaredDistance adds c·(y − m)ᵀΣ⁻¹(y − m) to dst, for each column y.
func (b *Bridge) addSquaredDistance(dst []float64, y linalg.Matrix, c float64, arena *block.Arena) {
	offset, slope := arena.Matrix(y.Rows, y.Cols), arena.Matrix(y.Rows, y.Cols)
	kernel.Affine(offset, y, b.process.M, nil, nil)
	b.spectrum().precision.Scale(c).Apply(slope, offset)
	kernel.AddHadamard(linalg.Repeat(dst, y.Rows), offset, slope)
}

// overPoints fills dst with one value for each point, which f computes for a block at a time.
func (b *Bridge) overPoints(dst, points []float64, f func(values []float64, x linalg.Matrix, arena *block.Arena)) {
	rows := linalg.View(points, b.Dim())
	checkLength(len(dst), rows.Rows)
	parallel.Ranges(rows.Rows, b.joint.Width(len(b.mixture)), func(lo, hi int) {
		arena := block.Borrow()
		defer arena.Return()
		x := arena.Matrix(b.Dim(), kernel.Pad(hi-lo))
		new(block.Projection).Load(x, rows.RowRange(lo, hi), nil, arena)
		values := arena.Floats(x.Cols)
		f(values, x, arena)
		copy(dst[lo:hi], values)
	})
}

func checkLength(got, want int) {
	if got != want {
		panic("potential: a slice has the wrong length for its rows")
	}
}
