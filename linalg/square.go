package linalg

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
)

// A Square is an N×N matrix. Data holds either the N entries of a diagonal matrix or
// all N² entries by rows. An operation on diagonal matrices gives a diagonal one, in
// time proportional to N.
type Square struct {
	N    int
	Data []float64
}

// Diagonal returns the diagonal matrix with the given entries, without copying them.
func Diagonal(entries []float64) Square { return Square{len(entries), entries} }

// Scalar returns c times the n×n identity.
func Scalar(n int, c float64) Square { return Diagonal(slices.Repeat([]float64{c}, n)) }

// Dense returns a copy of m, which must be square.
func Dense(m Matrix) Square {
	if m.Rows != m.Cols {
		panic("linalg: the matrix is not square")
	}
	return Square{m.Rows, m.Clone().Data}
}

// IsDiagonal reports whether s stores its diagonal alone.
func (s Square) IsDiagonal() bool { return len(s.Data) == s.N }

// IsSymmetric reports whether s equals its transpose, to within the rounding of a computed covariance.
func (s Square) IsSymmetric() bool {
	if s.IsDiagonal() {
		return true
	}
	for i := range s.N {
		for j := range i {
			if !s.negligible(s.At(i, j)-s.At(j, i), i, j, 1e-9) {
				return false
			}
		}
	}
	return true
}

// negligible reports whether v is finite and within the given fraction of the largest
// that entry (i, j) of a covariance with the diagonal of s could be.
func (s Square) negligible(v float64, i, j int, fraction float64) bool {
	return math.Abs(v) <= min(math.MaxFloat64, fraction*math.Sqrt(math.Abs(s.At(i, i)))*math.Sqrt(math.Abs(s.At(j, j))))
}

// At returns entry (i, j).
func (s Square) At(i, j int) float64 {
	switch {
	case !s.IsDiagonal():
		return s.Data[i*s.N+j]
	case i == j:
		return s.Data[i]
	}
	return 0
}

// Diag returns the diagonal part of s. It is s itself, not a copy, if s is diagonal.
func (s Square) Diag() Square {
	if s.IsDiagonal() {
		return s
	}
	entries := make([]float64, s.N)
	for i := range entries {
		entries[i] = s.Data[i*(s.N+1)]
	}
	return Diagonal(entries)
}

// Full returns s with all its entries stored. It is s itself, not a copy, if they already are.
func (s Square) Full() Square {
	if len(s.Data) == s.N*s.N {
		return s
	}
	full := Square{s.N, make([]float64, s.N*s.N)}
	for i, v := range s.Data {
		full.Data[i*(s.N+1)] = v
	}
	return full
}

// Minor returns the rows and columns of s that index lists.
func (s Square) Minor(index []int) Square {
	if s.IsDiagonal() {
		return Diagonal(Pick(s.Data, index))
	}
	minor := Square{N: len(index)}
	for _, i := range index {
		minor.Data = append(minor.Data, Pick(s.Matrix().Row(i), index)...)
	}
	return minor
}

// Matrix returns a view of s.Full().
func (s Square) Matrix() Matrix { return Matrix{s.Full().Data, s.N, s.N, s.N} }

// Trace returns the sum of the diagonal.
func (s Square) Trace() float64 { return kernel.Sum(s.Diag().Data) }

// T returns the transpose of s.
func (s Square) T() Square {
	if s.IsDiagonal() {
		return s
	}
	return Square{s.N, s.Matrix().T().Data}
}

// Scale returns c·s.
func (s Square) Scale(c float64) Square { return Square{s.N, Scale(c, s.Data)} }

// Add returns s + c·t.
func (s Square) Add(c float64, t Square) Square {
	if s.IsDiagonal() != t.IsDiagonal() {
		s, t = s.Full(), t.Full()
	}
	return Square{s.N, Add(s.Data, c, t.Data)}
}

// AddOuter returns s + c·(xyᵀ + yxᵀ)/2. If s is diagonal, it keeps only the diagonal of that sum.
func (s Square) AddOuter(c float64, x, y []float64) Square {
	sum := Square{s.N, slices.Clone(s.Data)}
	sum.GainOuter(c, x, y)
	return sum
}

// GainOuter is AddOuter in place.
func (s Square) GainOuter(c float64, x, y []float64) {
	if s.IsDiagonal() {
		for i := range s.Data {
			s.Data[i] += c * x[i] * y[i]
		}
		return
	}
	for i := range s.N {
		row, xi, yi := s.Data[i*s.N:][:s.N], x[i], y[i]
		for j := range row {
			row[j] += c / 2 * (xi*y[j] + yi*x[j]) // in this order, so that a symmetric s stays exactly so
		}
	}
}

// MulVec returns s·x.
func (s Square) MulVec(x []float64) []float64 {
	if !s.IsDiagonal() {
		return s.Matrix().MulVec(x)
	}
	sameLength(s.Data, x)
	y := make([]float64, s.N)
	for i, v := range s.Data {
		y[i] = v * x[i]
	}
	return y
}

// Quad returns xᵀ·s·x.
func (s Square) Quad(x []float64) (sum float64) {
	if !s.IsDiagonal() {
		return Dot(x, s.MulVec(x))
	}
	sameLength(s.Data, x)
	for i, v := range s.Data {
		sum += v * x[i] * x[i]
	}
	return sum
}

// Inner returns the trace of s·tᵀ, which is the sum of the products of their entries.
func (s Square) Inner(t Square) float64 {
	if s.IsDiagonal() != t.IsDiagonal() {
		s, t = s.Diag(), t.Diag()
	}
	return Dot(s.Data, t.Data)
}

// Apply sets dst to s·b. dst must not overlap b.
func (s Square) Apply(dst, b Matrix) {
	if s.IsDiagonal() {
		mustMatch(dst.Rows == s.N && b.Rows == s.N && b.Cols == dst.Cols)
		kernel.Affine(dst, b, nil, s.Data, nil)
	} else {
		Mul(dst, s.Matrix(), b)
	}
}

// Times returns s·t.
func (s Square) Times(t Square) Square {
	if s.IsDiagonal() && t.IsDiagonal() {
		return Diagonal(s.MulVec(t.Data))
	}
	product := New(s.N, s.N)
	s.Apply(product, t.Matrix())
	return Square{s.N, product.Data}
}

// Sandwich returns s·t·sᵀ for a symmetric t: the covariance of s·x when x has
// covariance t. The result is exactly symmetric.
func (s Square) Sandwich(t Square) Square {
	product := s.Times(s.Times(t).T())
	product.mirror()
	return product
}

// mirror copies the lower triangle of s to the upper.
func (s Square) mirror() {
	if s.IsDiagonal() {
		return
	}
	for i := range s.N {
		for j, v := range s.Data[i*s.N:][:i] {
			s.Data[j*s.N+i] = v
		}
	}
}
