package rowset

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

func normals(n, d int) linalg.Matrix {
	table := linalg.New(n, d)
	rng.New(1).Normals(table)
	return table
}

func TestMomentsSkipOmittedAndWeightlessRows(t *testing.T) {
	table, weights := normals(1000, 3), make([]float64, 1000)
	rng.New(2).Uniforms(weights)
	table.Row(5)[1], table.Row(700)[0], weights[700] = 1e150, math.NaN(), 0
	center := []float64{1, 2, 3}
	rows := New(table, weights).Without([]int{5}).Through(block.Projection{Center: center})

	want := forms.Sums{First: make([]float64, 3), Second: linalg.Scalar(3, 0).Full()}
	for i := range table.Rows {
		if w, y := rows.Unit*weights[i], linalg.Add(table.Row(i), -1, center); i != 5 && i != 700 {
			want = forms.Sums{Mass: want.Mass + w, First: linalg.Add(want.First, w, y), Second: want.Second.AddOuter(w, y, y)}
		}
	}
	full, diagonal := rows.Moments(forms.Full), rows.Moments(forms.Diagonal)
	expect.Near(t, "masses", []float64{full.Mass, diagonal.Mass, rows.Mass}, []float64{998, 998, want.Mass}, 1e-9)
	expect.Near(t, "first", full.First, want.First, 1e-9)
	expect.Near(t, "second", full.Second.Data, want.Second.Data, 1e-9)
	expect.Near(t, "squares", diagonal.Second.Data, want.Second.Diag().Data, 1e-9)
}

func TestArcsPartTheRowsEvenly(t *testing.T) {
	rows := New(normals(1000, 1), nil)
	var all []int
	for i := range 5 {
		arc := rows.Arc(0.37+0.2*float64(i), 0.2)
		expect.Value(t, "rows in an arc", arc.Mass, 200, 3)
		all = append(all, arc.Index...)
	}
	if slices.Sort(all); len(all) != 1000 || len(slices.Compact(all)) != 1000 {
		t.Errorf("the arcs hold %d rows", len(all))
	}
}

func TestDistinctTurnsCopiesIntoWeights(t *testing.T) {
	rows := New(linalg.View([]float64{1, 0, 2, 2, 1, math.Copysign(0, -1), 1, 0, 0, 1}, 2), nil).Distinct()
	if !slices.Equal(rows.Index, []int{0, 1, 4}) {
		t.Fatalf("rows %v", rows.Index)
	}
	expect.Near(t, "weights", linalg.Scale(rows.Unit, rows.Weights), []float64{1.8, 0.6, 0.6}, 1e-12)
}
