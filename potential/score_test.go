package potential_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
)

func given(t *testing.T, model *potential.Model, rows, starts []float64) []potential.Score {
	dst := make([]potential.Score, len(rows)/model.Width())
	check(t, model.ScoreGiven(dst, rows, starts))
	return dst
}

func TestScoreGivenIsTheDensityOfTheEndLaw(t *testing.T) {
	for name, model := range kinds() {
		y, want := []float64{0.3, 0.1, -1}, 0.0
		for _, c := range model.Bridge().EndLaw(start) {
			factor := must(c.Covariance.Cholesky())
			want += math.Exp(c.LogWeight - (factor.Inverse().Quad(linalg.Add(y, -1, c.Mean))+factor.LogDet()+3*math.Log(2*math.Pi))/2)
		}
		expect.Value(t, name, given(t, model, y, start)[0].LogDensity, math.Log(want), 1e-12)
	}
}

// bruteForce returns log ρ_T(y) for a model in one dimension, by the trapezoid rule over
// the starts. Each round narrows the range to where the last found the integrand alive.
func bruteForce(t *testing.T, model *potential.Model, y float64) (logDensity float64) {
	lo, hi := -1e5, 1e5
	for _, n := range []int{100, 100, 100, 100, 100, 3000} {
		h, starts, logs := (hi-lo)/float64(n), make([]float64, n), make([]float64, n)
		for i := range starts {
			starts[i] = lo + h*float64(i)
		}
		for i, s := range given(t, model, slices.Repeat([]float64{y}, n), starts) {
			logs[i] = s.LogDensity - starts[i]*starts[i]/2
		}
		top, sum := slices.Max(logs), 0.0
		lo, hi = hi, lo
		for i, v := range logs {
			if v > top-35 {
				sum, lo, hi = sum+math.Exp(v-top), min(lo, starts[i]-h), max(hi, starts[i]+h)
			}
		}
		logDensity = top + math.Log(sum*h/math.Sqrt(2*math.Pi))
	}
	return logDensity
}

// product returns the model of d independent coordinates, whose density is known from
// that of one. Coordinates past the third have only the first component.
func product(p ou.Process, line potential.Mixture, d int) (model *potential.Model, factors []*potential.Model) {
	mixture := potential.Mixture{{}}
	for i := range d {
		if i == 3 {
			line = line[:1]
		}
		var longer potential.Mixture
		for _, a := range mixture {
			for _, b := range line {
				variances := slices.Concat(a.Covariance.Data, b.Covariance.Data)
				longer = append(longer, potential.Component{LogWeight: a.LogWeight + b.LogWeight, Mean: slices.Concat(a.Mean, b.Mean), Covariance: linalg.Diagonal(variances)})
			}
		}
		mixture, factors = longer, append(factors, plainModel(p, line))
	}
	return plainModel(ou.Isotropic(d, p.B, p.M[0], p.Sigma.Data[0], p.T), mixture), factors
}

func pair(gap, logOdds, variance float64) potential.Mixture {
	return potential.Mixture{
		{Mean: []float64{-gap / 2}, Covariance: linalg.Scalar(1, variance)},
		{LogWeight: logOdds, Mean: []float64{gap / 2}, Covariance: linalg.Scalar(1, 0.6*variance)},
	}
}

func TestScoreErrorIsHonest(t *testing.T) {
	expect.Long(t)
	for name, c := range map[string]struct {
		process ou.Process
		line    potential.Mixture
	}{
		"long":           {ou.Isotropic(1, 1, 0.3, 4, 7), pair(2, 0.5, 0.2)},
		"nearly long":    {ou.Isotropic(1, 1, 0.3, 1, 4), pair(2, 0.5, 0.2)},
		"middling":       {ou.Isotropic(1, 1, 0.3, 1, 2), pair(2, 0.5, 0.2)},
		"short":          {ou.Isotropic(1, 1, 0.3, 1, 0.5), pair(2, 0.5, 0.2)},
		"Brownian":       {ou.Isotropic(1, 0, 0, 0.1, 1), pair(2, 0.5, 0.05)},
		"little noise":   {ou.Isotropic(1, 0, 0, 1e-3, 1), pair(2, 0.5, 5e-4)},
		"sharp":          {ou.Isotropic(1, 0, 0, 0.2, 1), pair(2, 0.5, 1e-4)},
		"rare and sharp": {ou.Isotropic(1, 0, 0, 0.4, 1), pair(2, -28, 1e-10)},
	} {
		for _, d := range []int{1, 2, 3, 6} {
			model, factors := product(c.process, c.line, d)
			rows := linalg.View(sample(t, model.CommonNoise(), 8), d)
			rows.Row(0)[0], rows.Row(1)[0], rows.Row(2)[0], rows.Row(3)[0] = 0, 1, 4, -30
			for i, s := range scores(t, model, rows.Data) {
				want, what := 0.0, fmt.Sprint(name, " at ", rows.Row(i))
				for j, factor := range factors {
					want += bruteForce(t, factor, rows.At(i, j))
				}
				expect.Value(t, what, s.LogDensity, want, 2*s.Error+1e-9)
				if i > 3 {
					expect.Value(t, what+": error", s.Error, 0, map[int]float64{1: 1e-4, 2: 2e-4, 3: 0.03, 6: 0.2}[d])
				}
			}
		}
	}
}

func TestScoreOfFullModelsAgainstALattice(t *testing.T) {
	rule := quad.Lattice(3, 0.25, 7)
	for name, model := range kinds() {
		rows := sample(t, model, 2)
		for i, s := range scores(t, model, rows) {
			want := 0.0
			for j, g := range given(t, model, slices.Repeat(rows[3*i:][:3], rule.Nodes.Rows), rule.Nodes.Data) {
				want += rule.Weights[j] * math.Exp(g.LogDensity)
			}
			expect.Value(t, name, s.LogDensity, math.Log(want), min(s.Error+1e-8, 1e-5))
		}
	}
}

func TestDensityIntegratesToOneInTheDatasUnits(t *testing.T) {
	frames := map[string]potential.Frame{
		"scaled":  {Center: []float64{1e5, 0}, Scale: []float64{500, 1e-3}},
		"offset":  {Center: []float64{1.7e9, -3}, Scale: []float64{1, 2}},
		"turned":  {Center: []float64{1, 2}, Scale: []float64{3, 4}, Basis: linalg.View([]float64{0.9, 0.6, -0.6, 0.9}, 2)},
		"dropped": {Center: []float64{1, 2}, Scale: []float64{3, 4}, Basis: linalg.View([]float64{0.9, -0.8}, 2), Residual: 0.3},
	}
	const side, h = 56, 0.25
	for name, frame := range frames {
		var rows []float64
		for i := range side * side {
			rows = append(rows, frame.Center[0]+frame.Scale[0]*h*float64(i/side-side/2), frame.Center[1]+frame.Scale[1]*h*float64(i%side-side/2))
		}
		for _, horizon := range []float64{0.7, 8} {
			d, mass := frame.Dim(), 0.0
			model := inFrame(frame, plainModel(ou.Isotropic(d, 1, 0.2, 1.5, horizon), mixtureOf(d, 3, 1, 0.2, true)))
			for _, s := range scores(t, model, rows) {
				mass += math.Exp(s.LogDensity) * h * h * frame.Scale[0] * frame.Scale[1]
			}
			expect.Value(t, fmt.Sprint(name, ": mass at T = ", horizon), mass, 1, 1e-5)
		}
	}
}

func TestTail(t *testing.T) {
	q := &potential.Quantiles{Probabilities: []float64{0.01, 0.5, 0.9}, Scores: []float64{-5, -2, -1}}
	check(t, q.Validate())
	for score, want := range map[float64]float64{-6: 0.01 / math.E, -5: 0.01, -1.5: 0.7, 0: 1} {
		expect.Value(t, "tail", q.Tail(score), want, 1e-12)
	}
	model := kinds()["diagonal"]
	if tail := scores(t, model, start)[0].Tail; !math.IsNaN(tail) {
		t.Errorf("a model without held-out scores gave the tail %g", tail)
	}
	model.Fit = &potential.Record{HeldOut: q}
	s := scores(t, model, start)[0]
	expect.Value(t, "a score's tail", s.Tail, q.Tail(s.LogDensity), 0)
}
