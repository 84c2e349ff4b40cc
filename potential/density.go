package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
)

// A density computes ρ_T(y) = v(y)·g(y), the law of the end point from a N(0, I)
// start, where g(y) is the mean of e^(u·y)/c(u) over the starts.
//
// At a long horizon the tilt u ~ N(ū, G²) is narrow, and log c is close to a quadratic
// over its range. With μ and V the mean and covariance of π(· | ū), that gives
//
//	log g(y) ≈ ū·y − log c(ū) − ½ log det(I + GVG) + q(y),
//	q(y) = ½ (y − μ)ᵀG(I + GVG)⁻¹G(y − μ).
//
// Where the next terms of that expansion are too large, g is integrated instead.
type density struct {
	*Bridge
	shift []float64     // takes the origin to zero
	coef  linalg.Matrix // a row for each component, with all of the formula but q, and a last row for q

	// In the metric of G², the end point has the total variance inertia, and no
	// component reaches further from μ than reach. Together they bound the cumulants.
	inertia, reach float64
	tolerance      float64 // the error above which integration does better
	rounding       float64 // what it costs to expand the forms about the origin, not their own centres
	integrator     *integrator
}

// epsilon is the relative error of a short sum of products.
const epsilon = 0x1p-50

func (b *Bridge) newDensity() *density {
	d := b.Dim()
	tilt := b.tiltOf(make([]float64, d))
	law := b.centred.Tilt(tilt)
	within, between := law.scatter(b.joint)
	mean, spread := law.Mean(), b.gain.Sandwich(within.Add(1, between))
	g := &density{Bridge: b, shift: linalg.Scale(-1, b.origin), tolerance: 1e-5, integrator: newIntegrator(b)}
	if d > quad.MaxLatticeDim {
		g.tolerance = 1e-3
	} else if d == quad.MaxLatticeDim {
		g.tolerance = 1e-4
	}
	if len(law) > 1 { // one component makes log c a quadratic
		g.inertia = spread.Trace()
		squared, offset := b.gain.Times(b.gain), make([]float64, d)
		for _, c := range law {
			copy(offset, c.Mean)
			linalg.AddTo(offset, -1, mean)
			g.reach = max(g.reach, math.Sqrt(squared.Quad(offset)+squared.Inner(c.Covariance)))
		}
	}
	stretch, err := spread.Add(1, linalg.Scalar(d, 1)).Cholesky()
	if err != nil { // the identity is lost in rounding, so the horizon is anything but long
		stretch, g.inertia, g.reach = linalg.Cholesky{L: linalg.Scalar(d, 1)}, math.Inf(1), 1
	}
	constant, depths := -law.LogMass()-stretch.LogDet()/2, make([]float64, len(law))
	g.coef = b.joint.Table(len(law)+1, func(k int) forms.Quadratic {
		if k == len(law) {
			return forms.About(mean, b.gain.Sandwich(stretch.Inverse()), 0)
		}
		form := forms.Quadratic(b.gaussians()[k].Natural())
		depths[k] = math.Abs(form.Const - b.gaussians()[k].LogPeak())
		form.Const += constant
		linalg.AddTo(form.Linear, 1, tilt)
		return form
	})
	g.rounding = epsilon * slices.Max(depths)
	return g
}

// score sets the log-density and its error for as many points of end as dst has entries.
// end has room for the rows of coef, and its points are measured from the origin.
func (g *density) score(dst []Score, end *forms.Block, arena *block.Arena) {
	k := len(g.mixture)
	end.Eval(g.coef)
	q, distance := end.Terms.Row(k), arena.Floats(end.Points.Cols)
	kernel.Sqrt(distance, q)
	end.Terms = end.Terms.RowRange(0, k)
	end.Softmax()
	values, rough := end.LogSum(), arena.Ints(len(dst))[:0]
	for j := range dst {
		// The third and fourth cumulants, and what a diagonal layout leaves out of V.
		s, t := g.reach, math.Sqrt2*distance[j]
		dst[j].LogDensity = values[j] + q[j]
		dst[j].Error = g.inertia * (s*t*(1+t*t/3) + (s*s+t*t)/2)
		if exponent := s * (s + t); exponent > 1 { // then the later ones are larger still
			dst[j].Error *= math.Exp(exponent - 1)
		}
		if !(dst[j].Error <= g.tolerance+1e-9*math.Abs(values[j])) {
			rough = append(rough, j)
		}
		dst[j].Error += g.rounding + epsilon*(math.Abs(values[j])+q[j])
	}
	if len(rough) == 0 {
		return
	}
	var plain forms.Block
	plain.Init(g.layout, k, end.Points.Cols, arena)
	kernel.Affine(plain.Points, end.Points, nil, nil, nil)
	logV := g.logVIn(&plain)
	for i, found := range g.integrator.integrate(end.Points, rough, g.tolerance, arena) {
		if j := rough[i]; !(dst[j].Error < min(found.error, 0.1)) {
			dst[j].LogDensity = logV[j] + found.value
			dst[j].Error = found.error + g.rounding + epsilon*(math.Abs(logV[j])+math.Abs(found.value))
		}
	}
}
