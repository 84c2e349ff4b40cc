package theory

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// A law gives the entry in row i and column j of a table, from the one before it.
type law func(r *rand.Rand, i, j int, previous float64) float64

func (l law) table(n, d int, seed uint64) fit.Table {
	r, rows, previous := rand.New(rand.NewPCG(seed, 0)), make([]float64, n*d), 0.0
	for i := range rows {
		previous = l(r, i/d, i%d, previous)
		rows[i] = previous
	}
	return fit.Table{Rows: rows, Width: d}
}

var (
	gaussian law = func(r *rand.Rand, _, _ int, _ float64) float64 { return r.NormFloat64() }
	skewed   law = func(r *rand.Rand, _, _ int, _ float64) float64 { return r.ExpFloat64() + r.ExpFloat64() }
	cauchy   law = func(r *rand.Rand, _, _ int, _ float64) float64 { return r.NormFloat64() / r.NormFloat64() }
	chained  law = func(r *rand.Rand, _, j int, previous float64) float64 {
		return 0.95*float64(min(j, 1))*previous + r.NormFloat64()
	}
)

// shifted is Gaussian, but every so many rows lie away from the others.
func shifted(every int, away float64) law {
	return func(r *rand.Rand, i, _ int, _ float64) float64 {
		return r.NormFloat64() + away*float64(1-min(1, i%every))
	}
}

func grid(n int) fit.Table {
	var v potential.Mixture
	for k := range 25 {
		v = append(v, potential.Component{Mean: []float64{float64(k/5*3 - 6), float64(k%5*3 - 6)}, Covariance: linalg.Scalar(2, 0.1)})
	}
	rows := make([]float64, 2*n)
	v.Sample(rows, rng.New(1))
	return fit.Table{Rows: rows, Width: 2}
}

func assessFit(t *testing.T, table fit.Table, options fit.Options) *Assessment {
	options.Plain = true
	return must(Assess(must(fit.Learn(t.Context(), table, options)).Model, table.Rows))
}

func TestConditions(t *testing.T) {
	expect.Long(t)
	for name, c := range map[string]struct {
		table   fit.Table
		options fit.Options
		failed  []Condition
	}{
		"one Gaussian":    {table: gaussian.table(500, 1, 1)},
		"25 Gaussians":    {table: grid(1000)},
		"skewed":          {table: skewed.table(600, 2, 1)},
		"a rare far mode": {table: shifted(200, 40).table(1000, 1, 1)},
		"a wild row":      {table: shifted(1000, 1e9).table(500, 2, 1)},
		"50 dimensions":   {table: gaussian.table(100, 50, 1)},
		"correlated":      {table: chained.table(300, 6, 1)},
		"few rows":        {table: gaussian.table(5, 3, 1)},
		"a basis":         {chained.table(300, 6, 1), fit.Options{PCA: 2}, nil},
		"own units":       {grid(1000), fit.Options{Scaling: fit.ScaleNone, Components: 25}, nil},
		"stationary":      {gaussian.table(200, 2, 1), fit.Options{Objective: fit.Stationary, Components: 1}, nil},

		"the paper's noise": {grid(1000), fit.Options{Scaling: fit.ScaleNone, Components: 25, Eps: 0.1}, []Condition{BoundedAbove}},
		"a short horizon":   {gaussian.table(200, 2, 1), fit.Options{Components: 1, T: 4}, []Condition{LongHorizon}},
		"off centre":        {skewed.table(300, 2, 1), fit.Options{Scaling: fit.ScaleNone}, []Condition{Centred}},
		"Cauchy":            {cauchy.table(1000, 1, 1), fit.Options{}, []Condition{LightTails}},
		"Brownian":          {gaussian.table(200, 1, 1), fit.Options{Components: 1, B: new(0.0)}, []Condition{MeanReverts}},
		"two tables":        {gaussian.table(200, 1, 1), fit.Options{Components: 1, B: new(1.0), From: new(skewed.table(200, 1, 1))}, []Condition{NormalStart}},
	} {
		a := assessFit(t, c.table, c.options)
		if !slices.Equal(a.Failed, c.failed) || a.Holds() != (c.failed == nil) {
			t.Errorf("%s: the conditions %v fail, want %v: %+v", name, a.Failed, c.failed, a)
		}
		if defined := a.Inside() && !a.Fails(BoundedAbove); linalg.Finite(a.Upsilon(1000, 0.05)) != defined {
			t.Errorf("%s: Υ is %g", name, a.Upsilon(1000, 0.05))
		}
		if wild := name == "a wild row"; wild && !slices.Equal(a.Wild, []int{0}) || a.Rows+len(a.Wild) != len(c.table.Rows)/c.table.Width {
			t.Errorf("%s: %d rows are used, and %v are wild", name, a.Rows, a.Wild)
		}
	}
}

func TestEstimates(t *testing.T) {
	truth := Truth()
	rows := must(draw(truth, 20_000, rng.New(1)))
	a := must(Assess(truth, rows))
	if !a.Holds() {
		t.Errorf("the built-in truth fails the conditions %v", a.Failed)
	}
	expect.Value(t, "ρ_max", math.Exp(a.LogDensityMax), 0.2/(2*math.Pi*math.Sqrt(0.09*0.06)), 0.002)
	r := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		u := normals(r, 2, 3*r.Float64())
		growth, _ := meanOf(mapped(linalg.View(rows, 2).MulVec(u), math.Exp))
		if math.Log(growth) > a.V*a.V*linalg.Dot(u, u)/2+0.03*math.Sqrt(linalg.Dot(u, u)) {
			t.Errorf("v = %g is too small for u = %g", a.V, u)
		}
	}

	// Rows that the model does not describe raise v, even along a slanted axis.
	for i := 0; i < len(rows); i += 2 {
		rows[i] = 30 * r.NormFloat64()
		rows[i+1] = -rows[i]
	}
	a = must(Assess(truth, rows))
	expect.Value(t, "v of wide rows", a.V, 30*math.Sqrt2, 1)
	expect.Value(t, "the horizon they need", a.HorizonNeeded, potential.HorizonNeeded(a.Process, a.V*a.V), 1e-12)
	if !a.Fails(LongHorizon) {
		t.Error("the horizon is long enough for rows 30 times as wide")
	}
	for _, bad := range [][]float64{nil, {1, 2}, {1, 2, 3, math.Inf(1)}} {
		if _, err := Assess(truth, bad); err == nil {
			t.Errorf("the rows %g are accepted", bad)
		}
	}
}

func TestHeavyTailsAreToldFromFarModes(t *testing.T) {
	for seed := range uint64(20) {
		for _, n := range []int{100, 1000, 5000} {
			for i, l := range []law{gaussian, skewed, shifted(100, 50), shifted(20, 50), cauchy} {
				index := tailIndex(l.table(n, 1, seed).Rows)
				if heavy := i == 4; plainlyHeavy(index, n) != heavy && (!heavy || n > 100) {
					t.Errorf("law %d, %d rows, seed %d: the tail index is %.2f", i, n, seed, index)
				}
			}
		}
	}
}

func TestVarianceProxyBoundsTheGeneratingFunction(t *testing.T) {
	r, closest := rand.New(rand.NewPCG(3, 4)), 0.0
	for trial := range 200 {
		d := 1 + trial%3
		law := make(potential.Mixture, 2+r.IntN(4))
		for k := range law {
			law[k] = potential.Component{LogWeight: 4 * r.NormFloat64(), Mean: normals(r, d, 5), Covariance: randomCovariance(r, d, true, 1)}
		}
		proxy, center := varianceProxy(law), law.Mean()
		for range 50 {
			u, tilted := normals(r, d, math.Pow(10, 4*r.Float64()-2.5)), slices.Clone(law)
			for k, c := range law {
				tilted[k].LogWeight += linalg.Dot(u, linalg.Add(c.Mean, -1, center)) + c.Covariance.Quad(u)/2
			}
			closest = max(closest, (tilted.LogMass()-law.LogMass())/(proxy*linalg.Dot(u, u)/2))
		}
	}
	if !(closest > 0.9 && closest <= 1+1e-6) {
		t.Errorf("the generating function reaches %g times its bound", closest)
	}
}
