package potential_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
)

func explained(t *testing.T, model *potential.Model, rows []float64) ([]potential.Explanation, []float64) {
	t.Helper()
	dst, shares := make([]potential.Explanation, len(rows)/model.Width()), make([]float64, len(rows))
	check(t, model.Explain(dst, shares, rows))
	return dst, shares
}

func without(row []float64, j int) []float64 {
	return slices.Concat(row[:j], list(gap), row[j+1:])
}

// A share is in proportion to the density of the row without the cell, times a function of that cell alone.
// So for any two cells, what is left of the ratio of their shares must not depend on the rest of the row.
func TestSharesAgreeWithScoresOfBlankedRows(t *testing.T) {
	for _, full := range []bool{false, true} {
		for _, model := range []*potential.Model{
			lawOf(mixtureOf(5, 11, 1, 0.3, full)),
			withKinds(full, colour, columnKinds["real spikes"], columnKinds["mapped"], code, potential.Kind{}),
		} {
			rows := sample(t, model, 20)
			for pair := range 20 {
				a, b, first := pair%5, (pair+1+pair/5)%5, gap
				for i := range 20 {
					row := without(rows[5*i:][:5], i%5)
					row[a], row[b] = rows[5*pair+a], rows[5*pair+b]
					e, shares := explained(t, model, row)
					s := scores(t, model, slices.Concat(without(row, a), without(row, b)))
					left := math.Log(shares[a]/shares[b]) - s[0].LogDensity + s[1].LogDensity
					if i == 0 {
						first = left
					}
					j := slices.Index(shares, slices.Max(shares))
					want := potential.Explanation{Suspect: j, Expected: imputed(t, model, without(row, j))[j]}
					if !(math.Abs(left-first) < 1e-6) || e[0] != want || math.IsNaN(row[i%5]) && shares[i%5] != 0 {
						t.Fatalf("%v: %v, want %v; the shares %v leave %v, want %v", row, e[0], want, shares, left, first)
					}
				}
			}
		}
	}
}

func TestExplainNamesAWildCell(t *testing.T) {
	frame := potential.Frame{Center: list(1, 2, 3, 4), Scale: list(1, 2, 1, 3), Residual: 0.1}
	frame.Basis = linalg.View(list(0.5, 0.5, 0.5, 0.5, 0.5, -0.5, 0.5, -0.5), 4)
	for name, model := range map[string]*potential.Model{
		"diagonal": lawOf(mixtureOf(3, 4, 1, 0.3, false)),
		"wide":     lawOf(mixtureOf(40, 4, 1, 0.3, true)),
		"basis":    inFrame(frame, lawOf(mixtureOf(2, 4, 1, 0.3, true))),
		"rounded":  withKinds(true, hours, price, potential.Kind{Step: 2}),
	} {
		d := model.Width()
		rows := sample(t, model, 300)
		for i := range 300 {
			rows[i*d+i%d] += 1000
		}
		all, _ := explained(t, model, rows)
		for i, e := range all {
			if e.Suspect != i%d {
				t.Fatalf("%s: %v gives %v", name, rows[i*d:][:d], e)
			}
		}
	}
}

func TestExplainBlamesWhatIsImpossible(t *testing.T) {
	for _, c := range []struct {
		model    *potential.Model
		row      []float64
		suspect  int
		expected float64 // NaN for any
	}{
		{withKinds(true, count, colour), list(1, -1), 1, gap},
		{withKinds(true, count, colour), list(-999, 0), 0, gap},
		{withKinds(true, count, colour), list(gap, gap), -1, gap},
		{bill(), list(-999, 2, 4.7), 0, 2},
		{bill(), list(2, 2, 999), 2, 4.7},
		{bill(), list(2, 500, 4.7), 1, 2},
		{bill(), list(2, gap, -5), 2, gap},
	} {
		if e, _ := explained(t, c.model, c.row); e[0].Suspect != c.suspect || math.Abs(e[0].Expected-c.expected) > 1e-9 {
			t.Errorf("%v gives %v, want column %d and %v", c.row, e[0], c.suspect, c.expected)
		}
	}
}
