package framing

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// survey returns that of 500 rows, each made from three standard normals.
func survey(t *testing.T, row func(i int, z []float64) []float64) Survey {
	t.Helper()
	normals := linalg.New(500, 3)
	rng.New(1).Normals(normals)
	var values []float64
	for i := range normals.Rows {
		values = append(values, row(i, normals.Row(i))...)
	}
	s, err := Take(rowset.New(linalg.View(values, len(values)/500), nil))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func choose(t *testing.T, o Options, tables ...Survey) Choice {
	t.Helper()
	c, err := Choose(tables, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTwoTablesAreScaledByTheSpreadWithinThem(t *testing.T) {
	at := func(offset float64) Survey {
		return survey(t, func(_ int, z []float64) []float64 { return []float64{offset + 3*z[0], z[1]} })
	}
	c := choose(t, Options{}, at(1000), at(0))
	expect.Near(t, "centre", c.Center, []float64{0, 0}, 0.4)
	expect.Near(t, "scale", c.Scale, []float64{3, 1}, 0.25)
}

func TestOnlyTheFarRowIsWild(t *testing.T) {
	s := survey(t, func(i int, z []float64) []float64 {
		return []float64{z[0] + map[int]float64{7: 1e6, 9: 30}[i], float64(i / 498)} // the second is sparse
	})
	if !slices.Equal(s.Rows.Omit, []int{7}) {
		t.Errorf("the wild rows are %v", s.Rows.Omit)
	}
}

func TestConstantsAndRelationsLeaveTheBasis(t *testing.T) {
	c := choose(t, Options{}, survey(t, func(_ int, z []float64) []float64 { return []float64{z[0], 4, z[1], z[0] - 2*z[1], z[2]} }))
	if c.Dim() != 3 || len(c.Notes) != 2 || c.Notes[0].Kind != ConstantColumns || c.Notes[1].Kind != LinearRelation {
		t.Errorf("%d dimensions, and the notes %q", c.Dim(), c.Notes)
	}
}

func TestPrincipalComponentsLeaveTheResidual(t *testing.T) {
	c := choose(t, Options{PCA: 1, Raw: true}, survey(t, func(_ int, z []float64) []float64 { return []float64{3*z[0] + 0.1*z[1], 4*z[0] + 0.1*z[2]} }))
	expect.Value(t, "the basis along (0.6, 0.8)", math.Abs(linalg.Dot(c.Basis.Row(0), []float64{0.6, 0.8})), 1, 1e-4)
	expect.Value(t, "the residual", c.Residual, 0.01, 0.002)
}
