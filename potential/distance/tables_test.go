package distance

import (
	"math"
	"slices"
	"testing"
)

func compareTables(t *testing.T, a, b []float64, d int, o TableOptions) TableReport {
	t.Helper()
	r, err := CompareTables(a, b, d, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// A change gives the new value of row i of a column.
type change func(i int, v float64) float64

// changed returns standard normal rows with a column for each change, of which nil is none.
func changed(n int, seed uint64, changes ...change) []float64 {
	x := normals(n, len(changes), 0, seed)
	for cell, v := range x {
		if f := changes[cell%len(changes)]; f != nil {
			x[cell] = f(cell/len(changes), v)
		}
	}
	return x
}

func line(scale, offset float64) change {
	return func(_ int, v float64) float64 { return v*scale + offset }
}

// wild moves a column by shift, and replaces its first n values.
func wild(n int, value, shift float64) change {
	return func(i int, v float64) float64 {
		if i < n {
			return value
		}
		return v + shift
	}
}

func skewed(_ int, v float64) float64 { return math.Exp(4 * v) }
func flag(_ int, v float64) float64   { return max(0, math.Copysign(1, v-2)) }

func TestNoColumnHidesAnother(t *testing.T) {
	// In each case it is column 1 that differs.
	for name, c := range map[string][2][]change{
		"beside a wide column":      {{line(1e5, 0), nil}, {line(1e5, 0), line(1, 1)}},
		"beside a skewed column":    {{skewed, nil}, {skewed, line(1, 1)}},
		"beside a rare flag":        {{flag, nil}, {flag, line(1, 1)}},
		"beside a constant":         {{line(0, 7), nil}, {line(0, 7), line(1, 1)}},
		"beside wild values":        {{wild(3, 1e30, 0), nil}, {nil, line(1, 1)}},
		"with a wild value":         {{nil, wild(1, 1e100, 0)}, {nil, line(1, 1)}},
		"with a code for no value":  {{nil, wild(20, -9999, 0)}, {nil, wild(10, -9999, 1)}},
		"constant in the longer":    {{nil, line(0, 0)}, {nil, line(1e-6, 0)}},
		"constant in the shorter":   {{nil, line(1e-6, 0)}, {nil, line(0, 0)}},
		"two different constants":   {{nil, line(0, 5)}, {nil, line(0, 5.001)}},
		"a ratio beyond any number": {{nil, line(1e-300, 0)}, {nil, wild(500, 1e100, 0)}},
	} {
		r := compareTables(t, changed(2000, 1, c[0]...), changed(1000, 2, c[1]...), 2, TableOptions{})
		if !(r.Sliced.Ratio() > 4 && r.Energy.Ratio() > 20 && r.MMD.Ratio() > 20) {
			t.Errorf("%s: the ratios are %.1f, %.1f and %.1f", name, r.Sliced.Ratio(), r.Energy.Ratio(), r.MMD.Ratio())
		}
		if first, second := r.Columns[0], r.Columns[1]; first.Index != 1 || !(first.Ratio() > 4 && second.Ratio() < 4) {
			t.Errorf("%s: the columns are %+v", name, r.Columns)
		}
	}
}

func TestScalingFindsNothingInOneLaw(t *testing.T) {
	law := []change{line(1e5, 1e9), skewed, flag, wild(2, 1e20, 0)}
	a, b := changed(900, 1, append(law, line(0, 0.3))...), changed(700, 2, append(law, line(0, math.Nextafter(0.3, 1)))...)
	r := compareTables(t, a, b, 5, TableOptions{Options: Options{PairedRows: 500}})
	for _, e := range []Estimate{r.Sliced, r.Energy, r.MMD, r.Columns[0].Estimate} {
		near(t, "a ratio", e.Ratio(), 0, 4)
	}
	if last := r.Columns[4]; last.Index != 4 || last.Value != 0 || last.Unit != 0 {
		t.Errorf("a column that is constant but for rounding gave %+v", last)
	}
}

func TestScaledDistancesIgnoreUnits(t *testing.T) {
	want := compareTables(t, changed(3000, 1, nil, nil), changed(200, 2, line(1, 0.5), nil), 2, TableOptions{})
	a, b := changed(3000, 1, line(1e-200, 0), line(1e6, 1e9)), changed(200, 2, line(1e-200, 0.5e-200), line(1e6, 1e9))
	before := slices.Concat(a, b)
	r := compareTables(t, a, b, 2, TableOptions{})
	near(t, "sliced", r.Sliced.Value, want.Sliced.Value, 1e-9)
	near(t, "energy", r.Energy.Value, want.Energy.Value, 1e-7)
	near(t, "a column", r.Columns[0].Value, want.Columns[0].Value, 1e-9)
	near(t, "the spread of a normal column", r.Columns[1].Unit, 1e6, 0.06e6)
	if !slices.Equal(slices.Concat(a, b), before) {
		t.Error("the samples were changed")
	}
}

func TestScaleNoneKeepsTheUnits(t *testing.T) {
	a, b := changed(300, 1, line(100, 0), nil), changed(200, 2, line(100, 0), line(1, 1))
	o := Options{SlicedRows: 250, PairedRows: 100, Seed: 3}
	if got, want := compareTables(t, a, b, 2, TableOptions{Options: o, Scaling: ScaleNone}).Report, compare(t, a, b, 2, o); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	got := compareTables(t, []float64{9, 1, 9, 0}, []float64{9, 4, 9, 0, 9, 2}, 2, TableOptions{Scaling: ScaleNone}).Columns[0]
	near(t, "a column's distance", got.Value, 1.5, 1e-14)
	near(t, "its floor", got.Floor, compare(t, []float64{1, 0}, []float64{4, 0, 2}, 1, Options{}).Sliced.Floor, 1e-14)
}
