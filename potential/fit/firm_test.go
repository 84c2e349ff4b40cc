package fit_test

import (
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
)

const alikeDim = 16

// alike returns a model whose components share one covariance, so that a prior of the usual strength lets them overfit.
func alike(t *testing.T, process ou.Process, source potential.Source) *potential.Model {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	lean := normals(1, alikeDim, 1).Rows
	shared := linalg.Scalar(alikeDim, 0.3).Full().AddOuter(0.15, lean, lean)
	var v potential.Mixture
	for mean := range slices.Chunk(normals(6, alikeDim, 6).Rows, alikeDim) {
		v = append(v, potential.Component{Mean: mean, Covariance: shared})
	}
	bridge, err := potential.NewBridge(process, v)
	check(t, err)
	model, err := potential.NewModel(potential.IdentityFrame(alikeDim), bridge, source)
	check(t, err)
	return model
}

func TestThePriorFirmsForOneTable(t *testing.T) {
	exact := alike(t, ou.Isotropic(alikeDim, 1, 0, 4, 12), potential.NormalStart)
	model, fresh := learn(t, sample(t, exact, 1500, 1), fit.Options{}).Model, sample(t, exact, 6000, 2).Rows
	expect.Value(t, "KL", meanScore(t, exact, fresh)-meanScore(t, model, fresh), 0, 0.19) // 0.11, against 0.28 without
	// The held-out scores are those of densities.
	expect.Value(t, "the held-out loss", *model.Fit.HeldOutLoss, -meanScore(t, model, fresh), 0.3)
}

func TestThePriorFirmsBetweenTwoTables(t *testing.T) {
	const n = 2400
	exact, source := alike(t, ou.Isotropic(alikeDim, 0, 0, 1, 1), potential.SampledStart), normals(n, alikeDim, 3)
	result := learn(t, transport(t, exact, normals(n, alikeDim, 4), 1, 7), fit.Options{From: &source, Scaling: fit.ScaleNone, Eps: 1})
	expect.Value(t, "KL", conditionalKL(t, exact, result.Model), 0, 0.15) // 0.08, against 0.21 without
}
