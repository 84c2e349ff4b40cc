package linalg

import (
	"cmp"
	"math"
	"slices"
)

// Eigen returns the eigenvalues of the symmetric matrix s, and orthonormal
// eigenvectors as the rows of a matrix. The values descend, except that a diagonal
// matrix keeps its order. If s is not finite, neither is the result.
func (s Square) Eigen() (values []float64, vectors Square) {
	if s.IsDiagonal() {
		return slices.Clone(s.Data), Scalar(s.N, 1)
	}
	// Scaling by a power of two is exact, and keeps squares from overflowing.
	_, exponent := math.Frexp(max(slices.Max(s.Data), -slices.Min(s.Data)))
	exponent = max(exponent, -1022)
	diagonal, off, basis := tridiagonalise(s.Scale(math.Ldexp(1, -exponent)).Matrix())
	diagonalise(diagonal, off, basis)

	order := make([]int, s.N)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(diagonal[j], diagonal[i]) })
	vectors = Square{s.N, make([]float64, 0, len(s.Data))}
	for _, i := range order {
		values = append(values, math.Ldexp(diagonal[i], exponent))
		vectors.Data = append(vectors.Data, basis.Row(i)...)
	}
	return values, vectors
}

// Pencil diagonalises the factorised matrix A and the symmetric matrix b together:
// it returns W with W·A·Wᵀ = I and W·b·Wᵀ = diag(values).
func (c Cholesky) Pencil(b Square) (values []float64, w Square) {
	white := c.Whitener()
	values, vectors := white.Sandwich(b).Eigen()
	return values, vectors.Times(white)
}

// tridiagonalise returns the two diagonals of Q·a·Qᵀ, and the orthogonal Q, a product
// of Householder reflections. It destroys a.
func tridiagonalise(a Matrix) (diagonal, off []float64, q Matrix) {
	n := a.Rows
	diagonal, off = make([]float64, n), make([]float64, n)
	for k := range n {
		diagonal[k] = a.At(k, k)
		v := a.Row(k)[k+1:] // becomes the reflection I − vvᵀ
		length := math.Sqrt(Dot(v, v))
		if length < 1e-150 {
			clear(v)
			continue
		}
		off[k] = -math.Copysign(length, v[0])
		v[0] -= off[k]
		copy(v, Scale(1/math.Sqrt(length*math.Abs(v[0])), v))
		rest := a.RowRange(k+1, n).ColRange(k+1, n)
		w := rest.MulVec(v)
		AddTo(w, -Dot(v, w)/2, v)
		for i := range v {
			AddTo(rest.Row(i), -v[i], w)
			AddTo(rest.Row(i), -w[i], v)
		}
	}
	q = Scalar(n, 1).Matrix()
	for k := n - 2; k >= 0; k-- {
		v := a.Row(k)[k+1:]
		for i := k + 1; i < n; i++ {
			row := q.Row(i)[k+1:]
			AddTo(row, -Dot(row, v), v)
		}
	}
	return diagonal, off, q
}

// diagonalise drives off to zero by implicit QR steps with Wilkinson's shift, and
// applies each rotation to the rows of q.
func diagonalise(d, off []float64, q Matrix) {
	coupled := func(i int) bool { return math.Abs(off[i]) > 0x1p-53*(math.Abs(d[i])+math.Abs(d[i+1]))+1e-150 }
	spare := make([]float64, q.Cols)
	for hi, budget := len(d)-1, 60*len(d); hi > 0 && budget > 0; budget-- {
		lo := hi
		for lo > 0 && coupled(lo-1) {
			lo--
		}
		if lo == hi {
			hi--
			continue
		}
		half, e := (d[hi-1]-d[hi])/2, off[hi-1]
		shift := d[hi] - e*e/(half+math.Copysign(math.Hypot(half, e), half))
		x, bulge := d[lo]-shift, off[lo]
		for k := lo; k < hi; k++ {
			r, cos, sin := math.Hypot(x, bulge), 1.0, 0.0
			if r > 0 {
				cos, sin = x/r, bulge/r
			}
			if k > lo {
				off[k-1] = r
			}
			t := sin*(d[k+1]-d[k]) + 2*cos*off[k]
			d[k], d[k+1], off[k] = d[k]+sin*t, d[k+1]-sin*t, cos*t-off[k]
			if k+1 < hi {
				x, bulge, off[k+1] = off[k], sin*off[k+1], cos*off[k+1]
			}
			copy(spare, q.Row(k))
			combine(q.Row(k), cos, spare, sin, q.Row(k+1))
			combine(q.Row(k+1), -sin, spare, cos, q.Row(k+1))
		}
	}
}
