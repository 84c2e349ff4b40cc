package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit"
)

func TestOneRowWithNearlyAllTheWeight(t *testing.T) {
	table := normals(50, 2, 1)
	table.Weights = slices.Repeat([]float64{1}, 50)
	table.Weights[7] = 1e8
	drawn := sample(t, learn(t, table, fit.Options{}).Model, 1, 2)
	expect.Value(t, "the distance of a sample from it", gap(drawn.Rows, table.Rows[14:16]), 0, 0.05)
}

func TestWeightsOfAnySize(t *testing.T) {
	for _, size := range []float64{1e-130, 1e130} {
		table := normals(50, 2, 1)
		table.Rows = linalg.Scale(size, table.Rows)
		want := learn(t, table, fit.Options{}).Model.Fit.Loss
		table.Weights = slices.Repeat([]float64{size}, 50)
		expect.Value(t, "loss", learn(t, table, fit.Options{}).Model.Fit.Loss, want, 1e-6)
	}
}

func TestMostOfATableIsNotWild(t *testing.T) {
	table := normals(200, 1, 1)
	table.Rows = append(table.Rows, slices.Repeat([]float64{-9999}, 300)...)
	result := learn(t, table, fit.Options{Plain: true})
	if len(result.Wild) > 0 {
		t.Errorf("%d of 500 rows were set aside", len(result.Wild))
	}
	expect.Value(t, "the mean", result.Model.Bridge().Mixture().Mean()[0], 0, 0.05)
}

func TestHeldOutRowTooRemoteToMeasure(t *testing.T) {
	table := mapRows(normals(40, 2, 1), func(_ int, row []float64) []float64 { return []float64{row[0], 0} })
	table.Rows[1] = 1e30
	learn(t, table, fit.Options{Scaling: fit.ScaleNone, Components: 1})
}

func TestHeldOutLossOfARareIndicatorIsExplained(t *testing.T) {
	for flagged, explained := range map[int]bool{1: true, 100: false} {
		table := mapRows(normals(300, 2, 1), func(i int, row []float64) []float64 { return []float64{row[0], float64(min(1, i/flagged))} })
		if result := learn(t, table, fit.Options{Plain: true}); noted(result, fit.HeavyHeldOutLosses) != explained {
			t.Errorf("with %d rows flagged, the notes are %q", flagged, result.Notes)
		}
	}
}

func TestStepBetweenConstantsHasNoUnit(t *testing.T) {
	for _, unit := range []float64{1e-4, 1e30} {
		with := func(seed uint64, constant float64) fit.Table {
			return mapRows(normals(50, 1, seed), func(_ int, row []float64) []float64 { return []float64{row[0], constant} })
		}
		source := with(1, 1e4*unit)
		result := learn(t, with(2, (1e4+1)*unit), fit.Options{From: &source})
		expect.Value(t, "the noise over the step", result.Noise[1]/unit, 0, 1e-3)
	}
}

func TestThinObliqueComponents(t *testing.T) {
	for seed := range uint64(10) {
		table := mapRows(normals(60, 2, seed), func(_ int, row []float64) []float64 {
			return []float64{math.Copysign(1, row[0]), row[1]}
		})
		model := learn(t, table, fit.Options{PCA: 2, Covariance: fit.Full}).Model
		expect.Value(t, "the mean score", meanScore(t, model, table.Rows), -model.Fit.Loss, 1e-3)
	}
}

func TestViaOutOfReach(t *testing.T) {
	source, via := normals(30, 1, 1), fit.Table{Rows: []float64{1e120, 2e120}, Width: 1}
	refused(t, normals(30, 1, 2), fit.Options{From: &source, Via: &via, At: 0.5}, "finite distance")
}
