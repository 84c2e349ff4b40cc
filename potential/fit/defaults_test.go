package fit_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

func flaggedShare(t *testing.T, model *potential.Model, rows []float64) (share float64) {
	all := scores(t, model, rows)
	for _, s := range all {
		if s.Tail < 0.01 {
			share += 1 / float64(len(all))
		}
	}
	return share
}

func TestDependentRowsAreNotLearntByHeart(t *testing.T) {
	expect.Long(t)
	for name, dependent := range map[string]law{"slow log": slowLog(4, 0.99), "repeats": repeated(4, 10)} {
		var shares []float64
		for seed := range uint64(5) {
			result := learn(t, dependent(4000, seed), fit.Options{})
			if shares = append(shares, flaggedShare(t, result.Model, normals(5000, 4, 99).Rows)); !noted(result, fit.DependentRows) {
				t.Errorf("%s: the notes are %q", name, result.Notes)
			}
		}
		slices.Sort(shares)
		expect.Value(t, name+": the median share flagged at 1%", shares[2], 0.02, 0.019)
	}
}

func TestASortedTableFitsAsWellAsAShuffledOne(t *testing.T) {
	expect.Long(t)
	parabola := rowByRow(func(r *rand.Rand) []float64 {
		x := r.NormFloat64()
		return []float64{x, x*x + 0.01*r.NormFloat64()}
	})
	for name, of := range map[string]law{"clusters": clusters(4, 12, 0), "thin curve": parabola} {
		inOrder := learn(t, sorted(of)(4000, 1), fit.Options{})
		median := func(r *fit.Result) float64 {
			all := scores(t, r.Model, of(2001, 2).Rows)
			slices.SortFunc(all, func(a, b potential.Score) int { return cmp.Compare(a.LogDensity, b.LogDensity) })
			return all[1000].LogDensity
		}
		if expect.Value(t, name, median(inOrder), median(learn(t, of(4000, 1), fit.Options{})), 0.06); noted(inOrder, fit.DependentRows) {
			t.Errorf("%s: taken for a log", name)
		}
	}
}

func TestFewValuesLeaveTheirGapEmpty(t *testing.T) {
	values := []float64{18, 19, 20, 21, 22, 28, 29, 30, 31, 32}
	copies := fit.Table{Rows: slices.Repeat(values, 20), Width: 1}
	weighted := fit.Table{Rows: values, Width: 1, Weights: linalg.Scalar(10, 20).Data}
	for _, table := range []fit.Table{copies, weighted} {
		for _, v := range sample(t, learn(t, table, fit.Options{Plain: true}).Model, 200, 1).Rows {
			expect.Value(t, "the distance of a sample from 25", math.Abs(v-25), 5, 2.1)
		}
	}
}

func TestASourceOfFewValuesLeavesTheTargetItsComponents(t *testing.T) {
	source := columnByColumn(1, func(r *rand.Rand) float64 { return float64(r.Uint64N(9)) })(2000, 1)
	result := learn(t, blobs(2000, 2, []float64{0}, []float64{10}), fit.Options{From: &source})
	for _, v := range transport(t, result.Model, source, 1, 3).Rows {
		expect.Value(t, "the distance of an end from 5", math.Abs(v-5), 5, 2.5)
	}
}

func TestTheDefaultNoiseKeepsAShiftWithinStates(t *testing.T) {
	source, target := blobs(2000, 1, []float64{0, 0}, []float64{10, 0}), blobs(2000, 2, []float64{1, 0}, []float64{11, 0})
	model := learn(t, target, fit.Options{From: &source}).Model
	expect.Near(t, "the ends", means(t, model, []float64{-0.5, 0, 0.5, 0, 10, 0.5}), []float64{0.5, 0, 1.5, 0, 11, 0.5}, 0.1)
}

func TestABridgeThatMissesSaysSo(t *testing.T) {
	source, target := normals(1500, 2, 1), blobs(1500, 2, three...)
	for k, misses := range map[int]bool{1: true, 3: false} {
		result := learn(t, target, fit.Options{From: &source, Components: k})
		if noted(result, fit.MissesTarget) != misses || result.Mismatch > 5 != misses {
			t.Errorf("with %d components the mismatch is %.1f, and the notes are %q", k, result.Mismatch, result.Notes)
		}
	}
}

func TestAStiffBridgeGoesOnUntilItMeetsItsTarget(t *testing.T) {
	expect.Long(t)
	source, target := mostlyZero(8)(2000, 1), mostlyZero(8)(2000, 2)
	target.Rows = linalg.Scale(1.5, target.Rows)
	result := learn(t, target, fit.Options{From: &source, Eps: 0.01})
	report, err := distance.Compare(transport(t, result.Model, source, 1, 3).Rows, target.Rows, 8, distance.Options{})
	check(t, err)
	expect.Value(t, "the mismatch in noise floors", report.Energy.Ratio(), 0, 6)
}

func TestAWideTableTakesMemoryInStep(t *testing.T) {
	expect.Long(t)
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes a sync.Pool drop items, so scratch memory is counted many times")
	}
	table := normals(50, 10_000, 1)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	learn(t, table, fit.Options{Components: 1})
	runtime.ReadMemStats(&after)
	expect.Value(t, "megabytes allocated", float64(after.TotalAlloc-before.TotalAlloc)/1e6, 0, 200)
}

func TestALogWithAMeterIsStillALog(t *testing.T) {
	total, r := 0.0, rng.New(2).Rand()
	log := mapRows(slowLog(3, 0.99)(2000, 1), func(_ int, row []float64) []float64 {
		total += r.ExpFloat64()
		return []float64{total, row[0], row[1], row[2]}
	})
	if result := learn(t, log, fit.Options{}); !noted(result, fit.DependentRows) || components(result) > 20 {
		t.Errorf("%d components, and the notes %q", components(result), result.Notes)
	}
}

func TestNoComponentIsOneRow(t *testing.T) {
	table := normals(300, 4, 1)
	copy(table.Rows, []float64{9, -8, 7, 9})
	if tail := scores(t, learn(t, table, fit.Options{}).Model, table.Rows[:4])[0].Tail; tail > 0.005 {
		t.Errorf("the stray row has the tail %g", tail)
	}
	for _, c := range learn(t, table, fit.Options{}).Model.Bridge().Mixture() {
		expect.Near(t, "a mean", c.Mean, make([]float64, 4), 2)
	}
}
