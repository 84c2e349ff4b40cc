package rng

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
)

func normals(s Stream, rows, cols int) []float64 {
	m := linalg.New(rows, cols)
	s.Normals(m)
	return m.Data
}

func uniforms(s Stream, n int) []float64 {
	u := make([]float64, n)
	s.Uniforms(u)
	return u
}

func TestNormalMomentsAndTails(t *testing.T) {
	z := normals(New(1), 500_000, 2)
	for power, want := range []float64{1, 0, 1, 0, 3, 0, 15} {
		expect.Mean(t, fmt.Sprint("moment ", power), len(z)/4, func(i int) float64 { return math.Pow(z[i], float64(power)) }, want)
	}
	for _, edge := range []float64{-4, -3, -2, -1, -0.1, 0, 0.5, 1, 2, 3, 4} {
		expect.Mean(t, fmt.Sprint("share above ", edge), len(z), func(i int) float64 {
			return 0.5 + math.Copysign(0.5, z[i]-edge)
		}, math.Erfc(edge/math.Sqrt2)/2)
	}
}

// Each pair of sources, mapped to uniform numbers, must fill a grid evenly.
func TestSourcesAreIndependent(t *testing.T) {
	const n, side = 40_000, 16
	s := New(2)
	column := func(s Stream, j int) []float64 {
		u := linalg.View(normals(s, n, j+1), j+1).T().Row(j)
		for i, z := range u {
			u[i] = math.Erfc(z/math.Sqrt2) / 2
		}
		return u
	}
	sources := [][]float64{
		column(s, 0), column(s, 1), column(s, 2), column(s.Skip(1), 0), column(s.Skip(1<<32), 0), column(New(3), 0),
		column(s.Fork(0), 0), column(s.Fork(1), 0), column(s.Fork(0).Fork(0), 0), uniforms(s, n), uniforms(s.Skip(1), n),
	}
	for a, x := range sources {
		for b, y := range sources[:a] {
			excess := slices.Repeat([]float64{-1.0 * n / (side * side)}, side*side)
			for i := range x {
				excess[int(side*x[i])*side+int(side*y[i])]++
			}
			chiSquared := linalg.Dot(excess, excess) * side * side / n
			expect.Value(t, fmt.Sprintf("χ² of sources %d and %d", a, b), chiSquared, side*side-1, 4.5*math.Sqrt2*side)
		}
	}
}

func TestARowDependsOnItsNumberAlone(t *testing.T) {
	s := New(4).Skip(1<<32 - 100)
	whole := normals(s, 300, 5)
	for _, skip := range []int{1, 7, 128, 299} {
		rest := s.Skip(uint64(skip))
		expect.Near(t, "normals", normals(rest, 300-skip, 5), whole[5*skip:], 0)
		expect.Near(t, "a shorter row", normals(rest, 1, 3), whole[5*skip:][:3], 0)
		expect.Near(t, "uniforms", uniforms(rest, 300-skip), uniforms(s, 300)[skip:], 0)
		expect.Near(t, "a fork", uniforms(rest.Fork(9), 1), uniforms(s.Fork(9), 300)[skip:][:1], 0)
	}
	columns := linalg.New(5, 300)
	s.NormalColumns(columns)
	expect.Near(t, "columns", columns.T().Data, whole, 1e-13)
}

func TestSeededOutputIsFrozen(t *testing.T) {
	s := New(2025).Fork(7).Skip(1 << 40)
	expect.Near(t, "uniforms", uniforms(s, 2), []float64{0.8970520639815629, 0.7390884289524642}, 0)
	expect.Near(t, "normals", normals(s, 1, 3), []float64{-0.43849095889375367, 0.9588389968050304, -0.5527060504557044}, 1e-13)
	if got := s.Rand().Uint64(); got != 10165631780754373382 {
		t.Errorf("the sequential generator starts with %d", got)
	}
}

func TestPickedRowsAreThoseOfTheStream(t *testing.T) {
	stream, all, got := New(3).Skip(5), linalg.New(3000, 3), linalg.New(3, 3)
	stream.Fork(1).Normals(all)
	stream.Pick([]uint64{1, 2999, 0, 7}).Skip(1).Fork(1).Normals(got)
	expect.Near(t, "normals", got.Data, slices.Concat(all.Row(2999), all.Row(0), all.Row(7)), 0)
}
