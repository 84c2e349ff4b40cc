package distance

import (
	"math"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

func normals(n, d int, mean float64, seed uint64) []float64 {
	x := linalg.New(n, d)
	rng.New(seed).Normals(x)
	return shifted(x.Data, 1, mean)
}

func shifted(x []float64, scale, offset float64) []float64 {
	x = slices.Clone(x)
	for i := range x {
		x[i] = x[i]*scale + offset
	}
	return x
}

func compare(t testing.TB, a, b []float64, d int, o Options) Report {
	t.Helper()
	r, err := Compare(a, b, d, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.12g, want %.12g ± %g", what, got, want, tolerance)
	}
}

// naive is the U-statistic of a function of the distance.
func naive(a, b []float64, d int, k func(float64) float64) float64 {
	mean := func(a, b []float64, same bool) float64 {
		sum, count := 0.0, 0.0
		for i := 0; i < len(a); i += d {
			for j := 0; j < len(b); j += d {
				if !same || i != j {
					sum += k(math.Sqrt(squaredDistance(a[i:i+d], b[j:j+d])))
					count++
				}
			}
		}
		return sum / count
	}
	return mean(a, a, true) + mean(b, b, true) - 2*mean(a, b, false)
}

func TestPairedDistancesMatchTheirDefinitions(t *testing.T) {
	cases := map[string]struct {
		a, b []float64
		d    int
	}{
		"smallest":    {normals(2, 1, 0, 1), normals(2, 1, 1, 2), 1},
		"ragged":      {normals(301, 3, 0, 1), normals(97, 3, 0.5, 2), 3},
		"wide":        {normals(50, 67, 0, 1), normals(120, 67, 0.2, 2), 67},
		"offset":      {normals(200, 2, 1.7e9, 1), normals(150, 2, 1.7e9+1, 2), 2},
		"duplicates":  {slices.Repeat(normals(2, 4, 0, 1), 100), slices.Repeat(normals(3, 4, 0, 1), 40), 4},
		"far cluster": {append(normals(200, 2, 0, 1), normals(10, 2, 1e7, 3)...), append(normals(200, 2, 0, 2), normals(10, 2, 1e7, 4)...), 2},
	}
	for name, c := range cases {
		r := compare(t, c.a, c.b, c.d, Options{})
		energy := naive(c.a, c.b, c.d, func(r float64) float64 { return -r })
		near(t, name+": energy", r.Energy.Value, energy, 1e-7*(1+math.Abs(energy)))
		near(t, name+": Energy", Energy(c.a, c.b, c.d), r.Energy.Value, 0)
		h := r.Bandwidth
		near(t, name+": MMD", r.MMD.Value, naive(c.a, c.b, c.d, func(r float64) float64 { return math.Exp(-r * r / (2 * h * h)) }), 1e-12)
	}
}

func TestFloorsAreMomentsOverEveryDeal(t *testing.T) {
	const n, m, d = 4, 6, 2
	pooled := normals(n+m, d, 0, 3)
	copy(pooled, pooled[d:2*d]) // with a tie
	var deals, sliced, energy, mmd float64
	var r Report
	for mask := range uint(1 << (n + m)) {
		if bits.OnesCount(mask) != m {
			continue
		}
		var sample [2][]float64
		for i := range n + m {
			sample[mask>>i&1] = append(sample[mask>>i&1], pooled[i*d:][:d]...)
		}
		r = compare(t, sample[0], sample[1], d, Options{Directions: 5})
		deals++
		sliced += r.Sliced.Value
		energy += r.Energy.Value * r.Energy.Value
		mmd += r.MMD.Value * r.MMD.Value
	}
	near(t, "sliced floor", r.Sliced.Floor, sliced/deals, 1e-12)
	near(t, "energy floor", r.Energy.Floor, math.Sqrt(energy/deals), 1e-7)
	near(t, "MMD floor", r.MMD.Floor, math.Sqrt(mmd/deals), 1e-12)
}

func TestFloorsPredictFreshSamples(t *testing.T) {
	expect.Long(t)
	const runs = 200
	var sliced, energy, mmd float64
	for seed := range uint64(runs) {
		r := compare(t, normals(200, 3, 0, 2*seed), normals(110, 3, 0, 2*seed+1), 3, Options{Directions: 8})
		sliced += r.Sliced.Value / r.Sliced.Floor / runs
		energy += math.Pow(r.Energy.Value/r.Energy.Floor, 2) / runs
		mmd += math.Pow(r.MMD.Value/r.MMD.Floor, 2) / runs
	}
	near(t, "mean of sliced/floor", sliced, 1, 0.05)
	near(t, "size of energy/floor", math.Sqrt(energy), 1, 0.25)
	near(t, "size of MMD/floor", math.Sqrt(mmd), 1, 0.25)
}

func TestKnownValues(t *testing.T) {
	// Between {0, 1} and {0, 2, 4}, |F − G| is 1/6 on [0, 1], 2/3 on [1, 2] and 1/3 on [2, 4].
	r := compare(t, []float64{1, 0}, []float64{4, 0, 2}, 1, Options{})
	near(t, "Wasserstein", r.Sliced.Value, 1.5, 1e-14)
	near(t, "bandwidth", r.Bandwidth, 2, 0)

	// In the plane, a shift of length s projects to 2s/π on average.
	a := normals(50, 2, 0, 1)
	r = compare(t, a, shifted(a, 1, 3), 2, Options{Directions: 4000})
	near(t, "sliced shift", r.Sliced.Value, 3*math.Sqrt2*2/math.Pi, 0.07)

	same := slices.Repeat([]float64{7, 1e9}, 300)
	r = compare(t, same, same[:20], 2, Options{})
	for _, v := range []float64{r.Sliced.Value, r.Sliced.Floor, r.Energy.Value, r.Energy.Floor, r.MMD.Value, r.MMD.Floor, r.Bandwidth} {
		near(t, "a figure of constant samples", v, 0, 1e-8)
	}
}

func TestUnitsAndWildRows(t *testing.T) {
	a, b := normals(300, 2, 0, 1), normals(200, 2, 0.5, 2)
	want := compare(t, a, b, 2, Options{})
	for _, unit := range []float64{1e-200, 1e90} {
		r := compare(t, shifted(a, unit, 0), shifted(b, unit, 0), 2, Options{})
		near(t, "sliced", r.Sliced.Value/unit, want.Sliced.Value, 1e-12)
		near(t, "energy floor", r.Energy.Floor/unit, want.Energy.Floor, 1e-9)
		near(t, "MMD", r.MMD.Value, want.MMD.Value, 1e-12)
	}
	a[0] = 1e11
	r := compare(t, a, b, 2, Options{})
	near(t, "energy with a wild row", r.Energy.Value, want.Energy.Value, 0.02)
	near(t, "its floor", r.Energy.Floor, want.Energy.Floor, 0.02*want.Energy.Floor)
}

func TestSubsamplesIgnoreOrderAndThreads(t *testing.T) {
	a, b := normals(5000, 1, 0, 1), normals(700, 1, 0, 2)
	slices.Sort(a)
	o := Options{SlicedRows: 4000, PairedRows: 500}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r := compare(t, a, b, 1, o)
	runtime.GOMAXPROCS(5)
	if again := compare(t, a, b, 1, o); again != r {
		t.Errorf("five threads gave %v, and one gave %v", again, r)
	}
	if r.Sliced.Rows != [2]int{4000, 700} || r.MMD.Rows != [2]int{500, 500} {
		t.Errorf("used %v and %v rows", r.Sliced.Rows, r.MMD.Rows)
	}
	near(t, "sliced/floor", r.Sliced.Value/r.Sliced.Floor, 1, 1)
	near(t, "energy/floor", r.Energy.Value/r.Energy.Floor, 0, 4)
}

func TestBadSamples(t *testing.T) {
	good := []float64{1, 2, 3, 4}
	for want, bad := range map[string][]float64{
		"second sample has 1":                         {1, 2},
		"row 2, column 1 of the second sample is NaN": {1, 2, math.NaN(), 4},
		"is 1e+200": {1, 1e200, 3, 4},
	} {
		if _, err := Compare(good, bad, 2, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		if got := Energy(bad, good, 2); !math.IsNaN(got) {
			t.Errorf("Energy(%v) = %v, want NaN", bad, got)
		}
	}
}

func TestSorter(t *testing.T) {
	var s sorter
	for _, shape := range []func(float64) float64{
		func(v float64) float64 { return v },
		func(v float64) float64 { return math.Exp(40 * v) },
		func(v float64) float64 { return v * 1e-310 },
		math.Round,
	} {
		for _, n := range []int{0, 1, 25, 1000, 70_000} {
			x := normals(n, 1, 0, 1)
			for i, v := range x {
				x[i] = shape(v)
			}
			want := slices.Sorted(slices.Values(x))
			if s.sort(x); !slices.Equal(x, want) {
				t.Errorf("%d numbers were not sorted", n)
			}
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	x, y := normals(1_000_000, 5, 0, 1), normals(1_000_000, 5, 0, 2)
	for b.Loop() {
		compare(b, x, y, 5, Options{})
	}
}

func BenchmarkEnergy(b *testing.B) {
	x, y := normals(2000, 50, 0, 1), normals(2000, 50, 0, 2)
	for b.Loop() {
		Energy(x, y, 50)
	}
}
