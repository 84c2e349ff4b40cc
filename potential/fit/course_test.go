package fit_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// A motion gives the centre of a row at a time. level is uniform, and picks among branches.
type motion func(time, level float64) (x, y float64)

func circling(time, _ float64) (x, y float64) { return 3 * math.Cos(time), 3 * math.Sin(time) }

// branching splits after time 1, and three rows in four go up.
func branching(time, level float64) (x, y float64) {
	return time, math.Copysign(2*max(0, time-1), 0.75-level)
}

// at returns n rows, with a spread of 0.2 about their centres.
func (m motion) at(time float64, n int) (rows []float64) {
	random := rng.New(math.Float64bits(time)).Rand()
	for i := range n {
		x, y := m(time, (float64(i*37%n)+0.5)/float64(n))
		rows = append(rows, x+0.2*random.NormFloat64(), y+0.2*random.NormFloat64())
	}
	return rows
}

func (m motion) learn(t *testing.T, o fit.CourseOptions, times ...float64) *fit.CourseResult {
	t.Helper()
	table, each := fit.Table{Width: 2}, []float64(nil)
	for k, time := range times {
		n := 300 + 20*k
		table.Rows, each = append(table.Rows, m.at(time, n)...), append(each, slices.Repeat([]float64{time}, n)...)
	}
	result, err := fit.LearnCourse(t.Context(), table, each, o)
	succeed(t, err)
	return result
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func carry(t *testing.T, c *potential.Chain, starts []float64, from, to float64) []float64 {
	t.Helper()
	moved := make([]float64, len(starts))
	succeed(t, c.Transport(moved, starts, from, to, rng.New(1)))
	return moved
}

func TestChainMeetsEachSnapshotBothWays(t *testing.T) {
	m, times := motion(branching), []float64{0, 1, 2.5, 3}
	c := m.learn(t, fit.CourseOptions{Bend: new(1.0)}, times...).Chain
	for _, time := range times {
		drawn := make([]float64, 2*400)
		succeed(t, c.Sample(drawn, time, rng.New(2)))
		for name, rows := range map[string][]float64{"sampled": drawn, "forwards": carry(t, c, m.at(0, 400), 0, time), "backwards": carry(t, c, m.at(3, 400), 3, time)} {
			if d := distance.Energy(rows, m.at(time, 500), 2); d > 0.03 {
				t.Errorf("%s to time %g: the energy distance is %.3f", name, time, d)
			}
		}
	}
}

func TestBendFollowsTheMotion(t *testing.T) {
	zigzag := motion(func(time, _ float64) (x, y float64) { return time, math.Mod(time, 2) })
	if bend := zigzag.learn(t, fit.CourseOptions{}, 0, 1, 2, 3, 4).Chain.Bend; bend != 0 {
		t.Errorf("a zigzag has the bend %g", bend)
	}
	m := motion(circling)
	if bend := m.learn(t, fit.CourseOptions{}, 0, 1, 2).Chain.Bend; bend != 0 {
		t.Errorf("three snapshots have the bend %g", bend)
	}
	result := m.learn(t, fit.CourseOptions{}, 0, 1, 2, 3, 4)
	if l := result.LeftOut[1]; result.Chain.Bend != 1 || l.Time != 2 || l.Distance > l.Straight/2 {
		t.Errorf("a circle has the bend %g, and %+v", result.Chain.Bend, l)
	}
	for _, span := range [][2]float64{{1, 1.5}, {4, 2.5}, {1.5, 2.5}, {2.5, 2.2}, {1.5, 3}, {2 - 1e-12, 2}, {2 + 1e-12, 1}} {
		if d := distance.Energy(carry(t, result.Chain, m.at(span[0], 400), span[0], span[1]), m.at(span[1], 500), 2); d > 0.03 {
			t.Errorf("from %g to %g: the energy distance is %.3f", span[0], span[1], d)
		}
	}
}

func TestChainPathsAreWhole(t *testing.T) {
	c := motion(circling).learn(t, fit.CourseOptions{Bend: new(1.0)}, 0, 1, 2, 3).Chain
	const n = 700
	starts, times := motion(circling).at(0.5, n), []float64{0.5, 0.5001, 1.5, 1.5001, 1.9999, 2}
	paths, rest, ends := make([]float64, 12*n), make([]float64, 12*(n-3)), carry(t, c, starts, 0.5, 2)
	succeed(t, c.Simulate(paths, starts, 0.5, times, rng.New(1)))
	succeed(t, c.Simulate(rest, starts[6:], 0.5, times, rng.New(1).Skip(3)))
	if !slices.Equal(rest, paths[36:]) {
		t.Error("paths depend on how the rows are split")
	}
	for i := range n {
		p := paths[12*i:]
		if jump := max(math.Abs(p[0]-p[2]), math.Abs(p[4]-p[6]), math.Abs(p[8]-p[10])); jump > 0.01 || p[0] != starts[2*i] || p[10] != ends[2*i] {
			t.Fatalf("path %d is broken: %v", i, p[:12])
		}
	}
	for _, to := range []float64{0.8, 2.5} {
		var mean [2]float64
		succeed(t, c.Mean(mean[:], starts[:2], 0.5, to))
		sum := 0.0
		for row := range slices.Chunk(carry(t, c, slices.Repeat(starts[:2], n), 0.5, to), 2) {
			sum += row[0] / n
		}
		if math.Abs(sum-mean[0]) > 0.02 {
			t.Errorf("at %g the mean is %g, and the draws average %g", to, mean[0], sum)
		}
	}
	if err := c.Transport(ends, starts, 0, 3.5, rng.New(1)); err == nil || !strings.Contains(err.Error(), "outside the course") {
		t.Errorf("a late time gives %v", err)
	}
}

func TestFatesOfABranchingProcess(t *testing.T) {
	m := motion(branching)
	c, ends, labels := m.learn(t, fit.CourseOptions{}, 0, 1, 2, 3).Chain, m.at(3, 5000), make([]int, 5000)
	for i := range labels {
		if ends[2*i+1] > 0 {
			labels[i] = 1
		}
	}
	for _, test := range []struct {
		from, up float64
		starts   []float64
	}{{0, 0.75, m.at(0, 200)}, {2, 1, []float64{2, 2}}, {2.5, 0, []float64{2.5, -3}}} {
		fates, err := c.Fates(ends, labels, test.from, 3)
		succeed(t, err)
		shares, up := make([]float64, len(test.starts)), 0.0
		succeed(t, fates.Probabilities(shares, test.starts))
		for row := range slices.Chunk(shares, 2) {
			up += 2 * row[1] / float64(len(shares))
		}
		if math.Abs(up-test.up) > 0.07 || shares[0]+shares[1] != 1 {
			t.Errorf("from time %g, %.3f go up; want %g", test.from, up, test.up)
		}
	}
}

func TestGrowthOfTwoBranches(t *testing.T) {
	m := motion(func(time, level float64) (x, y float64) { return 0.1 * time, math.Copysign(2, 0.4+0.2*time-level) })
	c := m.learn(t, fit.CourseOptions{Options: fit.Options{Relax: fit.RelaxSource, Scaling: fit.ScaleUniform}}, 0, 1, 2).Chain
	for _, span := range [][2]float64{{0, 1}, {0, 2}, {0.5, 1.5}} {
		from, to := span[0], span[1]
		var got [2]float64
		succeed(t, c.Growth(got[:], []float64{0.1 * from, 2, 0.1 * from, -2}, from, to))
		if up, down := (2+to)/(2+from), (3-to)/(3-from); math.Abs(got[0]-up) > 0.15 || math.Abs(got[1]-down) > 0.15 {
			t.Errorf("from %g to %g the growth is %.2f; want %.2f and %.2f", from, to, got, up, down)
		}
	}
}

func TestOddCourses(t *testing.T) {
	const n = 1200
	halves := func(i int) float64 { return float64(2 * i / n) }
	for _, test := range []struct {
		name, fault string
		time        func(i int) float64
		constant    int // rows, from the first, whose second column is 7
	}{
		{"one time", "at least two times", func(int) float64 { return 1 }, 0},
		{"two rows", "the time 0 has 2", func(i int) float64 { return float64(min(1, i/2)) }, 0},
		{"three rows", "", func(i int) float64 { return float64(min(1, i/3)) }, 0},
		{"a time for each row", "round the times", func(i int) float64 { return float64(i) }, 0},
		{"no time", "row 1 has the time NaN", func(int) float64 { return math.NaN() }, 0},
		{"constant at first", "", halves, n / 2},
		{"constant throughout", "", halves, n},
	} {
		rows, times := motion(circling).at(0, n), make([]float64, n)
		for i := range times {
			if times[i] = test.time(i); i < test.constant {
				rows[2*i+1] = 7
			}
		}
		result, err := fit.LearnCourse(t.Context(), fit.Table{Rows: rows, Width: 2}, times, fit.CourseOptions{})
		if (err == nil) != (test.fault == "") || err != nil && !strings.Contains(err.Error(), test.fault) {
			t.Errorf("%s: the error is %v", test.name, err)
		} else if test.constant > 0 {
			if back := carry(t, result.Chain, rows[2*n-2:], 1, 0); math.Abs(back[1]-7) > 0.05 || len(result.Notes) != 1 {
				t.Errorf("%s: a row goes back to %v, with the notes %v", test.name, back, result.Notes)
			}
		}
	}
}
