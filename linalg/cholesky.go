package linalg

import (
	"errors"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
)

var (
	// ErrNotPositiveDefinite reports a matrix with an eigenvalue that is zero or negative to working precision.
	ErrNotPositiveDefinite = errors.New("the matrix is not positive definite")
	// ErrIndefinite reports a matrix with a negative eigenvalue.
	ErrIndefinite = errors.New("the matrix is not positive semidefinite")
)

// A Cholesky is the factorisation L·Lᵀ of a positive definite matrix.
type Cholesky struct {
	L Square // lower triangular
}

// lostPivot is the share of its diagonal entry up to which a pivot may be nothing but rounding.
const lostPivot = 0x1p-50

// Cholesky factorises the symmetric matrix s, of which it reads the lower triangle.
func (s Square) Cholesky() (Cholesky, error) {
	l := Square{s.N, make([]float64, len(s.Data))}
	if s.IsDiagonal() {
		for i, v := range s.Data {
			if !(v > 0 && v <= math.MaxFloat64) {
				return Cholesky{}, ErrNotPositiveDefinite
			}
			l.Data[i] = math.Sqrt(v)
		}
		return Cholesky{l}, nil
	}
	// Going by columns makes the dot products of the inner loop independent of each other.
	n := s.N
	for j := range n {
		lj := l.Data[j*n:][:j]
		pivot := s.Data[j*n+j] - Dot(lj, lj)
		if !(pivot > lostPivot*math.Abs(s.Data[j*n+j]) && pivot <= math.MaxFloat64) {
			return Cholesky{}, ErrNotPositiveDefinite
		}
		root := math.Sqrt(pivot)
		l.Data[j*n+j] = root
		for i := j + 1; i < n; i++ {
			l.Data[i*n+j] = (s.Data[i*n+j] - Dot(l.Data[i*n:][:j], lj)) / root
		}
	}
	return Cholesky{l}, nil
}

// LogDet returns the logarithm of the determinant of L·Lᵀ.
func (c Cholesky) LogDet() float64 {
	sum, product := 0.0, 1.0
	for i := range c.L.N {
		// One logarithm serves as many factors as cannot overflow.
		if product *= c.L.At(i, i); product < 1e-100 || product > 1e100 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return 2 * (sum + math.Log(product))
}

// Whitener returns L⁻¹, which takes a vector of covariance L·Lᵀ to one of covariance I.
func (c Cholesky) Whitener() Square {
	w := Square{c.L.N, make([]float64, len(c.L.Data))}
	if w.IsDiagonal() {
		for i, v := range c.L.Data {
			w.Data[i] = 1 / v
		}
		return w
	}
	l, inverse := c.L.Matrix(), w.Matrix()
	for i := range w.N {
		if i > 0 {
			Mul(inverse.RowRange(i, i+1).ColRange(0, i), l.RowRange(i, i+1).ColRange(0, i), inverse.RowRange(0, i).ColRange(0, i))
		}
		row, reciprocal := inverse.Row(i), 1/l.At(i, i)
		for j := range i {
			row[j] *= -reciprocal
		}
		row[i] = reciprocal
	}
	return w
}

// Inverse returns the inverse of L·Lᵀ.
func (c Cholesky) Inverse() Square {
	w := c.Whitener()
	if w.IsDiagonal() {
		for i, v := range w.Data {
			w.Data[i] = v * v
		}
		return w
	}
	inverse := New(w.N, w.N)
	kernel.Mul(inverse, w.Matrix(), w.Matrix(), kernel.TransposeA)
	return Square{w.N, inverse.Data}
}

// Solve returns the x for which L·Lᵀ·x = b.
func (c Cholesky) Solve(b []float64) []float64 {
	if c.L.IsDiagonal() {
		return c.Inverse().MulVec(b)
	}
	l, x := c.L.Matrix(), slices.Clone(b)
	sameLength(l.Row(0), x)
	for i := range x {
		x[i] = (x[i] - Dot(l.Row(i)[:i], x[:i])) / l.At(i, i)
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] /= l.At(i, i)
		AddTo(x[:i], -x[i], l.Row(i)[:i])
	}
	return x
}

// PivotedCholesky returns an N×r matrix L with L·Lᵀ = s, where s is positive
// semidefinite and r is its rank. A coordinate counts as a combination of others when
// they explain all but the fraction tolerance of its diagonal entry.
func (s Square) PivotedCholesky(tolerance float64) (Matrix, error) {
	l, rank := New(s.N, s.N), 0
	unexplained := func(i, j int) float64 { return s.At(i, j) - Dot(l.Row(i)[:rank], l.Row(j)[:rank]) }
	taken, diagonal := make([]bool, s.N), s.Diag().Data
	left := slices.Clone(diagonal)
	for ; rank < s.N; rank++ {
		pivot, most := -1, tolerance
		for i, v := range left {
			if !taken[i] && diagonal[i] > 0 && v/diagonal[i] > most {
				pivot, most = i, v/diagonal[i]
			}
		}
		if pivot < 0 {
			break
		}
		root := math.Sqrt(left[pivot])
		l.Row(pivot)[rank], taken[pivot] = root, true
		for i := range left {
			if !taken[i] {
				v := unexplained(i, pivot) / root
				l.Row(i)[rank], left[i] = v, left[i]-v*v
			}
		}
	}
	for i := range s.N {
		for j := 0; j <= i && !taken[i]; j++ {
			if !taken[j] && !s.negligible(unexplained(i, j), i, j, 2*tolerance+1e-9) {
				return Matrix{}, ErrIndefinite
			}
		}
	}
	return l.ColRange(0, rank).Clone(), nil
}

// Root returns a matrix R with R·Rᵀ = s, where s is positive semidefinite.
func (s Square) Root() (Square, error) {
	if c, err := s.Cholesky(); err == nil {
		return c.L, nil
	}
	root := Square{s.N, make([]float64, len(s.Data))}
	if s.IsDiagonal() {
		for i, v := range s.Data {
			root.Data[i] = math.Sqrt(v)
		}
	} else {
		l, err := s.PivotedCholesky(1e-14 * float64(s.N))
		if err != nil {
			return Square{}, err
		}
		for i := range s.N {
			copy(root.Data[i*s.N:], l.Row(i))
		}
	}
	if !Finite(root.Data...) {
		return Square{}, ErrIndefinite
	}
	return root, nil
}
