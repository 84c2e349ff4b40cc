package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// measure runs a kernel under each set, and reports its time for each unit of work.
func measure(b *testing.B, name string, work int, run func()) {
	Each(func() {
		b.Run(name+"/"+Name(), func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(1000*float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(work), "ps/unit")
		})
	})
}

func random(rows, cols int) Matrix {
	m := Matrix{make([]float64, 4096+rows*(cols+8)), rows, cols, cols + 8} // large enough to be aligned
	for i := range m.Data {
		m.Data[i] = rand.Float64()
	}
	return m
}

func BenchmarkPeak(b *testing.B) {
	Each(func() {
		b.Run(Name(), func(b *testing.B) {
			done := 0.0
			for b.Loop() {
				done += Peak(1000)
			}
			b.ReportMetric(1000*float64(b.Elapsed().Nanoseconds())/done, "ps/unit")
		})
	})
}

func BenchmarkProducts(b *testing.B) {
	for _, shape := range [][3]int{{1, 6, 128}, {7, 6, 128}, {25, 5, 128}, {512, 512, 512}, {10, 101, 128}, {16, 153, 128}, {50, 1025, 64}} {
		k, f, n := shape[0], shape[1], shape[2]
		terms, coef, features, back := random(k, n), random(k, f), random(f, n), random(f, n)
		measure(b, fmt.Sprintf("Mul/%d×%d", k, f), k*f*n, func() { Mul(terms, coef, features, Set) })
		measure(b, fmt.Sprintf("MulTransposeA/%d×%d", k, f), k*f*n, func() { Mul(back, coef, terms, TransposeA) })
		measure(b, fmt.Sprintf("AddDots/%d×%d", k, f), k*f*n, func() { AddDots(coef, terms, features) })
	}
}

func BenchmarkBlocks(b *testing.B) {
	const rows, n = 24, 128
	x, y, table, top, sum := random(rows, n), random(rows, n), random(n, rows), make([]float64, n), make([]float64, n)
	index := rand.Perm(n)
	measure(b, "Exponentiate", rows*n, func() { Exponentiate(x, top, sum) })
	measure(b, "Normals", rows*n, func() { Normals(x, Key{1, 2}, counting, 0, 0) })
	measure(b, "Hadamard", rows*n, func() { Hadamard(x, y, y) })
	measure(b, "Transpose", rows*n, func() { Transpose(x, table) })
	measure(b, "Gather", rows*n, func() { Gather(x, table, index) })
}

func BenchmarkElementwise(b *testing.B) {
	const rows, n = 8, 128
	dst, x, chosen, raw := random(rows, n), random(rows, n), make([]int, n), make([]byte, 4*n)
	u, v := row(&dst, 0), row(&x, 0)
	measure(b, "AddHadamard", rows*n, func() { AddHadamard(dst, x, x) })
	measure(b, "Affine", rows*n, func() { Affine(dst, x, v, v, v) })
	measure(b, "Combine", rows*n, func() { Combine(dst, 1, x, 2, x, 3, x) })
	levels := random(1, n)
	Affine(levels, levels, nil, []float64{rows / 2}, nil) // so that every row gets chosen
	measure(b, "Choose", rows*n, func() { Choose(chosen, x, levels.Data) })
	measure(b, "Divide", n, func() { Divide(u, v, v) })
	measure(b, "Sqrt", n, func() { Sqrt(u, v) })
	measure(b, "Exp", n, func() { Exp(u, v) })
	measure(b, "AddLog", n, func() { AddLog(u, v) })
	measure(b, "Uniforms", n, func() { Uniforms(u, Key{1, 2}, counting, 0, 0) })
	measure(b, "Widen", n, func() { Widen(u, raw) })
	measure(b, "Dot", n, func() { Dot(v, v) })
	measure(b, "Sum", n, func() { Sum(v) })
}

func BenchmarkTranspose(b *testing.B) {
	const n = 128
	for _, d := range []int{1, 2, 3, 7, 50, 512} {
		block, table := random(d, n), Matrix{make([]float64, n*d), n, d, d}
		measure(b, fmt.Sprint("In/", d), d*n, func() { Transpose(block, table) })
		measure(b, fmt.Sprint("Out/", d), d*n, func() { Transpose(table, block) })
	}
}

func BenchmarkStandardNormal(b *testing.B) {
	source := rand.New(rand.NewPCG(1, 2))
	for b.Loop() {
		source.NormFloat64()
	}
}
