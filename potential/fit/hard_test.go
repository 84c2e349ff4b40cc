package fit_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit"
)

func refused(t *testing.T, target fit.Table, options fit.Options, reason string) {
	t.Helper()
	if _, err := fit.Learn(t.Context(), target, options); err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("error %v, want one about %q", err, reason)
	}
}

func TestRelationsAreKept(t *testing.T) {
	for name, c := range map[string]struct {
		extra  func(i int, row []float64) []float64
		breach func(row []float64) float64
	}{
		"constant": {
			func(int, []float64) []float64 { return []float64{7} },
			func(row []float64) float64 { return row[2] - 7 },
		},
		"collinear": {
			func(_ int, row []float64) []float64 { return []float64{2*row[0] - row[1] + 3} },
			func(row []float64) float64 { return row[2] - 2*row[0] + row[1] - 3 },
		},
		"one-hot": {
			func(i int, _ []float64) []float64 { return []float64{float64(i % 2), float64(1 - i%2)} },
			func(row []float64) float64 { return row[2] + row[3] - 1 },
		},
	} {
		table := mapRows(blobs(600, 1, three...), func(i int, row []float64) []float64 { return slices.Concat(row, c.extra(i, row)) })
		for _, scaling := range []fit.Scaling{fit.ScaleColumns, fit.ScaleNone} {
			result := learn(t, table, fit.Options{Scaling: scaling})
			for row := range slices.Chunk(sample(t, result.Model, 20, 2).Rows, table.Width) {
				expect.Value(t, name+": a sample's breach", c.breach(row), 0, 1e-9)
			}
			broken := slices.Clone(table.Rows[:table.Width])
			broken[2] += 0.1
			if tail := scores(t, result.Model, broken)[0].Tail; tail > 1e-3 || len(result.Notes) != 1 {
				t.Errorf("%s: a row that breaks it has the tail %g; notes %q", name, tail, result.Notes)
			}
		}
	}
}

func TestOutliersCostTheOtherRowsLittle(t *testing.T) {
	table, fresh := blobs(600, 1, three...), blobs(600, 2, three...).Rows
	want := meanScore(t, learn(t, table, fit.Options{}).Model, fresh)
	for _, outliers := range [][]float64{{1e6, 0}, {60, 0}, slices.Repeat([]float64{1e6, 1e6}, 10), slices.Repeat([]float64{40, 40}, 10)} {
		model := learn(t, fit.Table{Rows: slices.Concat(table.Rows, outliers), Width: 2}, fit.Options{}).Model
		expect.Value(t, fmt.Sprint("score beside ", outliers[:2]), meanScore(t, model, fresh), want, 0.06)
	}
}

func TestMoreColumnsThanRows(t *testing.T) {
	const d = 500
	result := learn(t, normals(100, d, 1), fit.Options{})
	entropy := d * math.Log(2*math.Pi*math.E) / 2
	expect.Value(t, "KL", -entropy-meanScore(t, result.Model, normals(300, d, 2).Rows), 2*d/200.0, 2.5)
}

func TestTwoPointsRepeated(t *testing.T) {
	model := learn(t, fit.Table{Rows: slices.Repeat([]float64{0, 1, 2, 5}, 500), Width: 2}, fit.Options{}).Model
	for row := range slices.Chunk(sample(t, model, 20, 1).Rows, 2) {
		expect.Value(t, "the distance from either", min(gap(row, []float64{0, 1}), gap(row, []float64{2, 5})), 0, 0.01)
	}
}

func TestWholeNumbersKeepTheirVariance(t *testing.T) {
	table := mapRows(normals(5000, 1, 1), func(_ int, row []float64) []float64 { return []float64{math.Round(2 * row[0])} })
	drawn := sample(t, learn(t, table, fit.Options{}).Model, 20_000, 2).Rows
	expect.Value(t, "the variance", linalg.Dot(drawn, drawn)/20_000, 4.08, 0.25)
}

func TestRefusals(t *testing.T) {
	good := normals(50, 2, 1)
	with := func(weights ...float64) fit.Table { return fit.Table{Rows: good.Rows[:6], Width: 2, Weights: weights} }
	flat := mapRows(good, func(_ int, row []float64) []float64 { return []float64{row[0], 1} })
	flat.Columns = []string{"x", "gain"}
	for reason, c := range map[string]struct {
		target  fit.Table
		options fit.Options
	}{
		"no rows":                {fit.Table{Width: 2}, fit.Options{}},
		"whole rows":             {fit.Table{Rows: good.Rows[:5], Width: 2}, fit.Options{}},
		"row 2, column 1: 1e+20": {fit.Table{Rows: []float64{1, 2, 1e200, 4}, Width: 2}, fit.Options{}},
		"row 1, column 2: NaN":   {fit.Table{Rows: []float64{1, math.NaN(), 3, 4}, Width: 2}, fit.Options{Plain: true}},
		"every row is the same":  {fit.Table{Rows: []float64{1, 2, 1, 2}, Width: 2}, fit.Options{}},
		"only 3 different rows":  {with(), fit.Options{Components: 10}},
		"weight -1 in row 2":     {with(1, -1, 1), fit.Options{}},
		`name "x" twice`:         {fit.Table{Rows: good.Rows, Width: 2, Columns: []string{"x", "x"}}, fit.Options{}},
		"all zero":               {with(0, 0, 0), fit.Options{}},
		"2 weights for 3 rows":   {with(1, 1), fit.Options{}},
		`"gain" is constant`:     {flat, fit.Options{From: &good}},
		"not symmetric":          {good, fit.Options{Sigma: linalg.Square{N: 2, Data: []float64{1, 0.5, 0, 1}}}},
		"not positive definite":  {good, fit.Options{Sigma: linalg.Square{N: 2, Data: []float64{1, 1, 1, 1}}}},
		"give one":               {good, fit.Options{Eps: 1, Sigma: linalg.Scalar(2, 1)}},
		"m has 3 entries":        {good, fit.Options{M: []float64{1, 2, 3}}},
		"needs the normal start": {good, fit.Options{From: &good, Objective: fit.Likelihood}},
		"5 + log d":              {good, fit.Options{Objective: fit.Stationary, T: 2}},
		"Nelder–Mead takes":      {good, fit.Options{Optimizer: fit.NelderMead, Components: 20}},
		"strictly between":       {good, fit.Options{From: &good, Via: &good, At: 1}},
		"only 2 columns":         {good, fit.Options{PCA: 3}},
		"keep its digits":        {good, fit.Options{M: []float64{1e9}}},
	} {
		refused(t, c.target, c.options, reason)
	}
}
