package kernel

import "math"

// In the kernels of this file dst may be the very same view as an input.

// Hadamard sets dst to a∘b, entry by entry.
func Hadamard(dst, a, b Matrix) { hadamardGo(dst, a, b) }

func hadamardGo(dst, a, b Matrix) {
	for i := range dst.Rows {
		d, x, y := row(dst, i), row(a, i), row(b, i)
		for j := range d {
			d[j] = x[j] * y[j]
		}
	}
}

// AddHadamard adds a∘b to dst. If dst has stride zero, its one row gains every row of a∘b.
func AddHadamard(dst, a, b Matrix) { addHadamardGo(dst, a, b) }

func addHadamardGo(dst, a, b Matrix) {
	for i := range dst.Rows {
		d, x, y := row(dst, i), row(a, i), row(b, i)
		for j := range d {
			d[j] += x[j] * y[j]
		}
	}
}

// Affine sets row i of dst to (x − from[i])·scale[i] + to[i], where x is row i of src.
// A nil from or to stands for zeros, and a nil scale for ones.
func Affine(dst, src Matrix, from, scale, to []float64) { affineGo(dst, src, from, scale, to) }

func affineGo(dst, src Matrix, from, scale, to []float64) {
	at := func(s []float64, i int, missing float64) float64 {
		if s == nil {
			return missing
		}
		return s[i]
	}
	for i := range dst.Rows {
		d, f, s, t := row(dst, i), at(from, i, 0), at(scale, i, 1), at(to, i, 0)
		for j, v := range row(src, i) {
			d[j] = (v-f)*s + t
		}
	}
}

// Combine sets dst to a·x + b·y + c·z. It is one step of Euler–Maruyama, or of a pinned path.
func Combine(dst Matrix, a float64, x Matrix, b float64, y Matrix, c float64, z Matrix) {
	combineGo(dst, a, x, b, y, c, z)
}

func combineGo(dst Matrix, a float64, x Matrix, b float64, y Matrix, c float64, z Matrix) {
	for i := range dst.Rows {
		d, xi, yi, zi := row(dst, i), row(x, i), row(y, i), row(z, i)
		for j := range d {
			d[j] = a*xi[j] + b*yi[j] + c*zi[j]
		}
	}
}

// Divide sets dst to x/y.
func Divide(dst, x, y []float64) { divideGo(dst, x, y) }

func divideGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

// Sqrt sets dst to the square root of x, or to 0 where rounding has left x negative.
func Sqrt(dst, x []float64) { sqrtGo(dst, x) }

func sqrtGo(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Sqrt(max(x[i], 0))
	}
}
