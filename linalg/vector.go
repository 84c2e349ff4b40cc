package linalg

import (
	"math"

	"github.com/sbridge/sbridge/internal/kernel"
)

// short is the length below which a plain loop beats a call to a vector kernel.
const short = 12

// Dot returns the dot product of x and y.
func Dot(x, y []float64) (sum float64) {
	sameLength(x, y)
	if len(x) >= short {
		return kernel.Dot(x, y)
	}
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// Add returns x + c·y.
func Add(x []float64, c float64, y []float64) []float64 {
	sum := make([]float64, len(x))
	combine(sum, 1, x, c, y)
	return sum
}

// AddTo adds c·y to dst.
func AddTo(dst []float64, c float64, y []float64) { combine(dst, 1, dst, c, y) }

// Scale returns c·x.
func Scale(c float64, x []float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = c * v
	}
	return y
}

// Pick returns the entries of x that index lists.
func Pick(x []float64, index []int) []float64 {
	picked := make([]float64, len(index))
	for i, at := range index {
		picked[i] = x[at]
	}
	return picked
}

// Finite reports whether no entry of x is infinite or NaN.
func Finite(x ...float64) bool {
	for _, v := range x {
		if !(math.Abs(v) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// combine sets dst, which may be x or y, to a·x + b·y.
func combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	sameLength(x, y)
	if len(x) >= 2*short {
		kernel.Combine(Repeat(dst, 1), a, Repeat(x, 1), b, Repeat(y, 1), 0, Repeat(y, 1))
		return
	}
	for i, v := range x {
		dst[i] = a*v + b*y[i]
	}
}

func sameLength(x, y []float64) { mustMatch(len(x) == len(y)) }

func mustMatch(sizes bool) {
	if !sizes {
		panic("linalg: the sizes do not match")
	}
}
