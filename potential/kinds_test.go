package potential_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

var gap = math.NaN()

func list(x ...float64) []float64 { return x }

// lawOf returns a model that forgets its start, and whose rows are 2 + 1.5 times a draw of the mixture.
func lawOf(mixture potential.Mixture) *potential.Model {
	d := mixture.Dim()
	process := ou.Process{B: 1, M: make([]float64, d), Sigma: linalg.Scalar(d, 2), T: 50}
	return inFrame(potential.Frame{Center: linalg.Scalar(d, 2).Data, Scale: linalg.Scalar(d, 1.5).Data}, plainModel(process, mixture))
}

// withKinds returns a model of three components with the given columns.
func withKinds(full bool, kinds ...potential.Kind) *potential.Model {
	d := 0
	for _, kind := range kinds {
		if kind.HasCoordinate() {
			d++
		}
	}
	return must(lawOf(mixtureOf(max(1, d), 3, 1, 0.3, full)).WithKinds(kinds))
}

var (
	colour = potential.Kind{Levels: []string{"red", "", "blue"}, Probabilities: [][]float64{{0.9, 0, 0.1}, {0.3, 0, 0.7}, {0.5, 0, 0.5}}}
	code   = potential.Kind{Values: list(-1, 7), Probabilities: [][]float64{{0.2, 0.8}, {1, 0}, {0.6, 0.4}}}
	count  = potential.Kind{Step: 1, Low: new(0.0), High: new(3.0)}
	skew   = &potential.Map{Values: list(1, 2, 4), Scores: list(0.5, 2.5, 3.5)}
	price  = potential.Kind{Values: list(0), Probabilities: code.Probabilities, Step: 0.1, Low: new(0.1), Map: skew}

	// hours has a spike among its whole numbers, which the map leaves out.
	hours = potential.Kind{
		Values: list(3), Probabilities: [][]float64{{0.2, 0.8}, {0.7, 0.3}, {0, 1}}, Step: 1, Low: new(0.0), High: new(8.0),
		Map: &potential.Map{Values: list(0.5, 2.5, 3.5, 6), Scores: list(0, 2, 2, 4)},
	}
	columnKinds = map[string]potential.Kind{
		"real": {}, "codes": code, "count": count, "price": price, "hours": hours,
		"even":        {Step: 2},
		"decimals":    {Step: 0.1, High: new(3.0)},
		"clipped":     {Low: new(1.0), High: new(4.0)},
		"mapped":      {Map: skew},
		"within":      {Map: skew, Low: new(-1.0), High: new(9.0)},
		"real spikes": {Values: list(0, 2.5), Probabilities: [][]float64{{0.1, 0.2, 0.7}, {0.5, 0, 0.5}, {0, 0.1, 0.9}}},
	}
)

// A node is a cell, and the weight that its density has in a sum over the cells of a column.
type node struct{ cell, weight float64 }

// nodesOf covers all that a column can hold. Real numbers get the midpoint rule, with the given spacing.
func nodesOf(k potential.Kind, spacing float64) (nodes []node) {
	for i := range k.Levels {
		nodes = append(nodes, node{float64(i), 1})
	}
	for _, v := range k.Values {
		nodes = append(nodes, node{v, 1})
	}
	for _, bound := range []*float64{k.Low, k.High} {
		if bound != nil && k.Step == 0 {
			nodes = append(nodes, node{*bound, 1})
		}
	}
	for i := -6 / spacing; k.HasCoordinate() && k.Step == 0 && i < 16/spacing; i++ {
		nodes = append(nodes, node{(i + 0.5) * spacing, spacing})
	}
	for i := -60.0; k.Step > 0 && i < 160; i++ {
		if cell := i / 10; math.Abs(math.Remainder(cell, k.Step)) < 1e-9 && k.Outcome(cell) < 0 {
			nodes = append(nodes, node{cell, min(1, k.Step)})
		}
	}
	return nodes
}

// enumerate returns the rows that agree with a given one outside its gaps, and the probability of each.
func enumerate(t *testing.T, model *potential.Model, given []float64, spacing float64) (rows linalg.Matrix, masses []float64) {
	t.Helper()
	var values []float64
	var extend func(row []float64, weight float64)
	extend = func(row []float64, weight float64) {
		j := slices.IndexFunc(row, math.IsNaN)
		if j < 0 {
			values, masses = append(values, row...), append(masses, weight)
			return
		}
		for _, n := range nodesOf(model.Kinds()[j], spacing) {
			row[j] = n.cell
			extend(row, weight*n.weight)
		}
		row[j] = gap
	}
	extend(slices.Clone(given), 1)
	for i, s := range scores(t, model, values) {
		masses[i] *= math.Exp(s.LogDensity)
	}
	return linalg.View(values, len(given)), masses
}

func total(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}

// checkLaw compares draws with enumerated rows, by the share in each box of a coarse grid.
func checkLaw(t *testing.T, drawn []float64, rows linalg.Matrix, masses []float64) {
	t.Helper()
	box := func(row []float64) (number int) {
		for _, cell := range row {
			place, _ := slices.BinarySearch(list(0, 1, 2, 3), cell)
			number = 5*number + place
		}
		return number
	}
	n, mass := float64(len(drawn)/rows.Cols), total(masses)
	got, want := map[int]float64{}, map[int]float64{}
	for row := range slices.Chunk(drawn, rows.Cols) {
		got[box(row)] += 1 / n
	}
	for i, p := range masses {
		want[box(rows.Row(i))] += p / mass
	}
	for number, p := range want {
		if math.Abs(got[number]-p) > 4.5*math.Sqrt(p/n)+2/n {
			t.Errorf("box %d has %.4f of the draws, and %.4f of the density", number, got[number], p)
		}
	}
}

func TestDensityOfEachKindTotalsOneAndIsTheLawOfTheSamples(t *testing.T) {
	for name, kind := range columnKinds {
		for _, full := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " full=", full), func(t *testing.T) {
				model := withKinds(full, colour, kind, count)
				rows, masses := enumerate(t, model, list(gap, gap, gap), 1./32)
				if mass := total(masses); math.Abs(mass-1) > 2e-4 {
					t.Errorf("the density totals %.5f", mass)
				}
				drawn := sample(t, model, 20000)
				checkLaw(t, drawn, rows, masses)
				if i := slices.IndexFunc(scores(t, model, drawn[:3000]), func(s potential.Score) bool { return s.LogDensity < -25 }); i >= 0 {
					t.Errorf("the draw %v scores as impossible", drawn[3*i:3*i+3])
				}
			})
		}
	}
}

func TestDensityOfCellsThatAreWiderThanTheComponents(t *testing.T) {
	component := func(x, y, variance, correlation float64) potential.Component {
		return potential.Component{Mean: list(x, y), Covariance: linalg.Square{N: 2, Data: linalg.Scale(variance, list(1, correlation, correlation, 1))}}
	}
	for name, c := range map[string]struct {
		mixture   potential.Mixture
		tolerance float64
	}{
		"between two cells":  {potential.Mixture{component(0.3, 0.3, 1e-3, 0), component(0, 0, 0.5, 0)}, 1e-4},
		"far beyond a bound": {potential.Mixture{component(-6, 5, 0.1, 0), component(0, 0, 0.5, 0)}, 1e-4},
		"correlated":         {potential.Mixture{component(0, 0.2, 0.5, 0.9)}, 0.05},
		"correlated, beyond": {potential.Mixture{component(-2.5, -1.5, 0.5, 0.9), component(3, 2, 0.3, -0.8)}, 1e-3},
	} {
		_, masses := enumerate(t, must(lawOf(c.mixture).WithKinds([]potential.Kind{count, count, {Values: list(1), Probabilities: slices.Repeat([][]float64{{1}}, len(c.mixture))}})), list(gap, gap, 1), 1)
		if mass := total(masses); !(math.Abs(mass-1) <= c.tolerance) {
			t.Errorf("%s: the density totals %.5f", name, mass)
		}
	}
}

func TestCategoriesAlone(t *testing.T) {
	model := withKinds(false, colour, code)
	rows, masses := enumerate(t, model, list(gap, gap), 1)
	w := model.Bridge().Mixture().Weights()
	if want := w[0]*0.9*0.2 + w[1]*0.3 + w[2]*0.5*0.6; math.Abs(masses[0]-want) > 1e-12 || math.Abs(total(masses)-1) > 1e-9 {
		t.Errorf("the probabilities are %v, and the first should be %v", masses, want)
	}
	checkLaw(t, sample(t, model, 20000), rows, masses)
}

func TestImpossibleCellsAreFiniteAndVeryUnusual(t *testing.T) {
	model := withKinds(true, colour, code, count, price, columnKinds["within"])
	model.Fit = &potential.Record{HeldOut: &potential.Quantiles{Probabilities: list(0.01, 0.5, 0.99), Scores: list(-10, -6, -3)}}
	for j, cells := range [][]float64{{-1, 1, 3, 0.5, 1e100}, {0, 8}, {-1, 4, 1.5}, {-0.1, 0.01}, {-1, 9, 1e100}} {
		row := list(0, 7, 2, 1.5, 2)
		row[j] = gap
		without := scores(t, model, row)[0]
		for _, row[j] = range cells {
			if s := scores(t, model, row)[0]; math.Abs(s.LogDensity-without.LogDensity+30) > 1e-9 || !(s.Tail < 1e-9) {
				t.Errorf("%v scores %+v, and with a gap there %+v", row, s, without)
			}
		}
	}
	for _, row := range [][]float64{{0, 7, 2, 1e9, 2}, {0, 7, 2, 1e90, gap}, {0, 7, 2, 1.5, math.Nextafter(9, 0)}} {
		if s := scores(t, model, row)[0]; !(s.Tail < 1e-9) {
			t.Errorf("%v scores %+v", row, s)
		}
	}
}

// everyKind returns a model with a column of each kind, and draws from it that have gaps.
func everyKind(t testing.TB, full bool, n int) (*potential.Model, []float64) {
	sum := potential.Kind{Step: 0.1, Relation: &potential.Relation{Columns: []int{1, 2}, Coefficients: list(1, 1), Tolerance: 0.01}}
	model := withKinds(full, colour, count, price, potential.Kind{}, code, hours, sum)
	rows := sample(t, model, n)
	for i, z := range normals(n, model.Width()) {
		if z > 0.5 {
			rows[i] = gap
		}
	}
	return model, rows
}

func TestKindsDependOnNeitherThreadsNorSplits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	calls := map[string]operation{
		"sample": operations["sample"], "score": operations["score"], "draws": (*potential.Model).ImputeDraws,
		"impute": func(m *potential.Model, dst, rows []float64, _ rng.Stream) error { return m.Impute(dst, rows) },
		"encode": func(m *potential.Model, dst, rows []float64, s rng.Stream) error {
			for i, row := range slices.Collect(slices.Chunk(must(m.Encode(rows, s)), m.Frame().Width())) {
				copy(dst[i*m.Width():], row)
			}
			return nil
		},
		"where": func(m *potential.Model, dst, _ []float64, s rng.Stream) error {
			return must(m.Where(list(2, gap, 1.5, gap, gap, gap, gap))).Sample(dst, s)
		},
	}
	for _, full := range []bool{false, true} {
		model, rows := everyKind(t, full, 1500)
		w := model.Width()
		for name, do := range calls {
			whole, parts := make([]float64, len(rows)), make([]float64, len(rows))
			runtime.GOMAXPROCS(4)
			check(t, do(model, whole, rows, rng.New(1)))
			runtime.GOMAXPROCS(1)
			for lo, size := 0, 1; lo < len(rows); lo, size = lo+size*w, 2*size+1 {
				hi := min(len(rows), lo+size*w)
				check(t, do(model, parts[lo:hi], rows[lo:hi], rng.New(1).Skip(uint64(lo/w))))
			}
			if !slices.Equal(whole, parts) {
				t.Errorf("%s, full=%v: the results differ", name, full)
			}
		}
	}
}
