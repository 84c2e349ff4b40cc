package potential_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// plainModel returns a model with a normal start, in the coordinates of its process.
func plainModel(process ou.Process, mixture potential.Mixture) *potential.Model {
	return must(potential.NewModel(potential.IdentityFrame(process.Dim()), must(potential.NewBridge(process, mixture)), potential.NormalStart))
}

func inFrame(frame potential.Frame, model *potential.Model) *potential.Model {
	return must(potential.NewModel(frame, model.Bridge(), model.Source()))
}

// covariance returns a matrix of about the given size, which varies with phase.
func covariance(d int, size, phase float64, full bool) linalg.Square {
	entries, lean := make([]float64, d), make([]float64, d)
	for i := range d {
		entries[i], lean[i] = size*(1+math.Sin(phase+2*float64(i))/2), math.Cos(phase*float64(i+1))
	}
	if full {
		return linalg.Diagonal(entries).Full().AddOuter(size/2, lean, lean)
	}
	return linalg.Diagonal(entries)
}

// mixtureOf returns k components with variances of about size, and means within reach of zero.
func mixtureOf(d, k int, reach, size float64, full bool) potential.Mixture {
	mixture := make(potential.Mixture, k)
	for c := range mixture {
		mean := make([]float64, d)
		for i := range mean {
			mean[i] = reach * math.Sin(float64((2*c+1)*(i+1)*(i+1)+c*c))
		}
		mixture[c] = potential.Component{LogWeight: math.Cos(float64(c)), Mean: mean, Covariance: covariance(d, size, float64(c+1), full)}
	}
	return mixture
}

// kinds returns a model that remembers its start for each way of storing Σ and the components.
func kinds() map[string]*potential.Model {
	model := func(b float64, fullSigma, full bool) *potential.Model {
		process := ou.Process{B: b, M: []float64{0.5, -1, 0.2}, Sigma: covariance(3, 0.8, 7, fullSigma), T: 1.3}
		return plainModel(process, mixtureOf(3, 4, 1.5, 0.2, full))
	}
	return map[string]*potential.Model{
		"diagonal": model(0.6, false, false), "full": model(0, true, true),
		"full sigma": model(-0.4, true, false), "full components": model(1, false, true),
	}
}

func normals(rows, cols int) []float64 {
	m := linalg.New(rows, cols)
	rng.New(99).Normals(m)
	return m.Data
}

func sample(t testing.TB, model *potential.Model, n int) []float64 {
	t.Helper()
	rows := make([]float64, n*model.Width())
	check(t, model.Sample(rows, rng.New(5)))
	return rows
}

func scores(t testing.TB, model *potential.Model, rows []float64) []potential.Score {
	t.Helper()
	dst := make([]potential.Score, len(rows)/model.Width())
	check(t, model.Score(dst, rows))
	return dst
}

// An operation fills dst with a row for each of rows.
type operation func(m *potential.Model, dst, rows []float64, s rng.Stream) error

var operations = map[string]operation{
	"sample":    func(m *potential.Model, dst, _ []float64, s rng.Stream) error { return m.Sample(dst, s) },
	"transport": (*potential.Model).Transport,
	"halfway": func(m *potential.Model, dst, rows []float64, s rng.Stream) error {
		return m.TransportAt(dst, rows, 0.5, s)
	},
	"mean":  func(m *potential.Model, dst, rows []float64, _ rng.Stream) error { return m.Mean(dst, rows, 0.7) },
	"drift": func(m *potential.Model, dst, rows []float64, _ rng.Stream) error { return m.Drift(dst, rows, 0.7) },
	"euler": func(m *potential.Model, dst, rows []float64, s rng.Stream) error {
		return m.Simulate(dst, rows, potential.Simulation{Steps: 8}, s)
	},
	"score": func(m *potential.Model, dst, rows []float64, _ rng.Stream) error {
		found := make([]potential.Score, len(rows)/m.Width())
		err := m.Score(found, rows)
		for i, s := range found {
			dst[i*m.Width()], dst[(i+1)*m.Width()-1] = s.LogDensity, s.Error
		}
		return err
	},
}

func (do operation) on(t testing.TB, model *potential.Model, rows []float64, skip int) []float64 {
	t.Helper()
	dst, before := make([]float64, len(rows)), slices.Clone(rows)
	if err := do(model, dst, rows, rng.New(1).Skip(uint64(skip))); err != nil || !slices.Equal(rows, before) {
		t.Errorf("the input changed, or the call failed: %v", err)
	}
	return dst
}
