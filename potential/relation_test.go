package potential_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

// bill returns a model of a count, an amount that is often 0, and 0.3·count + 2·amount + 0.1, which is at most 12.
func bill() *potential.Model {
	amount := potential.Kind{Values: list(0), Probabilities: code.Probabilities, Low: new(0.0), Map: skew}
	sum := &potential.Relation{Columns: []int{0, 1}, Coefficients: list(0.3, 2), Constant: 0.1, Tolerance: 1e-9}
	return withKinds(true, count, amount, potential.Kind{Relation: sum, High: new(12.0)})
}

func TestRelationsHoldInWhatIsDrawnOrFilled(t *testing.T) {
	model := bill()
	rows := sample(t, model, 2000)
	gapped, drawn, where := slices.Clone(rows), make([]float64, len(rows)), make([]float64, len(rows))
	for i := range gapped {
		if pattern := i / 3 % 8; pattern>>(i%3)&1 == 1 {
			gapped[i] = gap
		}
	}
	check(t, model.ImputeDraws(drawn, gapped, rng.New(1)))
	check(t, must(model.Where(list(3, gap, gap))).Sample(where, rng.New(1)))
	for name, rows := range map[string][]float64{"sample": rows, "impute": imputed(t, model, gapped), "draws": drawn, "where": where} {
		for i, s := range scores(t, model, rows) {
			if r := rows[3*i:]; math.Abs(0.3*r[0]+2*r[1]+0.1-r[2]) > 1e-9 || s.LogDensity < -29 && r[2] <= 12 {
				t.Errorf("%s: %v from %v scores %v", name, r[:3], gapped[3*i:3*i+3], s.LogDensity)
				break
			}
		}
	}
}

func TestScoresOfRowsWithARelation(t *testing.T) {
	model := bill()
	score := func(row ...float64) float64 { return scores(t, model, row)[0].LogDensity }
	for name, c := range map[string][2]float64{
		"the total adds nothing":            {score(2, 1.5, 3.7), score(2, 1.5, gap)},
		"a wrong total is impossible":       {score(2, 1.5, 3.8), score(2, 1.5, gap) - 30},
		"so is one beyond its bound":        {score(2, 6, 12.7), score(2, 6, gap) - 30},
		"so is one that needs half a count": {score(gap, 1.5, 3.55), score(gap, 1.5, gap) - 30},
		"a density is that of the total":    {score(2, gap, 3.7), score(2, 1.5, gap) - math.Log(2)},
		"a count keeps its probability":     {score(gap, 1.5, 3.7), score(2, 1.5, gap)},
		"so does a spike":                   {score(3, gap, 1), score(3, 0, gap)},
	} {
		if math.Abs(c[0]-c[1]) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
	model.Fit = &potential.Record{HeldOut: &potential.Quantiles{Probabilities: list(0.01, 0.99), Scores: list(-10, 0)}}
	if s := scores(t, model, list(gap, gap, gap))[0]; s.Tail != 1 {
		t.Errorf("a row of gaps scores %+v", s)
	}
}
