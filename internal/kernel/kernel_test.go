package kernel

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A bed makes seeded operands, with guard cells around and between their rows, and keeps
// them all, so that two runs of a kernel can be compared cell by cell.
type bed struct {
	*rand.Rand
	cells [][]float64
}

func (b *bed) matrix(rows, cols int) Matrix {
	const guard = 9
	data := make([]float64, guard+rows*(cols+guard))
	for i := range data {
		data[i] = b.NormFloat64()
	}
	b.cells = append(b.cells, data)
	return Matrix{data[guard:], rows, cols, cols + guard}
}

func (b *bed) vector(n int) []float64 { return b.matrix(1, n).Data[:n] }

func (b *bed) mapped(m Matrix, f func(float64) float64) Matrix {
	for i, v := range m.Data {
		m.Data[i] = f(v)
	}
	return m
}

func (b *bed) keep(values ...float64) { b.cells = append(b.cells, values) }

var cases = map[string]func(b *bed, r, n int){
	"Mul": func(b *bed, r, n int) {
		for _, depth := range []int{0, 1, 5, 18} {
			Mul(b.matrix(r, n), b.matrix(r, depth), b.matrix(depth, n), Set)
			Mul(b.matrix(r, n), b.matrix(depth, r), b.matrix(depth, n), Add|TransposeA)
		}
	},
	"AddDots": func(b *bed, r, n int) {
		for _, cols := range []int{1, 2, 3, 4, 5, 13} {
			AddDots(b.matrix(r, cols), b.matrix(r, n), b.matrix(cols, n))
		}
	},
	"Dot and Sum": func(b *bed, _, n int) { b.keep(Dot(b.vector(n), b.vector(n)), Sum(b.vector(n))) },
	"Hadamard": func(b *bed, r, n int) {
		Hadamard(b.matrix(r, n), b.matrix(r, n), Matrix{b.vector(n), r, n, 0})
		AddHadamard(b.matrix(r, n), b.matrix(r, n), b.matrix(r, n))
		AddHadamard(Matrix{b.vector(n), r, n, 0}, b.matrix(r, n), b.matrix(r, n))
	},
	"Affine": func(b *bed, r, n int) {
		Affine(b.matrix(r, n), b.matrix(r, n), b.vector(r), b.vector(r), b.vector(r))
		Affine(b.matrix(r, n), b.matrix(r, n), nil, nil, nil)
	},
	"Combine": func(b *bed, r, n int) {
		x := b.matrix(r, n)
		Combine(x, 2, x, -3, b.matrix(r, n), 0.5, b.matrix(r, n))
		CombineRows(x, 2, x, -3, b.matrix(r, n), 0.5, b.matrix(r, n), b.vector(r), b.vector(r))
	},
	"Divide and Sqrt": func(b *bed, _, n int) {
		Divide(b.vector(n), b.vector(n), b.vector(n))
		Sqrt(b.vector(n), b.vector(n))
	},
	"Exponentiate": func(b *bed, r, n int) {
		Exponentiate(b.mapped(b.matrix(r, n), func(v float64) float64 { return 20 * v }), b.vector(n), b.vector(n))
	},
	"Exp and AddLog": func(b *bed, _, n int) {
		Exp(b.vector(n), b.mapped(b.matrix(1, n), func(v float64) float64 { return 30 * v }).Data)
		AddLog(b.vector(n), b.mapped(b.matrix(1, n), func(v float64) float64 { return math.Exp(100 * v) }).Data)
	},
	"Choose": func(b *bed, r, n int) {
		chosen := make([]int, n+1)
		Choose(chosen[:n], b.mapped(b.matrix(r, n), math.Abs), b.mapped(b.matrix(1, n), func(v float64) float64 { return float64(r) * v * v }).Data)
		for _, k := range chosen {
			b.keep(float64(k))
		}
	},
	"Transpose and Gather": func(b *bed, r, n int) {
		Transpose(b.matrix(r, n), b.matrix(n, r))
		Gather(b.matrix(r, n), b.matrix(n+3, r), b.Perm(n+3))
		GatherPlanes(b.matrix(r, n), b.matrix(n+3, 3*r), b.Perm(n+3), b.matrix(r, n), b.matrix(r, n))
	},
	"Widen": func(b *bed, _, n int) {
		var src []byte
		for range n {
			src = binary.LittleEndian.AppendUint32(src, math.Float32bits(b.Float32()))
		}
		Widen(b.vector(n), src)
	},
	"Uniforms and Normals": func(b *bed, r, n int) {
		key := Key{b.Uint64(), b.Uint64()}
		Uniforms(b.vector(n), key, counting, 1<<64-5, b.Uint64())
		Normals(b.matrix(r, n), key, counting, b.Uint64(), b.Uint64())
	},
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	widths := []int{63, 64, 77, 131}
	for n := range 35 {
		widths = append(widths, n)
	}
	for name, run := range cases {
		for _, r := range []int{1, 2, 3, 4, 5, 6, 7, 8, 13, 17} {
			for _, n := range widths {
				var want []float64
				Each(func() {
					b := &bed{Rand: rand.New(rand.NewPCG(uint64(r), uint64(n)))}
					run(b, r, n)
					got := slices.Concat(b.cells...)
					if active == portable {
						want = got
					}
					for i, v := range want {
						if !(math.Abs(got[i]-v) <= 1e-13*(1+math.Abs(v))) {
							t.Fatalf("%s, %s, %d×%d: cell %d is %v, and the twin's is %v", name, Name(), r, n, i, got[i], v)
						}
					}
				})
			}
		}
	}
}

func TestProductsMatchTheirDefinition(t *testing.T) {
	Each(func() {
		b := &bed{Rand: rand.New(rand.NewPCG(1, 2))}
		const depth = 300 // several slices
		x, y, yT := b.matrix(7, depth), b.matrix(depth, 11), b.matrix(11, depth)
		product, dots := b.matrix(7, 11), Matrix{make([]float64, 77), 7, 11, 11}
		Transpose(yT, y)
		Mul(product, x, y, Set)
		AddDots(dots, x, yT)
		for cell := range 77 {
			i, j, want := cell/11, cell%11, 0.0
			for k, v := range row(&x, i) {
				want += v * row(&y, k)[j]
			}
			if math.Abs(row(&product, i)[j]-want) > 1e-13 || math.Abs(dots.Data[cell]-want) > 1e-13 {
				t.Fatalf("%s: entry (%d, %d) is %v by Mul and %v by AddDots, want %v", Name(), i, j, row(&product, i)[j], dots.Data[cell], want)
			}
		}
	})
}

func TestExpIsAccurateInRelativeTerms(t *testing.T) {
	x, got := make([]float64, 20_000), make([]float64, 20_000)
	for i := range x {
		x[i] = -40 + 740*math.Pow(float64(i)/20_000, 3)
	}
	Each(func() {
		Exp(got, x)
		for i, v := range x {
			if gap := math.Abs(got[i]/math.Exp(v) - 1); !(gap <= 2e-15*(1+math.Abs(v))) {
				t.Fatalf("%s: exp(%v) is off by %.2g", Name(), v, gap)
			}
		}
	})
}

func TestLogIsAccurateInRelativeTerms(t *testing.T) {
	x := make([]float64, 20_000)
	for i := range x {
		x[i] = math.Exp(700 * math.Pow(float64(i)/10_000-1, 7))
	}
	Each(func() {
		got := make([]float64, len(x))
		AddLog(got, x)
		for i, v := range x {
			if want := math.Log(v); !(math.Abs(got[i]-want) <= 2e-15*math.Abs(want)) {
				t.Fatalf("%s: log(%v) is %v, want %v", Name(), v, got[i], want)
			}
		}
	})
}

func TestExponentiateWithSpecialValues(t *testing.T) {
	Each(func() {
		inf, nan := math.Inf(1), math.NaN()
		p := Matrix{[]float64{-inf, nan, 0, inf, -1e300, 3, 0, nan, 0, 1e300}, 2, 5, 5}
		top, sum := make([]float64, 5), make([]float64, 5)
		Exponentiate(p, top, sum)
		if top[0] != 3 || sum[0] != 1 || p.Data[0] != 0 || sum[4] != 1 || slices.ContainsFunc(sum[1:4], func(v float64) bool { return !math.IsNaN(v) }) {
			t.Errorf("%s: top %v, sum %v", Name(), top, sum)
		}
	})
}
