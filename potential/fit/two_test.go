package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/fit"
)

// conditionalKL returns the mean KL from one model's end point to another's, given a normal start.
func conditionalKL(t *testing.T, exact, fitted *potential.Model) (kl float64) {
	const n = 6000
	starts := normals(n, exact.Width(), 2)
	ends := transport(t, exact, starts, 1, 5)
	for sign, model := range map[float64]*potential.Model{1: exact, -1: fitted} {
		given := make([]potential.Score, n)
		check(t, model.ScoreGiven(given, ends.Rows, starts.Rows))
		for _, s := range given {
			kl += sign * s.LogDensity / n
		}
	}
	return kl
}

func TestAKnownBridgeIsRecovered(t *testing.T) {
	const n = 6000
	for name, process := range map[string]ou.Process{
		"Brownian": ou.Isotropic(2, 0, 0, 1, 1),
		"pulled":   {B: 0.8, M: []float64{0.5, -1}, Sigma: linalg.Square{N: 2, Data: []float64{1.2, 0.5, 0.5, 1}}, T: 1},
	} {
		exact, source := truth(t, process, 0.2), normals(n, 2, 1)
		result := learn(t, transport(t, exact, normals(n, 2, 3), 1, 4), fit.Options{
			From: &source, Scaling: fit.ScaleNone, B: &process.B, M: process.M, Sigma: process.Sigma,
		})
		expect.Value(t, name+": KL", conditionalKL(t, exact, result.Model), 0, 0.01)
	}
}

// The starts that choose a component make its end points correlated, though its potential is not.
func TestALargeBridgeKeepsADiagonalPotential(t *testing.T) {
	expect.Long(t)
	const n, d = 20_000, 16
	centres := slices.Collect(slices.Chunk(linalg.Scale(1.25, normals(5, d, 6).Rows), d))
	source := normals(n, d, 1)
	options := fit.Options{From: &source, Eps: 0.4, Scaling: fit.ScaleNone}
	told := options
	told.Components, told.Covariance = 5, fit.Diagonal
	target := mapRows(normals(n, d, 2), func(i int, row []float64) []float64 { return linalg.Add(centres[i%5], 0.6, row) })
	exact := learn(t, target, told).Model
	result := learn(t, transport(t, exact, normals(n, d, 3), 1, 4), options)
	expect.Value(t, "KL", conditionalKL(t, exact, result.Model), 0, 0.015)
}

func TestShiftingOneTableShiftsTheResult(t *testing.T) {
	source, target := normals(600, 2, 1), blobs(600, 2, three...)
	shift := func(_ int, row []float64) []float64 { return linalg.Add(row, 1, []float64{1e4, -20}) }
	options := fit.Options{From: &source, Components: 3, Covariance: fit.Diagonal}
	plain := fit.Table{Rows: means(t, learn(t, target, options).Model, source.Rows), Width: 2}
	shifted := means(t, learn(t, mapRows(target, shift), options).Model, source.Rows)
	expect.Value(t, "the change", gap(shifted, mapRows(plain, shift).Rows), 0, 1e-6)
}

func TestAWildRowLeavesTheTransportAlone(t *testing.T) {
	source, target := normals(600, 2, 1), blobs(600, 2, three...)
	want := means(t, learn(t, target, fit.Options{From: &source}).Model, source.Rows)
	spoil := func(table fit.Table) *fit.Table {
		return &fit.Table{Rows: slices.Insert(slices.Clone(table.Rows), 10, 0, 1e6), Width: 2}
	}
	result := learn(t, *spoil(target), fit.Options{From: spoil(source)})
	if !slices.Equal(result.Wild, []int{5}) || !slices.Equal(result.WildSource, []int{5}) {
		t.Errorf("wild rows %v and %v", result.Wild, result.WildSource)
	}
	expect.Value(t, "the change", gap(means(t, result.Model, source.Rows), want), 0, 1e-6)
}

func TestLittleNoiseGivesAMap(t *testing.T) {
	source := normals(2000, 1, 1)
	target := mapRows(normals(2000, 1, 2), func(_ int, row []float64) []float64 { return []float64{row[0] + 5} })
	for _, eps := range []float64{1e-3, 1e-6, 1e-12} {
		result := learn(t, target, fit.Options{From: &source, Eps: eps})
		expect.Value(t, "the error of the map", gap(means(t, result.Model, []float64{-1, 0, 1}), []float64{4, 5, 6}), 0, 0.15)
		expect.Value(t, "the noise", result.Noise[0]/math.Sqrt(eps), 1, 0.2)
	}
}

func TestAnnealingReachesSeparateModes(t *testing.T) {
	source, target := normals(1500, 2, 1), blobs(1500, 2, three...)
	model := learn(t, target, fit.Options{From: &source, Eps: 0.001, Components: 3, Covariance: fit.Diagonal}).Model
	ends := linalg.View(transport(t, model, source, 1, 3).Rows, 2)
	for _, centre := range three {
		near := 0.0
		for i := range ends.Rows {
			if gap(ends.Row(i), centre) < 1.5 {
				near++
			}
		}
		expect.Value(t, "the share of a mode", near/1500, 1.0/3, 0.02)
	}
}

func TestViaFollowsAnUnevenPace(t *testing.T) {
	expect.Long(t)
	early, via, late := blobs(800, 1, []float64{0, 0}), blobs(800, 2, []float64{1.5, 0}), blobs(800, 3, []float64{6, 0})
	for _, ends := range [][2]fit.Table{{early, late}, {late, early}} {
		result := learn(t, ends[1], fit.Options{From: &ends[0], Via: &via, At: 0.5, Components: 1})
		fresh := blobs(2000, 4, linalg.View(ends[0].Rows, 2).T().MulVec(linalg.Scalar(800, 1.0/800).Data))
		halfway := transport(t, result.Model, fresh, 0.5, 5)
		expect.Value(t, "the distance of new rows from a new middle table", distance.Energy(halfway.Rows, blobs(2000, 6, []float64{1.5, 0}).Rows, 2), 0, 0.03)
	}
}

func TestViaFindsTheNoise(t *testing.T) {
	expect.Long(t)
	// Between two standard normals, a Brownian bridge with ε = 4 swells halfway to a variance of 1.62.
	source, target := normals(1500, 2, 1), normals(1500, 2, 2)
	options := fit.Options{From: &source, Components: 1, Scaling: fit.ScaleNone, Eps: 4, B: new(0.0)}
	via := transport(t, learn(t, target, options).Model, normals(1500, 2, 3), 0.5, 4)
	options.Eps, options.Via, options.At = 0, &via, 0.5
	expect.Value(t, "ε", learn(t, target, options).Model.Bridge().Process().Sigma.At(0, 0), 4, 1)
}
