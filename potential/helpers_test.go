package potential_test

import (
	"math"
	"testing"

	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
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

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i, v := range want {
		if !(math.Abs(got[i]-v) <= tolerance) {
			t.Errorf("%s: entry %d is %.12g, want %.12g ± %.2g", what, i, got[i], v, tolerance)
			return
		}
	}
}

// plainModel returns a model with a normal start, in the coordinates of its process.
func plainModel(process ou.Process, mixture potential.Mixture) *potential.Model {
	return must(potential.NewModel(potential.IdentityFrame(process.Dim()), must(potential.NewBridge(process, mixture)), potential.NormalStart))
}

func scores(t *testing.T, model *potential.Model, rows []float64) []potential.Score {
	t.Helper()
	dst := make([]potential.Score, len(rows)/model.Width())
	check(t, model.Score(dst, rows))
	return dst
}
