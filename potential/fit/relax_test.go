package fit_test

import (
	"errors"
	"math"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/normal"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
)

// twoStates has rows about 0 and about 4 + shift, with the given share in the second state.
func twoStates(n int, seed uint64, share, shift, spread float64) fit.Table {
	return mapRows(normals(n, 1, seed), func(i int, row []float64) []float64 {
		return []float64{4*math.Floor(share+float64(i%100)/100+1e-9) + shift + spread*row[0]}
	})
}

// sinkhorn solves the relaxed problem on a grid, for Brownian noise ε and the charge ρ on one
// side. It returns each node's growth and mean end point.
func sinkhorn(grid, source, target []float64, eps, rho float64, side fit.Relax) (growth, mean []float64) {
	n := len(grid)
	steps := linalg.New(n, n)
	for i, x := range grid {
		for j, y := range grid {
			steps.Row(i)[j] = math.Exp(-(x - y) * (x - y) / (2 * eps))
		}
	}
	a, b := make([]float64, n), linalg.Scalar(n, 1).Data
	power := rho / (1 + rho)
	for range 3000 {
		for i, v := range steps.MulVec(b) {
			if a[i] = source[i] / v; side == fit.RelaxSource {
				a[i] = source[i] * math.Pow(v, -power)
			}
		}
		for j, v := range steps.MulVec(a) {
			if b[j] = target[j] / v; side == fit.RelaxTarget {
				b[j] = math.Pow(b[j], power)
			}
		}
	}
	mass, first := steps.MulVec(b), steps.MulVec(linalg.Diagonal(grid).MulVec(b))
	for i := range grid {
		growth, mean = append(growth, a[i]*mass[i]/source[i]), append(mean, first[i]/mass[i])
	}
	return linalg.Scale(kernel.Sum(source)/linalg.Dot(a, mass), growth), mean
}

func TestARelaxedBridgeMatchesAGrid(t *testing.T) {
	expect.Long(t)
	const eps, reach, spread = 0.5, 1.5, 0.7
	var grid, from, to []float64
	density := func(x, share, shift float64) float64 {
		return (1-share)*normal.Density((x-shift)/spread) + share*normal.Density((x-4-shift)/spread)
	}
	for i := range 140 {
		x := float64(i)/10 - 5
		grid, from, to = append(grid, x), append(from, density(x, 0.5, 0)), append(to, density(x, 0.8, 0.5))
	}
	nodes := []int{45, 50, 55, 85, 90, 95}
	source, target, probes := twoStates(20_000, 1, 0.5, 0, spread), twoStates(20_000, 2, 0.8, 0.5, spread), linalg.Pick(grid, nodes)
	for _, side := range []fit.Relax{fit.RelaxSource, fit.RelaxTarget} {
		result := learn(t, target, fit.Options{From: &source, Scaling: fit.ScaleNone, Eps: eps, Relax: side, Reach: reach})
		growth, mean := sinkhorn(grid, from, to, eps, reach*reach/eps, side)
		expect.Near(t, "mean end points", means(t, result.Model, probes), linalg.Pick(mean, nodes), 0.06)
		if len(result.Parts) != 2 || result.Parts[0].Center[0] < 3 || result.Parts[0].Growth < 1.2 || result.Mismatch > 5 {
			t.Errorf("the parts are %+v, and the mismatch is %.1f", result.Parts, result.Mismatch)
		}
		got := make([]float64, len(probes))
		if err := result.Model.Growth(got, probes); side == fit.RelaxSource {
			expect.Near(t, "growth", got, linalg.Pick(growth, nodes), 0.05)
		} else if !errors.Is(err, potential.ErrNoGrowth) {
			t.Errorf("growth of a relaxed target: %v", err)
		}
	}
}

func TestAChangeOfProportionsMovesNoRowWhenRelaxed(t *testing.T) {
	expect.Long(t)
	source, target := twoStates(3000, 1, 0.5, 0, 0.4), twoStates(3000, 2, 0.8, 0.3, 0.4)
	for side, want := range map[fit.Relax]float64{fit.NoRelax: 0.8, fit.RelaxSource: 0.5, fit.RelaxTarget: 0.5} {
		ends := transport(t, learn(t, target, fit.Options{From: &source, Relax: side, Reach: 0.6 * float64(min(1, side))}).Model, source, 1, 3)
		expect.Value(t, "the share that ends high", shareOf(ends.Rows, func(v float64) bool { return v > 2.15 }), want, 0.02)
	}
}
