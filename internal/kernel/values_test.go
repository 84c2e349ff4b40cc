package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func same(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }

func TestSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	Each(func() {
		check := func(name string, kernel func(dst, x []float64), x []float64, want ...float64) {
			got := make([]float64, len(x))
			if kernel(got, x); !slices.EqualFunc(got, want, same) {
				t.Errorf("%s: %s(%v) = %v, want %v", Name(), name, x, got, want)
			}
		}
		check("Exp", Exp, []float64{0, -40.001, -1e300, -inf, nan}, 1, 0, 0, 0, nan)
		check("AddLog", AddLog, []float64{1, nan}, 0, nan)
		check("Sqrt", Sqrt, []float64{4, 0, -1e-20, inf, nan}, 2, 0, 0, inf, nan)

		levels, chosen := []float64{0, 0.5, 1, 2, nan}, make([]int, 5)
		p := Matrix{slices.Concat(make([]float64, 5), slices.Repeat([]float64{1}, 10)), 3, 5, 5}
		if Choose(chosen, p, levels); !slices.Equal(chosen, []int{1, 1, 2, 2, 2}) {
			t.Errorf("%s: of the weights 0, 1, 1, the levels %v choose %v", Name(), levels, chosen)
		}
	})
}

func TestNormalsAreBoxMullerPairs(t *testing.T) {
	const n = 20_000
	got, want := Matrix{make([]float64, 3*n), 3, n, n}, make([]float64, 4*n)
	for cell := range 2 * n {
		pair, j := cell/n, cell%n
		x, y := Threefry(Key{3, 4}, uint64(j), uint64(pair))
		radius := math.Sqrt(-2 * math.Log(2-oneToTwo(x)))
		sin, cos := math.Sincos(math.Pi * (oneToTwo(y) - 1.5))
		want[2*pair*n+j], want[(2*pair+1)*n+j] = radius*cos*(1-2*float64(y&1)), radius*sin
	}
	Each(func() {
		Normals(got, Key{3, 4}, counting, 0, 0)
		for i, v := range want[:3*n] {
			if !(math.Abs(got.Data[i]-v) <= 1e-13) {
				t.Fatalf("%s: draw %d is %v, want %v", Name(), i, got.Data[i], v)
			}
		}
	})
}

func TestAColumnDoesNotDependOnItsPlace(t *testing.T) {
	const rows, depth, width = 13, 5, 131
	theta := (&bed{Rand: rand.New(rand.NewPCG(1, 2))}).matrix(rows, depth)
	// run takes n columns, from first on, through a chain of kernels.
	run := func(first, n int) Matrix {
		x, p := Matrix{make([]float64, depth*n), depth, n, n}, Matrix{make([]float64, rows*n), rows, n, n}
		top, sum := make([]float64, n), make([]float64, n)
		Normals(x, Key{5, 6}, counting, uint64(first), 0)
		Mul(p, theta, x, Set)
		Exponentiate(p, top, sum)
		AddLog(top, sum)
		Mul(x, theta, p, Add|TransposeA)
		Combine(x, 0.3, x, 0.7, Matrix{top, depth, n, 0}, -1.1, x)
		AddHadamard(x, x, x)
		return x
	}
	Each(func() {
		whole := run(0, Pad(width))
		for first := range 24 {
			part := run(first, Pad(1+4*first))
			for i := range depth {
				if !slices.Equal(row(&part, i), row(&whole, i)[first:][:part.Cols]) {
					t.Fatalf("%s: the %d columns from %d on differ when taken alone", Name(), part.Cols, first)
				}
			}
		}
	})
}

func TestKernelsDoNotAllocate(t *testing.T) {
	Each(func() {
		allocations := testing.AllocsPerRun(3, func() {
			var cells [2][64]float64
			var top, sum [8]float64
			var index [8]int
			x, y := Matrix{cells[0][:], 8, 8, 8}, Matrix{cells[1][:], 8, 8, 8}
			Normals(x, Key{}, counting, 0, 0)
			Mul(y, x, x, Set)
			AddDots(y, x, x)
			Exponentiate(y, top[:], sum[:])
			Choose(index[:], y, sum[:])
			Gather(x, y, index[:])
			Transpose(y, x)
			Affine(x, y, top[:], sum[:], nil)
			Combine(x, 1, x, 2, y, 3, y)
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", Name(), allocations)
		}
	})
}

// counting holds rows for the random kernels.
var counting = countTo(1 << 16)

func countTo(n int) []uint64 {
	rows := make([]uint64, n)
	for i := range rows {
		rows[i] = uint64(i)
	}
	return rows
}
