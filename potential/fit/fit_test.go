package fit_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
)

func TestDefaultsReachTheStatisticalFloor(t *testing.T) {
	expect.Long(t)
	const n = 20_000
	for name, v := range map[string]potential.Mixture{"standard": gaussians25(false, false), "irregular": gaussians25(true, false), "anisotropic": gaussians25(false, true)} {
		model := learn(t, drawsOf(v)(n, 1), fit.Options{}).Model
		bridge, err := potential.NewBridge(ou.Isotropic(2, 1, 0, 4, 40), v)
		check(t, err)
		exact, err := potential.NewModel(potential.IdentityFrame(2), bridge, potential.NormalStart)
		check(t, err)
		fresh := drawsOf(v)(n, 2).Rows
		expect.Value(t, name+": KL", meanScore(t, exact, fresh)-meanScore(t, model, fresh), 0, 2*149.0/(2*n))
		if diagonal := model.Bridge().Mixture().IsDiagonal(); name == "anisotropic" && diagonal {
			t.Errorf("%s: the components are diagonal", name)
		}
	}
}

func TestObjectivesAndOptimisersAgreeAtALongHorizon(t *testing.T) {
	table, fresh := blobs(1500, 1, three...), blobs(300, 2, three...).Rows
	base := learn(t, table, fit.Options{Components: 3, Covariance: fit.Diagonal}).Model
	expect.Value(t, "loss", base.Fit.Loss, -meanScore(t, base, table.Rows), 1e-7)
	for name, options := range map[string]fit.Options{
		"stationary": {Objective: fit.Stationary}, "coupling": {Objective: fit.Coupling}, "Nelder–Mead": {Optimizer: fit.NelderMead},
	} {
		options.Components, options.Covariance = 3, fit.Diagonal
		expect.Value(t, name, meanScore(t, learn(t, table, options).Model, fresh), meanScore(t, base, fresh), 1e-4)
	}
}

func TestLikelihoodAtAShortHorizon(t *testing.T) {
	const n = 5000
	exact := truth(t, ou.Isotropic(2, 1, 0.2, 0.8, 1), 0.2)
	table, fresh := sample(t, exact, n, 1), sample(t, exact, n, 2).Rows
	model := learn(t, table, fit.Options{
		Components: 3, Covariance: fit.Diagonal, Scaling: fit.ScaleNone, M: []float64{0.2}, Eps: 0.8, T: 1, Objective: fit.Likelihood,
	}).Model
	expect.Value(t, "KL", meanScore(t, exact, fresh)-meanScore(t, model, fresh), 0, 4*14.0/(2*n))
	expect.Value(t, "loss", model.Fit.Loss, -meanScore(t, model, table.Rows), 1e-3)
}

func TestLikelihoodOutOfReach(t *testing.T) {
	expect.Long(t)
	table, options := normals(400, 20, 1), fit.Options{Components: 1, Covariance: fit.Diagonal, Eps: 0.1, T: 1}
	if result := learn(t, table, options); result.Model.Fit.Objective != "coupling" || len(result.Notes) != 1 {
		t.Errorf("objective %s, notes %q", result.Model.Fit.Objective, result.Notes)
	}
	options.Objective = fit.Likelihood
	refused(t, table, options, "out of reach")
}

func TestDefaultProcessMeetsTheTheorem(t *testing.T) {
	skewed := mapRows(normals(3000, 2, 1), func(_ int, row []float64) []float64 { return []float64{math.Exp(row[0]), row[0] + row[1]} })
	bridge := learn(t, skewed, fit.Options{}).Model.Bridge()
	p := bridge.Process()
	widest, farthest := bridge.Mixture().Extent()
	if widest >= p.Spread(p.T)*p.Sigma.At(0, 0) || p.B*p.T < potential.HorizonNeeded(p, widest+farthest) {
		t.Errorf("process %+v, for the extent %g, %g", p, widest, farthest)
	}
}

func TestUnitsAndOffsetsChangeNothing(t *testing.T) {
	convert := func(_ int, row []float64) []float64 { return []float64{1e5 + 500*row[0], 1.7e9*1e-3 + 1e-3*row[1]} }
	table, fresh := blobs(1500, 1, three...), blobs(100, 2, three...)
	plain := scores(t, learn(t, table, fit.Options{}).Model, fresh.Rows)
	for i, s := range scores(t, learn(t, mapRows(table, convert), fit.Options{}).Model, mapRows(fresh, convert).Rows) {
		expect.Value(t, "score", s.LogDensity+math.Log(500*1e-3), plain[i].LogDensity, 1e-4)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	expect.Long(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, c := range map[string]struct {
		target  fit.Table
		options fit.Options
	}{
		"long":          {blobs(15_000, 1, three...), fit.Options{}},
		"small":         {rings(300, 1), fit.Options{}},
		"full":          {clusters(20, 4, 4)(3000, 1), fit.Options{Components: 4}},
		"principal":     {factors(60, 3, 1)(500, 1), fit.Options{PCA: 4}},
		"log":           {slowLog(3, 0.95)(2000, 1), fit.Options{}},
		"short horizon": {blobs(1000, 1, three...), fit.Options{Components: 3, T: 1}},
		"two tables":    {eight(6000, 1), fit.Options{From: new(gaussian(2)(6000, 2))}},
	} {
		runtime.GOMAXPROCS(1)
		one := learn(t, c.target, c.options).Model
		runtime.GOMAXPROCS(5)
		if many := learn(t, c.target, c.options).Model; !reflect.DeepEqual(one.Bridge().Mixture(), many.Bridge().Mixture()) || !reflect.DeepEqual(one.Fit, many.Fit) {
			t.Errorf("%s: the models differ", name)
		}
	}
}

func TestAGivenFrameIsKept(t *testing.T) {
	frame, table, fresh := potential.Frame{Center: []float64{5, -1}, Scale: []float64{2, 0.5}}, blobs(1500, 1, three...), blobs(900, 2, three...).Rows
	model := learn(t, table, fit.Options{Frame: &frame}).Model
	if got := model.Frame(); !slices.Equal(got.Center, frame.Center) || !slices.Equal(got.Scale, frame.Scale) {
		t.Errorf("the frame is %+v", got)
	}
	expect.Value(t, "score", meanScore(t, model, fresh), meanScore(t, learn(t, table, fit.Options{}).Model, fresh), 0.01)
	refused(t, table, fit.Options{Frame: &frame, PCA: 1}, "a frame is given")
}

func TestWeightsAreCopies(t *testing.T) {
	weighted, copies := blobs(600, 1, three...), fit.Table{Width: 2}
	for i := range 600 {
		weighted.Weights = append(weighted.Weights, float64(i%4))
		copies.Rows = append(copies.Rows, slices.Repeat(weighted.Rows[2*i:2*i+2], i%4)...)
	}
	weighted.Rows[0] = math.NaN() // its weight is zero
	for _, options := range []fit.Options{{}, {Components: 5, Covariance: fit.Full}} {
		a, b := learn(t, weighted, options).Model, learn(t, copies, options).Model
		expect.Value(t, "score", meanScore(t, a, copies.Rows[:40]), meanScore(t, b, copies.Rows[:40]), 1e-8)
	}
}

func TestCopiesOfATableDoNotInviteOverfitting(t *testing.T) {
	table, fresh := normals(150, 3, 1), normals(300, 3, 2).Rows
	once := learn(t, table, fit.Options{}).Model
	table.Rows = slices.Repeat(table.Rows, 10)
	expect.Value(t, "score", meanScore(t, learn(t, table, fit.Options{}).Model, fresh), meanScore(t, once, fresh), 1e-9)
}

func TestALargeTableIsSearchedOnASampleAndFittedWhole(t *testing.T) {
	expect.Long(t)
	table := blobs(300_000, 1, []float64{0}, []float64{4})
	table.Rows[7] = 1e9
	result := learn(t, table, fit.Options{})
	if components(result) != 2 || !slices.Equal(result.Wild, []int{7}) || result.Model.Fit.Rows != 299_999 {
		t.Fatalf("%d components, wild rows %v, %d rows", components(result), result.Wild, result.Model.Fit.Rows)
	}
	expect.Value(t, "loss", result.Model.Fit.Loss, -meanScore(t, result.Model, slices.Delete(table.Rows, 7, 8)), 1e-7)
}

func TestTailProbabilitiesAreCalibrated(t *testing.T) {
	expect.Long(t)
	for name, c := range map[string]struct {
		n, d    int
		options fit.Options
	}{
		"small": {300, 6, fit.Options{}}, "wide": {200, 100, fit.Options{}}, "principal": {200, 100, fit.Options{PCA: 20}},
	} {
		const fits, fresh = 24, 400
		flagged := 0.0
		for seed := range uint64(fits) {
			for _, s := range scores(t, learn(t, normals(c.n, c.d, seed), c.options).Model, normals(fresh, c.d, 100+seed).Rows) {
				if s.Tail < 0.05 {
					flagged++
				}
			}
		}
		expect.Value(t, name+": the share flagged at 5%", flagged/(fits*fresh), 0.045, 0.025)
	}
}

func TestATailNeedsAskingForOnlyIfNothingIsChosen(t *testing.T) {
	for i, options := range []fit.Options{{Components: 2, Covariance: fit.Full}, {Components: 2, Covariance: fit.Full, Tail: true}, {Components: 2}} {
		if model := learn(t, normals(3000, 2, 1), options).Model; model.HasTail() != (i > 0) {
			t.Errorf("with %+v, HasTail is %v", options, model.HasTail())
		} else if i > 0 {
			expect.Value(t, "the share flagged at 1%", flaggedShare(t, model, normals(20_000, 2, 2).Rows), 0.011, 0.007)
		}
	}
}

func TestAWarmRefitRecoversAMode(t *testing.T) {
	fresh := blobs(900, 9, three...).Rows
	for _, k := range []int{0, 3} {
		first := learn(t, blobs(1500, 1, three...), fit.Options{Components: k}).Model
		gone := learn(t, blobs(1500, 2, three[:2]...), fit.Options{Components: k, Init: first}).Model
		back := learn(t, blobs(1500, 3, three...), fit.Options{Components: k, Init: gone}).Model
		expect.Value(t, "score", meanScore(t, back, fresh), meanScore(t, first, fresh), 0.03)
	}
}

func TestARareModeIsFound(t *testing.T) {
	table, rare := blobs(40_000, 1, three...), []float64{9, -9}
	table.Rows = append(table.Rows, blobs(40, 2, rare).Rows...)
	peak := math.Log(1e-3 / (2 * math.Pi * 0.25))
	expect.Value(t, "the score at the mode", meanScore(t, learn(t, table, fit.Options{}).Model, rare), peak, 0.5)
}

func TestPrincipalComponentsKeepTheSubspace(t *testing.T) {
	loadings := linalg.View(normals(40, 2, 5).Rows, 2)
	embed := func(n int, seed uint64) fit.Table {
		noise := linalg.View(normals(n, 40, seed+1).Rows, 40)
		return mapRows(blobs(n, seed, three...), func(i int, row []float64) []float64 { return linalg.Add(loadings.MulVec(row), 0.05, noise.Row(i)) })
	}
	result := learn(t, embed(900, 1), fit.Options{PCA: 2, Scaling: fit.ScaleUniform})
	frame := result.Model.Frame()
	expect.Value(t, "the noise", frame.Scale[0]*math.Sqrt(frame.Residual), 0.05, 0.002)
	expect.Value(t, "the components", float64(components(result)), 3, 0)
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := fit.Learn(ctx, blobs(3000, 1, three...), fit.Options{Progress: func(fit.Progress) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}
