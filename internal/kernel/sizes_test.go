package kernel

import (
	"math"
	"math/bits"
	"strings"
	"testing"
)

// refused checks that call is stopped by a size check, and not by a fault further on.
func refused(t *testing.T, name string, call func()) {
	t.Helper()
	defer func() {
		if message, _ := recover().(string); !strings.HasPrefix(message, "kernel: ") {
			t.Errorf("%s: %s was not refused", Name(), name)
		}
	}()
	call()
}

func TestMatricesThatOutrunTheirDataPanic(t *testing.T) {
	const n, quarter = 5, 1 << (bits.UintSize - 2) // four strides of a quarter wrap around to 0
	data, index := make([]float64, 3*n*n), make([]int, n)
	good, planes := Matrix{data, n, n, n}, Matrix{data, n, 3 * n, 3 * n}
	for _, bad := range []Matrix{
		{data[:n*n-1], n, n, n}, {data, n, n, -1}, {data, n, n, quarter}, {data, n, n, quarter + 1}, {data, n, n, math.MaxInt},
	} {
		for place := range 4 {
			m := []Matrix{good, good, good, good}
			m[place] = bad
			for operands, calls := range []map[string]func(){{
				"Normals":      func() { Normals(m[0], Key{}, counting, 0, 0) },
				"Exponentiate": func() { Exponentiate(m[0], data, data) },
				"Choose":       func() { Choose(index, m[0], data) },
			}, {
				"Affine":    func() { Affine(m[0], m[1], nil, nil, nil) },
				"Transpose": func() { Transpose(m[0], m[1]) },
				"Gather":    func() { Gather(m[0], m[1], index) },
			}, {
				"Hadamard":     func() { Hadamard(m[0], m[1], m[2]) },
				"AddHadamard":  func() { AddHadamard(m[0], m[1], m[2]) },
				"Mul":          func() { Mul(m[0], m[1], m[2], Set) },
				"AddDots":      func() { AddDots(m[0], m[1], m[2]) },
				"GatherPlanes": func() { GatherPlanes(m[0], planes, index, m[1], m[2]) },
			}, {
				"Combine": func() { Combine(m[0], 1, m[1], 1, m[2], 1, m[3]) },
			}} {
				for name, call := range calls {
					if place <= operands {
						Each(func() { refused(t, name, call) })
					}
				}
			}
		}
	}
}

func TestShortOperandsPanic(t *testing.T) {
	data := make([]float64, 16)
	wide, tall := Matrix{data, 2, 8, 8}, Matrix{data, 8, 2, 2}
	endless := Matrix{data, math.MaxUint/3 + 1, 1, 0} // three times its rows wrap around to 2
	for name, call := range map[string]func(){
		"Affine":                  func() { Affine(wide, wide, nil, data[:1], nil) },
		"Mul":                     func() { Mul(wide, wide, wide, Set) },
		"Gather of a missing row": func() { Gather(wide, tall, []int{0, 1, 2, 3, 4, 5, 6, 8}) },
		"Gather by a short index": func() { Gather(wide, tall, make([]int, 7, 8)) },
		"GatherPlanes":            func() { GatherPlanes(endless, tall, []int{0}, endless, endless) },
		"Dot":                     func() { Dot(data, data[:15]) },
	} {
		Each(func() { refused(t, name, call) })
	}
}
