package potential_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

func imputed(t testing.TB, model *potential.Model, rows []float64) []float64 {
	t.Helper()
	dst := make([]float64, len(rows))
	check(t, model.Impute(dst, rows))
	return dst
}

// drawsGiven returns n draws of the gaps of a row, by each of the two ways to make them.
func drawsGiven(t *testing.T, model *potential.Model, given []float64, n int) [2][]float64 {
	t.Helper()
	rows := slices.Repeat(given, n)
	where, filled := make([]float64, len(rows)), make([]float64, len(rows))
	check(t, must(model.Where(given)).Sample(where, rng.New(2)))
	check(t, model.ImputeDraws(filled, rows, rng.New(3)))
	for i, cell := range rows {
		if !math.IsNaN(cell) && (where[i] != cell || filled[i] != cell) {
			t.Fatalf("the cell %v became %v and %v", cell, where[i], filled[i])
		}
	}
	return [2][]float64{where, filled}
}

func TestScoresWithGapsAreThoseOfTheMarginal(t *testing.T) {
	const d = 5
	for _, full := range []bool{false, true} {
		mixture, point := mixtureOf(d, 11, 1, 0.3, full), normals(1, d)
		for pattern := range 1 << d {
			row, known := slices.Repeat(list(gap), d), []int{}
			for j := range d {
				if pattern>>j&1 == 1 {
					row[j], known = 2+1.5*point[j], append(known, j)
				}
			}
			want := 0.0
			if len(known) > 0 {
				want = logDensity(mixture.Normalised().Marginal(known), linalg.Pick(point, known)...) - float64(len(known))*math.Log(1.5)
			}
			if got := scores(t, lawOf(mixture), row)[0].LogDensity; math.Abs(got-want) > 1e-9 {
				t.Errorf("full=%v: %v scores %v, want %v", full, row, got, want)
			}
		}
	}
}

func TestScoresWithGapsAreSumsOverThem(t *testing.T) {
	basis := linalg.View(list(0.5, 0.5, 0.5, 0.5, 1, -1, 0, 0), 4)
	frame := potential.Frame{Center: list(1, 2, 3, 4), Scale: list(1, 2, 1.5, 1), Basis: basis, Residual: 0.3}
	withBasis := must(inFrame(frame, lawOf(mixtureOf(2, 3, 1, 0.3, false))).WithKinds(make([]potential.Kind, 4)))
	for model, rows := range map[*potential.Model][][]float64{
		withBasis: {{gap, 2.5, 3, 4.5}, {1, gap, gap, 3}},
		withKinds(true, colour, price, count, potential.Kind{}): {{gap, 1.5, 2, 1}, {2, gap, 0, 1}, {0, 0, gap, gap}, {gap, gap, gap, 3}},
	} {
		for _, row := range rows {
			_, masses := enumerate(t, model, row, 0.25)
			if got, want := scores(t, model, row)[0].LogDensity, math.Log(total(masses)); math.Abs(got-want) > 2e-3 {
				t.Errorf("%v scores %v, want %v", row, got, want)
			}
		}
	}
}

func TestGapsOfAGaussianMixtureFollowItsConditional(t *testing.T) {
	mixture := mixtureOf(5, 4, 1, 0.3, true)
	given, free := list(gap, 2.75, gap, gap, 0.5), []int{0, 2, 3}
	truth := mixture.Condition([]int{1, 4}, list(0.5, -1)).Normalised()
	const n = 20000
	for _, rows := range drawsGiven(t, lawOf(mixture), given, n) {
		mean, scatter := make([]float64, 3), linalg.Scalar(3, 0).Full()
		for row := range slices.Chunk(rows, 5) {
			away := linalg.Add(linalg.Scale(1/1.5, linalg.Add(linalg.Pick(row, free), -1, list(2, 2, 2))), -1, truth.Mean())
			mean, scatter = linalg.Add(mean, 1./n, away), scatter.AddOuter(1./n, away, away)
		}
		if errs := slices.Concat(mean, scatter.Add(-1, truth.Covariance()).Data); slices.Max(errs) > 0.03 || slices.Min(errs) < -0.03 {
			t.Errorf("the moments are off by %.3f", errs)
		}
	}
	for a, median := range linalg.Pick(imputed(t, lawOf(mixture), given), free) {
		below := 0.0
		for _, c := range truth {
			below += math.Exp(c.LogWeight) * math.Erfc((c.Mean[a]-(median-2)/1.5)/math.Sqrt(2*c.Covariance.At(a, a))) / 2
		}
		if math.Abs(below-0.5) > 1e-3 {
			t.Errorf("gap %d has %.4f of its law below what was imputed", a, below)
		}
	}
}

func TestGapsOfEachKindFollowTheDensity(t *testing.T) {
	for name, kind := range columnKinds {
		model := withKinds(true, colour, kind, potential.Kind{})
		cells := sample(t, model, 2)
		for _, given := range [][]float64{{gap, gap, 3.5}, {2, gap, 0.5}, {gap, cells[1], gap}, {0, cells[4], gap}} {
			t.Run(fmt.Sprint(name, given), func(t *testing.T) {
				rows, masses := enumerate(t, model, given, 1./16)
				for _, drawn := range drawsGiven(t, model, given, 4000) {
					checkLaw(t, drawn, rows, masses)
				}
				for j, best := range imputed(t, model, given) {
					var below, at float64
					for i, p := range linalg.Scale(1/total(masses), masses) {
						if cell := rows.At(i, j); math.Abs(cell-best) < 1./16 {
							at += p
						} else if cell < best {
							below += p
						}
					}
					// With two levels, the likeliest is also the median.
					if below > 0.505 || below+at < 0.495 {
						t.Errorf("column %d gets %v, with %.3f of its law below and %.3f there", j, best, below, at)
					}
				}
			})
		}
	}
}

func TestGapsOfAModelThatIsNotLatentKeepTheirKind(t *testing.T) {
	model, given := withKinds(true, count, potential.Kind{}), list(gap, 1.25)
	draws := drawsGiven(t, model, given, 100)
	for row := range slices.Chunk(slices.Concat(draws[0], draws[1], imputed(t, model, given)), 2) {
		if !slices.Contains(list(0, 1, 2, 3), row[0]) {
			t.Fatalf("a count is %v", row[0])
		}
	}
	if encoded := must(model.Encode(given, rng.New(1))); !linalg.Finite(encoded...) {
		t.Errorf("encoded as %v", encoded)
	}
}

func TestEveryNaNIsTheSameGap(t *testing.T) {
	model := withKinds(true, colour, potential.Kind{})
	a, b := drawsGiven(t, model, list(0, gap), 5), drawsGiven(t, model, list(0, math.Float64frombits(0xFFF8<<48)), 5)
	if !slices.Equal(a[0], b[0]) || !slices.Equal(a[1], b[1]) {
		t.Errorf("the draws are %v and %v", a, b)
	}
}

func TestEncodedRowsFollowTheInnerModel(t *testing.T) {
	model := withKinds(true, colour, price, columnKinds["within"])
	inner := must(model.Inner().WithKinds(make([]potential.Kind, 2)))
	rows, masses := enumerate(t, inner, list(gap, gap), 1./8)
	checkLaw(t, must(model.Encode(sample(t, model, 3000), rng.New(1))), rows, masses)
}

func TestWhereRefusesWhatIsNeverDrawn(t *testing.T) {
	model, _ := everyKind(t, false, 0)
	for _, c := range []struct {
		column int
		cell   float64
		want   string
	}{{0, 1, "category of 2 levels"}, {1, 4, "at most 3"}, {4, 0, "-1 7"}, {6, 2, "follows from other columns"}} {
		given := slices.Repeat(list(gap), model.Width())
		given[c.column] = c.cell
		_, err := model.Where(given)
		if fault, ok := errors.AsType[*potential.RowError](err); !ok || fault.Column != c.column || !strings.Contains(fault.Problem, c.want) {
			t.Errorf("%v: got %v, want %q", given, err, c.want)
		}
	}
}
