package forms

import (
	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A Block is the working memory for some forms at some points. The caller fills
// Points, then calls Eval, Softmax, and whatever it needs of the rest.
type Block struct {
	Points   linalg.Matrix // one row for each coordinate, one column for each point
	Terms    linalg.Matrix // one row for each form: its values, and after Softmax e^(value − Top)
	Top, Sum []float64     // after Softmax, each column's largest value and its sum of Terms

	layout   Layout
	features linalg.Matrix // 1, the points, and room for one panel of products
	bands    bands         // if the forms are few enough
	spare    []float64
	weighed  linalg.Matrix // room for all the features again, if they are far fewer than the forms
	held     bool          // whether features holds all of them
}

// panelRows bounds the products that are held at once, so that they stay in cache.
const panelRows = 160

// Width returns how many points to put in a block for k forms.
func (l Layout) Width(k int) int {
	switch rows := k + min(l.Size(), 2*l.Dim+panelRows); {
	case rows <= 16:
		return 256
	case rows <= 400:
		return 128
	}
	return 64
}

// Init gives a zero Block the memory for k forms at a number of points that kernel.Pad has rounded.
// It does not clear b, since doing so again would slow a call for one row by a twentieth.
func (b *Block) Init(l Layout, k, width int, arena *block.Arena) {
	room := panelRows
	if l.Kind == Full {
		room = max(room, l.Dim)
	}
	arena.Place(&b.features, min(l.Size(), 1+l.Dim+room), width)
	arena.Place(&b.Terms, k, width)
	ones := b.features.Data[:width]
	for j := range ones {
		ones[j] = 1
	}
	b.Top, b.Sum, b.spare = arena.Floats(width), arena.Floats(width), arena.Floats(width)
	if b.features.Rows == l.Size() && 2*l.Size() <= k && width >= 16 {
		b.weighed = arena.Matrix(l.Size(), width)
	}
	if l.banded(k) {
		b.bands = newBands(l.Dim, width, arena)
	}
	b.layout, b.Points = l, b.features.RowRange(1, 1+l.Dim)
}

// A panel is a run of product features: those yᵢ² or yᵢyⱼ with from ≤ i < to, which are the
// features from lo up to hi. The zero panel stands before the first.
type panel struct{ from, to, lo, hi int }

// next moves p on, and reports whether there was a panel to move to.
func (b *Block) next(p *panel) bool {
	d, room := b.layout.Dim, b.features.Rows-1-b.layout.Dim
	if p.to == d {
		return false
	}
	p.from, p.lo = p.to, max(p.hi, 1+d)
	if b.layout.Kind != Full {
		p.to, p.hi = min(d, p.from+room), min(b.layout.Size(), p.lo+room)
		if b.layout.Kind == Linear {
			p.to = d
		}
		return true
	}
	for p.hi = p.lo; p.to < d && p.hi-p.lo+d-p.to <= room; p.to++ {
		p.hi += d - p.to
	}
	return true
}

// products returns the rows in which the panel's features are held.
func (b *Block) products(p panel) linalg.Matrix {
	return b.features.RowRange(1+b.layout.Dim, 1+b.layout.Dim+p.hi-p.lo)
}

// multiply computes the panel's features.
func (b *Block) multiply(p panel) {
	dst, d := b.products(p), b.layout.Dim
	switch b.layout.Kind {
	case Diagonal:
		points := b.Points.RowRange(p.from, p.to)
		kernel.Hadamard(dst, points, points)
	case Full:
		for i := p.from; i < p.to; i++ {
			kernel.Hadamard(dst.RowRange(0, d-i), b.Points.RowRange(i, d), linalg.Repeat(b.Points.Row(i), d-i))
			dst = dst.RowRange(d-i, dst.Rows)
		}
	}
}

// span returns the panel's features and their columns in m. The first panel brings
// the constant and the coordinates with it.
func (b *Block) span(p panel, m linalg.Matrix) (features, columns linalg.Matrix) {
	if p.from == 0 {
		return b.features.RowRange(0, p.hi), m.ColRange(0, p.hi)
	}
	return b.products(p), m.ColRange(p.lo, p.hi)
}

// Eval sets Terms to the values of the forms whose coefficients are the rows of coef.
func (b *Block) Eval(coef linalg.Matrix) {
	if b.bands.rows.Rows > 0 {
		b.evalBanded(coef)
		return
	}
	if b.held = b.features.Rows == b.layout.Size(); b.held { // one panel, so no need to cut views
		b.multiply(panel{0, b.layout.Dim, 1 + b.layout.Dim, b.features.Rows})
		kernel.Mul(b.Terms, coef, b.features, kernel.Set)
		return
	}
	for p, mode := (panel{}), kernel.Set; b.next(&p); mode = kernel.Add {
		b.multiply(p)
		features, columns := b.span(p, coef)
		kernel.Mul(b.Terms, columns, features, mode)
	}
}

// Softmax exponentiates Terms. A form's share of a point is then its term over Sum.
func (b *Block) Softmax() { kernel.Exponentiate(b.Terms, b.Top, b.Sum) }

// LogSum returns the logarithm of the sum of e^form at each point. It overwrites Top.
func (b *Block) LogSum() []float64 {
	kernel.AddLog(b.Top, b.Sum)
	return b.Top
}

// Gradient sets dst to the gradient of LogSum at each point. It may overwrite Terms.
func (b *Block) Gradient(dst, coef linalg.Matrix) {
	d := b.layout.Dim
	b.held = false
	few := b.Terms.Rows < d // then it is less work to scale the terms than what comes of them
	if few {
		b.Weigh(b.features.Row(0))
	}
	kernel.Mul(dst, coef.ColRange(1, 1+d), b.Terms, kernel.TransposeA)
	for p := (panel{}); b.next(&p) && b.layout.Kind != Linear; {
		// The product yᵢyⱼ passes its mean coefficient times yᵢ to coordinate j, and the reverse.
		mean := b.products(p)
		if few && b.layout.Kind == Diagonal && p.from == 0 {
			kernel.Combine(b.Terms, 2, b.Terms, 0, b.Terms, 0, b.Terms)
		}
		kernel.Mul(mean, coef.ColRange(p.lo, p.hi), b.Terms, kernel.TransposeA)
		if b.layout.Kind == Diagonal {
			part, points := dst.RowRange(p.from, p.to), b.Points.RowRange(p.from, p.to)
			if kernel.AddHadamard(part, mean, points); !few {
				kernel.AddHadamard(part, mean, points)
			}
			continue
		}
		for i := p.from; i < p.to; i++ {
			run := mean.RowRange(0, d-i)
			kernel.AddHadamard(dst.RowRange(i, d), run, linalg.Repeat(b.Points.Row(i), d-i))
			kernel.AddHadamard(linalg.Repeat(dst.Row(i), d-i), run, b.Points.RowRange(i, d))
			mean = mean.RowRange(d-i, mean.Rows)
		}
	}
	if !few {
		b.divide(dst, dst, b.features.Row(0))
	}
}

// Weigh turns Terms into each form's share of each point, times the point's weight.
func (b *Block) Weigh(weights []float64) { b.divide(b.Terms, b.Terms, weights) }

// divide sets each column of dst to that of m, times its weight over its Sum.
func (b *Block) divide(dst, m linalg.Matrix, weights []float64) {
	kernel.Divide(b.spare, weights, b.Sum)
	kernel.Hadamard(dst, m, linalg.Repeat(b.spare, m.Rows))
}

// AddSums adds to row k of dst the features of the points, each times its entry in row k of Terms.
func (b *Block) AddSums(dst linalg.Matrix) {
	if b.bands.rows.Rows > 0 {
		b.addSumsBanded(dst)
		return
	}
	for p := (panel{}); b.next(&p); {
		if !b.held {
			b.multiply(p)
		}
		features, columns := b.span(p, dst)
		kernel.AddDots(columns, b.Terms, features)
	}
}

// AddShares does the work of Weigh and AddSums, and may overwrite Terms.
func (b *Block) AddShares(dst linalg.Matrix, weights []float64) {
	if b.held && b.weighed.Rows > 0 {
		b.divide(b.weighed, b.features, weights)
		kernel.AddDots(dst, b.Terms, b.weighed)
		return
	}
	b.Weigh(weights)
	b.AddSums(dst)
}
