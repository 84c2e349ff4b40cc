package distance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/rng"
)

var gap = math.NaN()

func TestErrorsOfSmallTables(t *testing.T) {
	// The last column is a category, whose level 7 only b has.
	a := []float64{1, 1, 0, 2, 2, 0, 3, 3, 1, 4, 4, 1, gap, gap, gap}
	b := []float64{3, 4, 0, 4, 3, 7, 5, 2, 7, 6, 1, 7}
	r, err := CompareTables(a, b, 3, TableOptions{Categories: []int{2}})
	if err != nil || r.Energy.Rows != [2]int{4, 4} {
		t.Fatal(r, err)
	}
	for _, c := range r.Columns {
		near(t, "a column's error", c.Error.Value, []float64{0.5, 0, 0.75}[c.Index], 1e-12)
		near(t, "the share of gaps", c.Gaps[0], 0.2, 1e-12)
	}
	near(t, "the mean error of the pairs", r.PairError.Value, 1, 1e-12)

	r, err = CompareTables([]float64{1, gap, 2, gap}, []float64{1, 5, 3, 6}, 2, TableOptions{})
	if err != nil || !math.IsNaN(r.Energy.Value) || !math.IsNaN(r.PairError.Value) || r.ColumnError.Value != 0.5 {
		t.Errorf("with an empty column, got %+v, %v", r, err)
	}
}

// mixedRows have a normal column, a skewed one that is mostly zero, and a category with gaps.
func mixedRows(n int, random *rand.Rand) (rows []float64) {
	for range n {
		x := random.NormFloat64()
		level := math.Round(x + random.NormFloat64())
		if random.IntN(10) == 0 {
			level = gap
		}
		rows = append(rows, x, max(0, x+random.NormFloat64()-1.5), level)
	}
	return rows
}

func TestErrorFloorsAreTheMeansForOneLaw(t *testing.T) {
	random := rng.New(1).Rand()
	var values, floors [6]float64 // of three columns and three pairs
	for range 300 {
		r, _ := CompareTables(mixedRows(600, random), mixedRows(300, random), 3, TableOptions{Options: Options{Directions: 1, PairedRows: 2}, Categories: []int{2}})
		for k, c := range r.Columns {
			values[c.Index] += c.Error.Value
			floors[c.Index] += c.Error.Floor
			p := r.Pairs[k]
			values[2+p.Indexes[0]+p.Indexes[1]] += p.Value
			floors[2+p.Indexes[0]+p.Indexes[1]] += p.Floor
		}
	}
	for k := range values {
		near(t, fmt.Sprint("the ratio of error ", k), values[k]/floors[k], 1, 0.1)
	}
}

func TestDistancesSeeCategories(t *testing.T) {
	a, b := slices.Repeat([]float64{0, 0, 1, 1}, 100), slices.Repeat([]float64{0, 1, 1, 0}, 100)
	r, _ := CompareTables(a, b, 2, TableOptions{Categories: []int{0, 1}})
	if r.ColumnError.Value != 0 || r.PairError.Value != 1 || r.Energy.Ratio() < 10 {
		t.Errorf("got %+v", r)
	}
}

func TestPairsOfAWideTableAreBounded(t *testing.T) {
	rows := mixedRows(100, rng.New(1).Rand())
	if r, _ := CompareTables(rows, rows, 100, TableOptions{}); len(r.Pairs) != MaxPairedColumns*(MaxPairedColumns-1)/2 {
		t.Errorf("there are %d pairs", len(r.Pairs))
	}
}

func TestCloseness(t *testing.T) {
	random, o := rng.New(1).Rand(), TableOptions{Categories: []int{2}}
	const trials = 200
	squares := 0.0
	for range trials {
		e, _ := Closeness(mixedRows(100, random), mixedRows(80, random), mixedRows(50, random), 3, o)
		squares += math.Pow((e.Value-0.5)/e.Floor, 2) / trials
	}
	near(t, "the mean square of fresh rows' distance from a half, in floors", squares, 1, 0.25)
	training := mixedRows(100, random)
	copies, _ := Closeness(training, training, mixedRows(100, random), 3, o)
	near(t, "the closeness of copies", copies.Value, 1, 1e-12)
	ties, _ := Closeness(mixedRows(100, random), training, training, 3, o)
	near(t, "the closeness to one table twice", ties.Value, 0.5, 1e-12)
}
