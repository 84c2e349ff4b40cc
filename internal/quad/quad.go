// Package quad gives fixed rules for expectations under the standard normal law.
package quad

import (
	"math"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// A Rule estimates E f(X), for X ~ N(0, I), by Σ Weights[j]·f(row j of Nodes).
type Rule struct {
	Nodes   linalg.Matrix
	Weights []float64
}

// MaxLatticeDim is the most dimensions in which a lattice beats random nodes.
const MaxLatticeDim = 3

// Normal returns a rule of about count nodes, of the kind that suits d dimensions.
func Normal(d, count int) Rule {
	if d > MaxLatticeDim {
		return Antithetic(d, count/2)
	}
	radius := min(7, 3.5+0.3*math.Log(float64(count)))
	ball := [...]float64{1: 2, 2: math.Pi, 3: 4 * math.Pi / 3}[d]
	return Lattice(d, radius*math.Pow(ball/float64(count), 1/float64(d)), radius)
}

// Lattice returns the trapezoid rule on a ball. On a smooth function its error falls
// exponentially with 1/spacing, and unlike Gauss–Hermite it copes with sharp bends.
func Lattice(d int, spacing, radius float64) Rule {
	var nodes, weights []float64
	node := make([]float64, d)
	var fill func(axis int, squared float64)
	fill = func(axis int, squared float64) {
		if axis == d {
			nodes, weights = append(nodes, node...), append(weights, math.Exp(-squared/2))
			return
		}
		reach := int(math.Sqrt(max(0, radius*radius-squared)) / spacing)
		for i := -reach; i <= reach; i++ {
			node[axis] = float64(i) * spacing
			fill(axis+1, squared+node[axis]*node[axis])
		}
	}
	fill(0, 0)
	return Rule{linalg.View(nodes, d), linalg.Scale(1/kernel.Sum(weights), weights)}
}

// Flared returns a mirrored lattice whose node at a distance r has moved out to
// 3 sinh(r/3). It suits a function f for which f·N falls no faster than exponentially.
func Flared(d int, spacing, radius float64) Rule {
	rule := Lattice(d, spacing, radius)
	for j := range rule.Weights {
		node := rule.Nodes.Row(j)
		r, stretch := math.Sqrt(linalg.Dot(node, node))/3, 1.0
		if r > 0 {
			stretch = math.Sinh(r) / r
		}
		linalg.AddTo(node, stretch-1, node)
		cell := math.Cosh(r) / stretch * math.Pow(stretch*spacing/math.Sqrt(2*math.Pi), float64(d))
		rule.Weights[j] = cell * math.Exp(-linalg.Dot(node, node)/2)
	}
	return Rule{rule.Nodes.Times(Mirror(d).Matrix()), rule.Weights}
}

// Mirror returns a slanted reflection. A lattice that is not aligned with a sharp bend
// meets it at every phase, so that its errors there mostly cancel.
func Mirror(d int) linalg.Square {
	normal := make([]float64, d)
	for i := range normal {
		normal[i] = math.Pow(0.5437, float64(i*(i+1)/2)) // any ratios will do that are far from simple fractions
	}
	return linalg.Scalar(d, 1).Full().AddOuter(-2/linalg.Dot(normal, normal), normal, normal)
}

// Antithetic returns pairs of random nodes ±x, at least 2d of them, adjusted to have
// the identity as their covariance. The rule is exact for cubics.
func Antithetic(d, pairs int) Rule {
	pairs = max(pairs, 2*d)
	half := linalg.New(d, pairs)
	rng.New(0).NormalColumns(half)
	// Twice as many normal vectors as dimensions are linearly independent.
	spread, _ := linalg.Dense(half.TimesT(half)).Scale(1 / float64(pairs)).Cholesky()
	return mirrored(spread.Whitener().Matrix().Times(half).T())
}

// Axes returns the smallest rule that is exact for cubics: ±√d along each axis.
func Axes(d int) Rule { return mirrored(linalg.Scalar(d, math.Sqrt(float64(d))).Matrix()) }

func mirrored(half linalg.Matrix) Rule {
	nodes := linalg.View(append(linalg.Scale(-1, half.Data), half.Data...), half.Cols)
	return Rule{nodes, linalg.Scalar(nodes.Rows, 1/float64(nodes.Rows)).Data}
}

// Points returns the nodes carried to the law N(mean, root·rootᵀ), one in each row.
func (r Rule) Points(mean []float64, root linalg.Square) linalg.Matrix {
	points := linalg.New(r.Nodes.Cols, r.Nodes.Rows)
	root.Apply(points, r.Nodes.T())
	kernel.Affine(points, points, nil, nil, mean)
	return points.T()
}
