package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// gap returns the largest difference between two lists.
func gap(a, b []float64) (largest float64) {
	for _, v := range linalg.Add(a, -1, b) {
		largest = max(largest, math.Abs(v))
	}
	return largest
}

func learn(t testing.TB, target fit.Table, options fit.Options) *fit.Result {
	t.Helper()
	result, err := fit.Learn(t.Context(), target, options)
	check(t, err)
	if !result.Model.Fit.Converged {
		t.Fatalf("the fit stopped: %s", result.Model.Fit.Stop)
	}
	return result
}

func normals(n, d int, seed uint64) fit.Table {
	rows := linalg.New(n, d)
	rng.New(seed).Normals(rows)
	return fit.Table{Rows: rows.Data, Width: d}
}

// blobs returns rows that visit the centres in turn, with a standard deviation of ½.
func blobs(n int, seed uint64, centres ...[]float64) fit.Table {
	table := normals(n, len(centres[0]), seed)
	return mapRows(table, func(i int, row []float64) []float64 { return linalg.Add(centres[i%len(centres)], 0.5, row) })
}

var three = [][]float64{{3, 0}, {0, 3}, {-2, -2}}

func mapRows(table fit.Table, f func(i int, row []float64) []float64) (mapped fit.Table) {
	rows := linalg.View(table.Rows, table.Width)
	for i := range rows.Rows {
		row := f(i, rows.Row(i))
		mapped.Rows, mapped.Width = append(mapped.Rows, row...), len(row)
	}
	return mapped
}

func scores(t testing.TB, model *potential.Model, rows []float64) []potential.Score {
	t.Helper()
	dst := make([]potential.Score, len(rows)/model.Width())
	check(t, model.Score(dst, rows))
	return dst
}

func meanScore(t testing.TB, model *potential.Model, rows []float64) (mean float64) {
	t.Helper()
	all := scores(t, model, rows)
	for _, s := range all {
		mean += s.LogDensity / float64(len(all))
	}
	return mean
}

func sample(t *testing.T, model *potential.Model, n int, seed uint64) fit.Table {
	t.Helper()
	rows := make([]float64, n*model.Width())
	check(t, model.Sample(rows, rng.New(seed)))
	return fit.Table{Rows: rows, Width: model.Width()}
}

func transport(t *testing.T, model *potential.Model, starts fit.Table, fraction float64, seed uint64) fit.Table {
	t.Helper()
	rows := make([]float64, len(starts.Rows))
	check(t, model.TransportAt(rows, starts.Rows, fraction, rng.New(seed)))
	return fit.Table{Rows: rows, Width: model.Width()}
}

func means(t *testing.T, model *potential.Model, starts []float64) []float64 {
	t.Helper()
	rows := make([]float64, len(starts))
	check(t, model.Mean(rows, starts, 1))
	return rows
}

// truth returns a model in two dimensions with three components of the given variance.
func truth(t *testing.T, process ou.Process, variance float64) *potential.Model {
	t.Helper()
	var v potential.Mixture
	for _, centre := range three {
		v = append(v, potential.Component{Mean: centre, Covariance: linalg.Scalar(2, variance)})
	}
	bridge, err := potential.NewBridge(process, v)
	check(t, err)
	model, err := potential.NewModel(potential.IdentityFrame(2), bridge, potential.NormalStart)
	check(t, err)
	return model
}

func components(result *fit.Result) int { return len(result.Model.Bridge().Mixture()) }

func noted(result *fit.Result, kind potential.NoteKind) bool {
	return slices.ContainsFunc(result.Notes, func(n potential.Note) bool { return n.Kind == kind })
}
