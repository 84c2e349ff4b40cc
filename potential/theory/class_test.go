package theory

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func normals(r *rand.Rand, n int, scale float64) []float64 {
	return mapped(make([]float64, n), func(float64) float64 { return scale * r.NormFloat64() })
}

// randomCovariance has eigenvalues between 0.05·most and most.
func randomCovariance(r *rand.Rand, d int, full bool, most float64) linalg.Square {
	c := linalg.Diagonal(mapped(make([]float64, d), func(float64) float64 { return most * (0.05 + 0.95*r.Float64()) }))
	if !full {
		return c
	}
	_, rotation := linalg.Square{N: d, Data: normals(r, d*d, 1)}.Sandwich(linalg.Scalar(d, 1)).Eigen()
	return rotation.Sandwich(c)
}

// randomBridge has a potential that is bounded above, sometimes barely.
func randomBridge(r *rand.Rand, d int, fullNoise, full bool) *potential.Bridge {
	p := ou.Process{B: math.Exp(r.NormFloat64()), M: normals(r, d, 1), Sigma: randomCovariance(r, d, fullNoise, math.Exp(2*r.NormFloat64())), T: 8 * r.Float64()}
	values, _ := p.Sigma.Eigen()
	v := make(potential.Mixture, 1+r.IntN(4))
	for k := range v {
		v[k] = potential.Component{LogWeight: 3 * r.NormFloat64(), Mean: normals(r, d, 2), Covariance: randomCovariance(r, d, full, 0.999*slices.Min(values)*p.Spread(p.T))}
	}
	return must(potential.NewBridge(p, v))
}

// member returns the θ that lies at move(), from −1 to 1, along each side of the box, and its bridge.
func member(bridge *potential.Bridge, move func() float64) (theta []float64, moved *potential.Bridge) {
	p, d, diagonal := bridge.Process(), bridge.Dim(), bridge.Mixture().IsDiagonal()
	base, terms := noiseOf(p).Inverse().Scale(1/p.Spread(p.T)), must(termsOf(bridge))
	highest := slices.IndexFunc(terms, func(b term) bool { return b.height == 0 })
	var v potential.Mixture
	for k, b := range terms {
		if k != highest {
			b.height += move()
			theta = append(theta, b.height)
		}
		center, curvature := mapped(b.center, func(x float64) float64 { return x + move()*b.centerRadius }), linalg.Dense(b.curvature.Matrix())
		theta = append(theta, center...)
		for i := range d {
			for j := i; j < d && (j == i || !diagonal); j++ {
				entry := curvature.At(i, j) + move()*b.curvatureRadius
				curvature.Data[i*d+j], curvature.Data[j*d+i], theta = entry, entry, append(theta, entry)
			}
		}
		// Divide the term by the quadratic part of ψ, and match the two at the component's mean.
		precision := must(curvature.Add(1, base).Cholesky())
		mean := precision.Solve(linalg.Add(curvature.MulVec(center), 1, base.MulVec(p.M)))
		peak := b.height - curvature.Quad(linalg.Add(mean, -1, center))/2 - base.Quad(linalg.Add(mean, -1, p.M))/2
		v = append(v, potential.Component{LogWeight: peak - precision.LogDet()/2, Mean: mean, Covariance: precision.Inverse()})
	}
	return theta, must(potential.NewBridge(p, v))
}

// testPoints lie at every scale from 0.01 to 10,000, and on the centres of the terms.
func testPoints(r *rand.Rand, bridge *potential.Bridge) (points []float64) {
	for range 200 {
		points = append(points, normals(r, bridge.Dim(), math.Pow(10, 6*r.Float64()-2))...)
	}
	for _, b := range must(termsOf(bridge)) {
		points = append(points, b.center...)
	}
	return append(points, bridge.Process().M...)
}

func TestClassBoundsHoldAcrossTheBox(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	anywhere, corner := func() float64 { return 2*r.Float64() - 1 }, func() float64 { return float64(2*r.IntN(2) - 1) }
	var closest [3]float64 // how near each of the three bounds comes to being met
	for trial := range 160 {
		d := []int{1, 2, 3, 5}[trial%4]
		bridge := randomBridge(r, d, trial&4 > 0, trial&8 > 0)
		class, p, points := must(NewClass(bridge)), bridge.Process(), testPoints(r, bridge)
		precision, rule := noiseOf(p).Inverse(), quad.Normal(d, 1024)
		longRun := rule.Points(p.M, noiseOf(p).L.Scale(1/math.Sqrt(2*p.B)))
		psiOf := func(b *potential.Bridge) []float64 { // with 𝒯_∞ψ = 0
			psi, atNodes := make([]float64, len(points)/d), make([]float64, longRun.Rows)
			b.Psi(psi, points)
			b.Psi(atNodes, longRun.Data)
			return linalg.Add(psi, -linalg.Dot(rule.Weights, atNodes), linalg.Scalar(len(psi), 1).Data)
		}
		var lastTheta, lastPsi []float64
		for i, move := range []func() float64{func() float64 { return 0 }, anywhere, corner, corner} {
			theta, moved := member(bridge, move)
			if len(theta) != class.D || maxAbs(theta) > class.R*(1+1e-12) {
				t.Fatalf("trial %d: θ has %d entries up to %g, where D is %d and R is %g", trial, len(theta), maxAbs(theta), class.D, class.R)
			}
			psi := psiOf(moved)
			if i == 0 {
				for j, own := range psiOf(bridge) {
					expect.Value(t, "ψ at the middle of the box", psi[j], own, 1e-6*(class.M+math.Abs(own)))
				}
				lastTheta, lastPsi = theta, psi
			}
			step := maxAbs(linalg.Add(theta, -1, lastTheta))
			for j, value := range psi {
				x := points[j*d:][:d]
				for which, share := range [...]float64{
					value / class.M,
					-value / (class.Lambda*precision.Quad(linalg.Add(x, -1, p.M)) + class.M),
					math.Abs(value-lastPsi[j]) / (class.L*(1+linalg.Dot(x, x))*step + 1e-300),
				} {
					if closest[which] = max(closest[which], share); !(share <= 1) {
						t.Fatalf("trial %d: at %g, ψ reaches %g times bound %d", trial, x, share, which)
					}
				}
			}
			lastTheta, lastPsi = theta, psi
		}
	}
	if closest[0] < 0.3 || closest[1] < 0.3 || closest[2] < 0.01 {
		t.Errorf("ψ reaches only %.2g of its upper, lower and Lipschitz bounds", closest)
	}
}

// With b = ½, Σ = 2 and a long horizon, N(0, 1) gives ψ = −x²/4 + ½: one term with A = ½,
// whose centre may move by √2 and whose q has the mean 1.
func TestClassOfOneGaussian(t *testing.T) {
	v := potential.Mixture{{Mean: []float64{0}, Covariance: linalg.Scalar(1, 1)}}
	c := must(NewClass(must(potential.NewBridge(ou.Isotropic(1, 0.5, 0, 2, 100), v))))
	expect.Near(t, "Λ, M, D, R and L", []float64{c.Lambda, c.M, float64(c.D), c.R, c.L}, []float64{1.5, 5, 2, math.Sqrt2, 10 + 3*math.Sqrt(3)}, 1e-12)

	for want, p := range map[error]ou.Process{ErrUnbounded: ou.Isotropic(1, 0.5, 0, 0.99, 100), ou.ErrNoStationaryLaw: ou.Isotropic(1, 0, 0, 2, 100)} {
		if _, err := NewClass(must(potential.NewBridge(p, v))); !errors.Is(err, want) {
			t.Errorf("got the error %v, want %v", err, want)
		}
	}
}

// The expected values were worked out from the paper's formulas in 40-digit arithmetic.
func TestUpsilonAndK(t *testing.T) {
	c := Class{Process: ou.Isotropic(3, 2, 0, 1, 3.5), Lambda: 40, M: 25, R: 7, L: 900, D: 34}
	expect.Value(t, "Υ", c.Upsilon(1e4, 0.05), 111.2029967499062, 1e-10)
	expect.Value(t, "the order of the approximation", c.ApproximationOrder(), 0.03948564737115488, 1e-14)
	expect.Value(t, "𝒦", math.Exp(c.Process.LogK(3.5)), 1.023669936251359, 1e-13)
	c.M = 2 // now log Λ is the larger
	expect.Value(t, "Υ", c.Upsilon(500, 0.2), 1034.200939772643, 1e-9)

	for _, level := range []float64{100, 1, 1e-3} {
		if n := c.RowsFor(level, 0.05); c.Upsilon(n, 0.05) > level || c.Upsilon(n-1, 0.05) <= level {
			t.Errorf("Υ does not first reach %g at n = %g", level, n)
		}
	}
	expect.Value(t, "Υ where n is beyond whole numbers", c.Upsilon(c.RowsFor(1e-30, 0.05), 0.05), 1e-30, 1e-42)
	if easy, never := c.RowsFor(1e9, 0.05), c.RowsFor(1e-300, 0.05); easy != 8 || !math.IsInf(never, 1) {
		t.Errorf("the extreme levels need %g and %g rows", easy, never)
	}
}
