package fit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// survey is a table with one column of each kind. The plan sets the size, and the size the spend.
var survey = func() law {
	rows := rowByRow(func(r *rand.Rand) []float64 {
		plan, z := float64(r.Uint64N(10)/7), r.NormFloat64()
		size, spend := math.Round(math.Exp(2+plan+0.6*z)), 0.0
		if r.Float64() < 0.3+0.4*plan {
			spend = math.Round(100*math.Exp(z+0.3*r.NormFloat64())) / 100
		}
		return []float64{plan, size, spend, r.Float64(), float64(1 + r.Uint64N(3)), 7, z + r.NormFloat64()}
	})
	return func(n int, seed uint64) fit.Table {
		t := rows(n, seed)
		t.Levels = [][]string{{"basic", "pro"}, nil, nil, nil, nil, nil, nil}
		return t
	}
}()

func column(t fit.Table, j int) []float64 { return linalg.View(t.Rows, t.Width).T().Row(j) }

func shareOf(values []float64, is func(v float64) bool) (share float64) {
	for _, v := range values {
		if is(v) {
			share += 1 / float64(len(values))
		}
	}
	return share
}

func withGaps(t fit.Table, share float64, seed uint64) fit.Table {
	r := rng.New(seed).Rand()
	t.Rows = slices.Clone(t.Rows)
	for i := range t.Rows {
		if r.Float64() < share {
			t.Rows[i] = math.NaN()
		}
	}
	return t
}

func TestKindsAreFoundAndKept(t *testing.T) {
	expect.Long(t)
	model := learn(t, survey(4000, 1), fit.Options{}).Model
	for j, want := range []string{"category of 2", "whole numbers; mapped", "often exactly 0", "at least 0; at most 1", "category of 3", "constant", "real numbers"} {
		if got := model.Kinds()[j].String(); !strings.Contains(got, want) {
			t.Errorf("column %d: %s", j+1, got)
		}
	}
	drawn, fresh := sample(t, model, 4000, 2), survey(4000, 3)
	for row := range slices.Chunk(drawn.Rows, drawn.Width) {
		if row[1] != math.Round(row[1]) || row[2] != math.Round(100*row[2])/100 || min(row[1], row[2], row[3]) < 0 || row[3] > 1 || row[5] != 7 {
			t.Fatalf("the row %v is impossible", row)
		}
	}
	report, err := distance.Compare(drawn.Rows, fresh.Rows, drawn.Width, distance.Options{})
	check(t, err)
	expect.Value(t, "the energy distance in noise floors", report.Energy.Ratio(), 0, 6)
	expect.Value(t, "the share of zeros", shareOf(column(drawn, 2), func(v float64) bool { return v == 0 }), 0.58, 0.035)
	expect.Value(t, "the share flagged at 1%", flaggedShare(t, model, fresh.Rows), 0.011, 0.008)
}

func TestAGaussianMixtureKeepsThePlainFrame(t *testing.T) {
	rareMode := blobs(3000, 1, slices.Concat(slices.Repeat(three, 30), [][]float64{{30, 30}})...)
	for name, table := range map[string]fit.Table{
		"clusters": clusters(6, 5, 5)(3000, 1), "positive": blobs(3000, 1, []float64{20, 9}), "rare mode": rareMode, "gaps": withGaps(blobs(3000, 1, three...), 0.1, 2),
	} {
		if kinds := learn(t, table, fit.Options{}).Model.Kinds(); kinds != nil {
			t.Errorf("%s: the kinds are %v", name, kinds)
		}
	}
}

func TestRowsWithGapsAreUsed(t *testing.T) {
	expect.Long(t)
	// The second column is the first plus noise of deviation 0.2, so either gives the other away.
	of := rowByRow(func(r *rand.Rand) []float64 {
		x := r.NormFloat64()
		return []float64{x, x + 0.2*r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
	})
	result, fresh := learn(t, withGaps(of(3000, 1), 0.3, 2), fit.Options{}), of(8000, 3)
	expect.Value(t, "gaps", float64(result.GapCells), 3600, 200)
	expect.Value(t, "the score of complete rows", meanScore(t, result.Model, fresh.Rows), -2*math.Log(2*math.Pi*math.E)-math.Log(0.2), 0.06)
	for _, share := range []float64{0, 0.25, 0.5} {
		expect.Value(t, fmt.Sprint("the share flagged at 1%, with gaps in ", share), flaggedShare(t, result.Model, withGaps(fresh, share, 4).Rows), 0.01, 0.006)
	}
}

func TestATableOfCategoriesAloneAndItsCounts(t *testing.T) {
	levels := [][]string{{"a", "b"}, {"x", "y", "rare"}}
	counts := fit.Table{Rows: []float64{0, 0, 0, 1, 1, 0, 1, 1, 1, 2}, Width: 2, Levels: levels, Weights: []float64{700, 100, 50, 150, 2}}
	model := learn(t, counts, fit.Options{}).Model
	for i, s := range scores(t, model, counts.Rows) {
		expect.Value(t, "a probability", math.Exp(s.LogDensity), []float64{0.7, 0.1, 0.05, 0.15, 0}[i], 0.01)
	}
	if kept := model.Levels()[1]; slices.Contains(kept, "rare") {
		t.Errorf("the model holds a level of two rows: %q", kept)
	}
}

func TestErrorCodesAndStraysScoreAsUnusual(t *testing.T) {
	table := mapRows(normals(1000, 1, 1), func(i int, row []float64) []float64 {
		return []float64{map[bool]float64{true: -999, false: row[0]}[i%20 == 0], map[bool]float64{true: 3, false: 0}[i == 7]}
	})
	result := learn(t, table, fit.Options{})
	for _, s := range scores(t, result.Model, []float64{-999, 0, 0, 3}) {
		if s.Tail > 0.005 || !noted(result, fit.ErrorCodes) {
			t.Errorf("%+v, with the notes %q", s, result.Notes)
		}
	}
	for row := range slices.Chunk(sample(t, result.Model, 500, 2).Rows, 2) {
		expect.Near(t, "a sample", []float64{row[0] / 6e9, row[1]}, []float64{0, 0}, 1e-9)
	}
}

func TestASumOfCountsHoldsInSamples(t *testing.T) {
	table := rowByRow(func(r *rand.Rand) []float64 {
		a, b := math.Floor(20*r.ExpFloat64()), math.Floor(30*r.ExpFloat64())
		return []float64{a + b, a, b}
	})(1500, 1)
	for row := range slices.Chunk(sample(t, learn(t, table, fit.Options{}).Model, 500, 2).Rows, 3) {
		if row[0] != row[1]+row[2] || min(row[1], row[2]) < 0 {
			t.Fatalf("the row %v is impossible", row)
		}
	}
}

func TestEndPointsKeepTheKindsOfTheTarget(t *testing.T) {
	expect.Long(t)
	source, target := normals(2000, 2, 1), mapRows(survey(2000, 2), func(_ int, row []float64) []float64 { return row[1:3] })
	model := learn(t, target, fit.Options{From: &source}).Model
	ends := transport(t, model, normals(2000, 2, 3), 1, 4)
	expect.Value(t, "fractions", shareOf(column(ends, 0), func(v float64) bool { return v != math.Round(v) }), 0, 0)
	expect.Value(t, "zeros", shareOf(column(ends, 1), func(v float64) bool { return v == 0 }), 0.58, 0.05)
	if least := min(slices.Min(ends.Rows), slices.Min(means(t, model, linalg.Scale(3, source.Rows)))); least < 0 {
		t.Errorf("an end point or a mean has %g", least)
	}
}

// Columns of every awkward make, in tables of every small size, must give a model or an error.
func TestAwkwardColumnsGiveValidModels(t *testing.T) {
	expect.Long(t)
	cells := []func(r *rand.Rand) float64{
		(*rand.Rand).NormFloat64, (*rand.Rand).Float64, func(r *rand.Rand) float64 { return math.Exp(8 * r.NormFloat64()) },
		func(r *rand.Rand) float64 { return math.Floor(3 * r.ExpFloat64()) },
		func(r *rand.Rand) float64 { return -math.Log1p(math.Floor(9 * r.ExpFloat64())) },
		func(r *rand.Rand) float64 { return max(0, r.NormFloat64()-1.5) },
		func(r *rand.Rand) float64 { return min(1, math.Round(20+9*r.NormFloat64())/20) },
		func(r *rand.Rand) float64 { return 5 * math.Round(math.Exp(2*r.NormFloat64())) },
		func(r *rand.Rand) float64 { return 1e9 + 1e-6*float64(r.Uint64N(50)) },
		func(r *rand.Rand) float64 { return float64(r.Uint64N(40) / 39) },
	}
	for seed := range uint64(200) {
		r := rng.New(seed).Rand()
		picked := []int{r.IntN(len(cells)), r.IntN(len(cells)), r.IntN(len(cells))}[:1+r.IntN(3)]
		table := rowByRow(func(r *rand.Rand) (row []float64) {
			for _, i := range picked {
				row = append(row, cells[i](r))
			}
			return row
		})(2+int(math.Exp(6*r.Float64())), seed)
		table = withGaps(table, 0.3*float64(seed%3/2), seed)
		result, err := fit.Learn(t.Context(), table, fit.Options{})
		if err != nil {
			if text := err.Error(); !strings.Contains(text, "every row is the same") && !strings.Contains(text, "has no value") {
				t.Errorf("seed %d, columns %v: %v", seed, picked, err)
			}
			continue
		}
		for _, s := range scores(t, result.Model, sample(t, result.Model, 50, 1).Rows) {
			if s.LogDensity < -29*float64(table.Width) && !slices.Contains(picked, 2) {
				t.Errorf("seed %d, columns %v: the model's own sample scores %g", seed, picked, s.LogDensity)
			}
		}
		scores(t, result.Model, table.Rows)
	}
}

// Two modes of equal mass, far apart, have a map that squeezes the gap between them. The
// prototypes must still see a row there, in any units and with a cell missing.
func TestTheTailSeesARowBetweenModesInAnyUnits(t *testing.T) {
	expect.Long(t)
	of := rowByRow(func(r *rand.Rand) []float64 {
		mode := 30 * float64(r.Uint64N(2))
		return []float64{mode + r.ExpFloat64(), mode + r.ExpFloat64(), r.ExpFloat64()}
	})
	var tails [2][]float64
	for i, unit := range []float64{1, 1024} {
		convert := func(_ int, row []float64) []float64 { return []float64{unit * row[0], row[1] / unit, row[2]} }
		model := learn(t, mapRows(of(3000, 1), convert), fit.Options{}).Model
		for _, s := range scores(t, model, mapRows(fit.Table{Rows: []float64{17, 17, 1, 17, 17, math.NaN(), 31, 31, 1}, Width: 3}, convert).Rows) {
			tails[i] = append(tails[i], s.Tail)
		}
		expect.Value(t, "the share flagged at 1%", flaggedShare(t, model, mapRows(of(8000, 2), convert).Rows), 0.01, 0.006)
	}
	if expect.Near(t, "tails", tails[1], tails[0], 1e-6); max(tails[0][0], tails[0][1]) > 0.002 || tails[0][2] < 0.1 {
		t.Errorf("the tails are %v", tails[0])
	}
}

func TestTiesDoNotSilenceTheTail(t *testing.T) {
	twins := rowByRow(func(r *rand.Rand) []float64 {
		flag := float64(r.Uint64N(2))
		return []float64{flag, flag, float64(r.Uint64N(2))}
	})
	for _, options := range []fit.Options{{}, {Plain: true}} {
		found := scores(t, learn(t, twins(2000, 1), options).Model, []float64{0, 1, 0, 1, 1, 0})
		if !(found[0].Tail < 0.01 && found[1].Tail > 0.01) {
			t.Errorf("a new pattern and an old one score %+v", found)
		}
	}
}

func TestAnOffsetCostsAMappedTableNothing(t *testing.T) {
	table := rowByRow(func(r *rand.Rand) []float64 { return []float64{r.ExpFloat64(), 1e9 + r.NormFloat64()} })(1000, 1)
	drawn := column(sample(t, learn(t, table, fit.Options{}).Model, 2000, 2), 1)
	expect.Value(t, "the share above one deviation", shareOf(drawn, func(v float64) bool { return v > 1e9+1 }), 0.16, 0.04)
}

func TestTwoGapsShareTheirTotal(t *testing.T) {
	table := rowByRow(func(r *rand.Rand) []float64 {
		a, b := 1+r.Float64(), 3+3*r.Float64()
		return []float64{math.Round(100 * a), math.Round(100 * b), math.Round(100*a) + math.Round(100*b)}
	})(1000, 1)
	filled := make([]float64, 3)
	check(t, learn(t, table, fit.Options{}).Model.Impute(filled, []float64{math.NaN(), math.NaN(), 720}))
	expect.Near(t, "the row", filled, []float64{175, 545, 720}, 15)
	expect.Value(t, "its sum", filled[0]+filled[1], 720, 0)
}
