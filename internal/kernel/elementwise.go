package kernel

import "math"

// In the kernels of this file dst may be the very same view as an input.

// Hadamard sets dst to a∘b, entry by entry.
func Hadamard(dst, a, b Matrix) {
	if alike(&dst, &a, &b) {
		hadamard(&dst, &a, &b)
	}
}

// alike checks that three matrices have one shape, and reports whether they have entries.
func alike(dst, a, b *Matrix) bool {
	filled(a, dst.Rows, dst.Cols)
	filled(b, dst.Rows, dst.Cols)
	return filled(dst, dst.Rows, dst.Cols)
}

func hadamardGo(dst, a, b *Matrix) {
	for i := range dst.Rows {
		d := row(dst, i)
		x, y := row(a, i)[:len(d)], row(b, i)[:len(d)]
		for j := range d {
			d[j] = x[j] * y[j]
		}
	}
}

// AddHadamard adds a∘b to dst. If dst has stride zero, its one row gains every row of a∘b.
func AddHadamard(dst, a, b Matrix) {
	if alike(&dst, &a, &b) {
		addHadamard(&dst, &a, &b)
	}
}

func addHadamardGo(dst, a, b *Matrix) {
	for i := range dst.Rows {
		d := row(dst, i)
		x, y := row(a, i)[:len(d)], row(b, i)[:len(d)]
		for j := range d {
			d[j] += x[j] * y[j]
		}
	}
}

// Affine sets row i of dst to (x − from[i])·scale[i] + to[i], where x is row i of src.
// A nil from or to stands for zeros, and a nil scale for ones.
func Affine(dst, src Matrix, from, scale, to []float64) {
	needIfGiven(dst.Rows, len(from), len(scale), len(to))
	if filled(&src, dst.Rows, dst.Cols); filled(&dst, dst.Rows, dst.Cols) {
		affine(&dst, &src, from, scale, to)
	}
}

func needIfGiven(want int, lengths ...int) {
	for _, n := range lengths {
		if n > 0 {
			need(n, want)
		}
	}
}

func entryOr(s []float64, i int, missing float64) float64 {
	if len(s) == 0 {
		return missing
	}
	return s[i]
}

func affineGo(dst, src *Matrix, from, scale, to []float64) {
	for i := range dst.Rows {
		d, f, s, t := row(dst, i), entryOr(from, i, 0), entryOr(scale, i, 1), entryOr(to, i, 0)
		for j, v := range row(src, i)[:len(d)] {
			d[j] = (v-f)*s + t
		}
	}
}

// Combine sets dst to a·x + b·y + c·z.
func Combine(dst Matrix, a float64, x Matrix, b float64, y Matrix, c float64, z Matrix) {
	CombineRows(dst, a, x, b, y, c, z, nil, nil)
}

// CombineRows sets row i of dst to a·x + b·y + c·scale[i]·z + to[i], with scale and to as
// in Affine. It is one step of Euler–Maruyama, or of a pinned path.
func CombineRows(dst Matrix, a float64, x Matrix, b float64, y Matrix, c float64, z Matrix, scale, to []float64) {
	needIfGiven(dst.Rows, len(scale), len(to))
	if filled(&z, dst.Rows, dst.Cols); alike(&dst, &x, &y) {
		combine(&dst, a, &x, b, &y, c, &z, scale, to)
	}
}

func combineGo(dst *Matrix, a float64, x *Matrix, b float64, y *Matrix, c float64, z *Matrix, scale, to []float64) {
	for i := range dst.Rows {
		d, s, t := row(dst, i), c*entryOr(scale, i, 1), entryOr(to, i, 0)
		xi, yi, zi := row(x, i)[:len(d)], row(y, i)[:len(d)], row(z, i)[:len(d)]
		for j := range d {
			d[j] = t + a*xi[j] + b*yi[j] + s*zi[j]
		}
	}
}

// Divide sets dst to x/y.
func Divide(dst, x, y []float64) {
	need(min(len(x), len(y)), len(dst))
	divide(dst, x, y)
}

func divideGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

// Sqrt sets dst to the square root of x, or to 0 where rounding has left x negative.
func Sqrt(dst, x []float64) {
	need(len(x), len(dst))
	sqrt(dst, x)
}

func sqrtGo(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Sqrt(max(x[i], 0))
	}
}
