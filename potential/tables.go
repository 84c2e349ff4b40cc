package potential

import (
	"sync"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// tables hold a valid mixture in the shapes in which the kernels evaluate it and draw from
// it, a block of points at a time. Each table is built by its first user.
type tables struct {
	mixture Mixture
	layout  forms.Layout // holds every Cₖ

	// Expanding a quadratic form far from its points would cost digits, so all tables
	// are made for the mixture moved from its own mean, the origin, to zero.
	origin  []float64
	centred Mixture

	gaussians  func() []Gaussian
	endForms   func() linalg.Matrix // the terms of log v, as forms in y − origin
	startForms func() linalg.Matrix // the terms of log c, as forms in the tilt
	drawTable  func() *linalg.Matrix
	guideTable func() *guideTable
}

// tabulate returns the tables of v, for draws whose tilts have about the given length.
func (v Mixture) tabulate(tiltLength float64) *tables {
	t := &tables{mixture: v, layout: v.layout(), origin: v.Mean()}
	t.centred = v.Shift(linalg.Scale(-1, t.origin))
	t.gaussians = sync.OnceValue(func() []Gaussian {
		all := make([]Gaussian, len(v))
		t.layout.Each(len(v), func(k int) { all[k] = must(t.centred[k].Gaussian()) })
		return all
	})
	t.endForms = sync.OnceValue(func() linalg.Matrix {
		all := t.gaussians()
		return t.layout.Table(len(v), func(k int) forms.Quadratic { return forms.Quadratic(all[k].Natural()) })
	})
	t.startForms = sync.OnceValue(func() linalg.Matrix {
		return t.layout.Table(len(v), func(k int) forms.Quadratic {
			c := &t.centred[k]
			return forms.Cumulant(c.LogWeight, c.Mean, c.Covariance)
		})
	})
	t.drawTable = sync.OnceValue(t.newDrawTable)
	t.guideTable = sync.OnceValue(func() *guideTable { return t.newGuideTable(tiltLength) })
	return t
}

// logV returns log v at the columns of y.
func (t *tables) logV(y linalg.Matrix, arena *block.Arena) []float64 {
	var end forms.Block
	end.Init(t.layout, len(t.mixture), y.Cols, arena)
	kernel.Affine(end.Points, y, t.origin, nil, nil)
	return t.logVIn(&end)
}

// logVIn returns log v at the points of end, which are measured from the origin.
func (t *tables) logVIn(end *forms.Block) []float64 {
	end.Eval(t.endForms())
	end.Softmax()
	return end.LogSum()
}

// overBlocks cuts n points into blocks, and calls f with the memory for each, on every processor.
func (t *tables) overBlocks(n int, f func(lo, hi int, points linalg.Matrix, arena *block.Arena)) {
	parallel.Ranges(n, t.layout.Width(len(t.mixture)), func(lo, hi int) {
		arena := block.Borrow()
		defer arena.Return()
		f(lo, hi, arena.Matrix(t.layout.Dim, kernel.Pad(hi-lo)), arena)
	})
}

// overPoints fills dst with one value for each point, which f computes for a block at a time.
func (t *tables) overPoints(dst, points []float64, f func(values []float64, x linalg.Matrix, arena *block.Arena)) {
	rows := linalg.View(points, t.layout.Dim)
	checkLength(len(dst), rows.Rows)
	t.overBlocks(rows.Rows, func(lo, hi int, x linalg.Matrix, arena *block.Arena) {
		new(block.Projection).Load(x, rows.RowRange(lo, hi), nil, arena)
		values := arena.Floats(x.Cols)
		f(values, x, arena)
		copy(dst[lo:hi], values)
	})
}
