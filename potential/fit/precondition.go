package fit

import (
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
)

// A curvature is one component's block of the Fisher information of the start side.
//
// Let μ and V be the mean and covariance of the component's end points, and z = W(y − μ)
// the coordinates in which its covariance C is I and V is diag(1 + e). The block is close
// to diagonal in the features 1, z and the centred products of z. With w its share of the
// rows, and B the variance of its share of a start, the entries there are
//
//	B,  w + B·eᵢ,  w(1 + eᵢ + eⱼ) + B·eᵢeⱼ.
//
// Where the start is forgotten e is 0, and the step that this gives is EM's to first order.
type curvature struct {
	mean       []float64
	spread     linalg.Square // V
	axes, back linalg.Square // W and Wᵀ
	excess     []float64     // e
	w, b       float64
	stiffening float64 // the prior's part in the last entries
}

func (p *problem) curvature(c *part) curvature {
	both := c.model.Add(1, c.data)
	h := curvature{w: both.Mass/2 + 0.01/p.target.Mass, stiffening: p.prior.Strength / p.target.Mass}
	h.b = 0.02*h.w + max(0, c.model.Mass-c.squares)
	h.mean, h.spread = c.Mean, c.Covariance
	if both.Mass > 1e-12 {
		h.mean, h.spread = both.Spread()
	}
	root, _ := c.Precision.Root() // it has been factorised before
	h.axes = root.T()
	white := h.axes.Sandwich(h.spread)
	h.excess = white.Diag().Data
	if off := linalg.Dot(white.Data, white.Data) - linalg.Dot(h.excess, h.excess); off > 0.01*float64(white.N) {
		var rotation linalg.Square
		h.excess, rotation = white.Eigen()
		h.axes = rotation.Times(h.axes)
	}
	for i, v := range h.excess {
		h.excess[i] = max(v-1, 0)
	}
	h.back = h.axes.T()
	return h
}

// solve returns the change of the component's form that the gradient g calls for.
func (h *curvature) solve(g forms.Sums) forms.Quadratic {
	centred := linalg.Add(g.First, -g.Mass, h.mean)
	linear := h.axes.MulVec(centred)
	square := h.axes.Sandwich(g.Second.Add(-g.Mass, h.spread).AddOuter(-1, linalg.Add(g.First, 1, centred), h.mean))
	entry := func(ei, ej float64) float64 { return h.w*(1+ei+ej) + h.b*ei*ej + h.stiffening }
	for i, e := range h.excess {
		linear[i] /= h.w + h.b*e
		if square.IsDiagonal() {
			square.Data[i] /= entry(e, e)
			continue
		}
		for j, other := range h.excess {
			square.Data[i*square.N+j] /= entry(e, other)
		}
	}
	linear, square = h.back.MulVec(linear), h.back.Sandwich(square)
	q := forms.About(h.mean, square, g.Mass/h.b-linalg.Dot(square.Data, h.spread.Data)/2-linalg.Dot(linear, h.mean))
	linalg.AddTo(q.Linear, 1, linear)
	return q
}

// preconditioner returns an opt.Problem's Precondition: the inverse of the curvature at the
// last evaluation. That of full components costs as much as a pass over many rows, so
// after the first few steps it is renewed only now and then.
func (p *problem) preconditioner() func([]float64) func([]float64) {
	var blocks []curvature
	steps := 0
	solve := func(v []float64) {
		rows := linalg.View(v, p.layout.Size())
		p.layout.Each(len(blocks), func(k int) { p.layout.Pack(rows.Row(k), blocks[k].solve(p.layout.UnpackSums(rows.Row(k)))) })
	}
	return func([]float64) func([]float64) {
		if steps < 3 || steps%4 == 0 || p.layout.Kind != forms.Full || p.layout.Dim < 8 {
			blocks = make([]curvature, len(p.parts))
			p.layout.Each(len(blocks), func(k int) { blocks[k] = p.curvature(&p.parts[k]) })
		}
		steps++
		return solve
	}
}

// maxStep shortens a step so that it at most halves any precision.
func (p *problem) maxStep(x, direction []float64) float64 {
	theta, change := linalg.View(x, p.layout.Size()), linalg.View(direction, p.layout.Size())
	step := 1.0
	for k := range theta.Rows {
		precision, fall := p.layout.Unpack(theta.Row(k)).Square.Scale(-1), p.layout.Unpack(change.Row(k)).Square
		for step > 0x1p-60 {
			if _, err := precision.Add(-2*step, fall).Cholesky(); err == nil {
				break
			}
			step *= math.Sqrt2 / 2
		}
	}
	return step
}
