//go:build !purego && (amd64 || arm64 || (wasm && go1.27))

package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
)

func TestPiecesAreShortAndCoverTheWork(t *testing.T) {
	for _, size := range [][3]int{{3000, 3000, 3000}, {1, 1 << 30, 1}, {1<<30 + 1, 1, 1}, {1, 1, 1 << 30}, {70, 9, 200_001}, {5000, 5000, 0}} {
		var volume int
		eachPiece(size[0], size[1], size[2], func(p piece) {
			work := p.i.len() * p.j.len() * max(p.k.len(), 1)
			if volume += work; work == 0 || work > maxWork || p.k.lo%maxDepth != 0 {
				t.Fatalf("%v has the piece %v", size, p)
			}
			if size[2] == 1 && (p.i.lo%grain != 0 || p.j.lo%grain != 0) {
				t.Fatalf("%v has the piece %v, which splits a vector or a pair of normals", size, p)
			}
		})
		if want := size[0] * size[1] * max(size[2], 1); volume != want {
			t.Errorf("the pieces of %v have the volume %d, want %d", size, volume, want)
		}
	}
}

// The twins are never cut, so they check the arguments of every piece.
func TestLongCallsMatchTheirTwins(t *testing.T) {
	expect.Long(t)
	random := rand.New(rand.NewPCG(1, 2))
	noise := make([]float64, 3*maxWork+1<<16)
	for i := range noise {
		noise[i] = random.Float64()
	}
	in := func(rows, cols, skip int) Matrix { return Matrix{noise[skip:], rows, cols, cols} }
	out, want := make([]float64, maxWork+1<<14), make([]float64, maxWork+1<<14)
	check := func(name string, run func()) {
		Each(func() {
			copy(out, noise[9:])
			if run(); active == portable {
				copy(want, out)
			}
			for i, v := range want {
				if !(math.Abs(out[i]-v) <= 1e-11*(1+math.Abs(v))) {
					t.Fatalf("%s, %s: cell %d is %v, and the twin's is %v", name, Name(), i, out[i], v)
				}
			}
		})
	}
	for _, shape := range [][2]int{{maxWork/64 + 3, 64}, {67, maxWork/67 + 5}} {
		r, n := shape[0], shape[1]
		dst, x, y, index := Matrix{out, r, n, n}, in(r, n, 1), in(r, n, 2), random.Perm(n)
		check("Hadamard", func() { Hadamard(dst, x, y) })
		check("AddHadamard", func() { AddHadamard(Matrix{out, r, n, 0}, x, y) })
		check("Affine", func() { Affine(dst, x, noise, nil, noise[5:]) })
		check("CombineRows", func() { CombineRows(dst, 2, x, 3, y, 4, dst, noise, noise[5:]) })
		check("Transpose", func() { Transpose(dst, in(n, r, 0)) })
		check("Gather", func() { Gather(dst, in(n, r, 0), index) })
		check("GatherPlanes", func() { GatherPlanes(dst, in(n, 3*r, 0), index, x, y) })
		check("Normals", func() { Normals(dst, Key{1, 2}, countTo(n), 3, 4) })
		check("Mul", func() { Mul(dst, in(r, 3, 0), in(3, n, 1), Set); Mul(dst, in(2, r, 0), in(2, n, 1), Add|TransposeA) })
		check("Mul of no depth", func() { Mul(dst, Matrix{Rows: r, Stride: 1}, Matrix{Cols: n}, Set) })
		check("AddDots", func() { AddDots(dst, in(r, 3, 0), in(n, 3, 1)) })
		check("Exponentiate", func() {
			top, sum := make([]float64, n), make([]float64, n)
			Exponentiate(dst, top, sum)
			copy(out, slices.Concat(top, sum))
		})
		check("Choose", func() {
			chosen := make([]int, n)
			Choose(chosen, x, noise[7:])
			for j, k := range chosen {
				out[j] = float64(k)
			}
		})
	}
	const deep = 2*maxDepth + 7
	bytes := make([]byte, 4*len(out))
	for i := range bytes {
		bytes[i] = byte(i % 61)
	}
	check("deep sums", func() {
		AddDots(Matrix{out, 13, 11, 11}, in(13, deep, 0), in(11, deep, 1))
		out[200], out[201] = Dot(noise[:deep], noise[1:]), Sum(noise[:deep])
	})
	check("Divide and Sqrt", func() { Divide(out, out, noise); Sqrt(out, out) })
	check("Exp and AddLog", func() { Exp(out, noise); AddLog(out, noise[1:]) })
	check("Uniforms", func() { Uniforms(out, Key{1, 2}, countTo(len(out)), 3, 4) })
	check("Widen", func() { Widen(out, bytes) })
	if n := testing.AllocsPerRun(1, func() { AddDots(Matrix{out, 200, 200, 200}, in(200, 200, 0), in(200, 200, 1)) }); n != 0 {
		t.Errorf("a long call makes %v allocations", n)
	}
}
