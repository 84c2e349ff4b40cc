package potential

import (
	"errors"
	"math"
	"sync"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/rng"
)

// A Bridge is a base process steered by the potential of a mixture. Its methods work
// in the coordinates of the process, and pass on NaN as the math package does.
type Bridge struct {
	*tables
	process ou.Process
	noise   linalg.Cholesky // of Σ
	gain    linalg.Square
	spread  float64      // τ(T)
	joint   forms.Layout // holds Σ and every Cₖ

	// Each is built by its first user.
	spectrum func() *spectrum
	density  func() *density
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
	if err := mixture.Validate(process.Dim()); err != nil {
		return nil, err
	}
	b := &Bridge{process: process, noise: noise, gain: process.Gain(), spread: process.Spread(process.T)}
	size := math.Sqrt(b.gain.Inner(b.gain))
	if !linalg.Finite(size) {
		return nil, errors.New("sigma times the horizon is too small to compute with")
	}
	b.tables = mixture.tabulate(size)
	b.joint = forms.LayoutOf(b.layout.Shape(mixture[0].Covariance), process.Sigma)
	b.spectrum, b.density = sync.OnceValue(b.newSpectrum), sync.OnceValue(b.newDensity)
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
	return b.centred.Tilt(b.tiltOf(x)).Shift(b.origin).Normalised()
}

// Memory measures how much the end point remembers of a start of unit spread: it is
// the standard deviation of the logarithm of the factor that the start puts on v.
func (b *Bridge) Memory() float64 {
	within, between := b.EndLaw(make([]float64, b.Dim())).scatter(b.joint)
	return math.Sqrt(b.gain.Sandwich(within.Add(1, between)).Trace())
}

// Forgets reports whether the end point has all but forgotten its start: whether Memory
// is below 0.1. The end point's law is then a plain mixture, to about the square of that.
func (b *Bridge) Forgets() bool { return b.Memory() < 0.1 }

// Psi sets dst[i] to ψ at point i.
func (b *Bridge) Psi(dst, points []float64) {
	b.overPoints(dst, points, func(values []float64, y linalg.Matrix, arena *block.Arena) {
		copy(values, b.logV(y, arena))
		b.addSquaredDistance(values, y, 1/(2*b.spread), arena)
	})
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

// meanEnd sets each column of dst to the mean of π(· | x), which is the gradient of log c.
func (b *Bridge) meanEnd(dst, x linalg.Matrix, arena *block.Arena) {
	defer arena.Rewind(arena.Mark())
	var start forms.Block
	b.startTerms(&start, &x, arena)
	start.Gradient(dst, b.startForms())
	kernel.Affine(dst, dst, nil, nil, b.origin)
}

// drawEnd sets the first n columns of dst to draws from π(· | x).
func (b *Bridge) drawEnd(dst, x *linalg.Matrix, n int, stream rng.Stream, arena *block.Arena) {
	defer arena.Rewind(arena.Mark())
	var tilt linalg.Matrix
	arena.Place(&tilt, x.Rows, x.Cols)
	b.tilts(&tilt, x, arena)
	b.draw(dst, &tilt, n, stream.Fork(endFork), arena)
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

func checkLength(got, want int) {
	if got != want {
		panic("potential: a slice has the wrong length for its rows")
	}
}
