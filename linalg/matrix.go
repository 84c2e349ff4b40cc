// Package linalg is a small dense linear algebra library: products, Cholesky
// factors and symmetric eigenvectors, on vector kernels where the processor has them.
//
// A [Matrix] is a rectangular view of a slice. A [Square] is a square matrix that
// may store its diagonal alone, so that one formula serves diagonal and full
// covariances at the cost of each. Vectors are plain slices.
//
// Functions return new values and leave their arguments alone, unless their first
// argument is named dst. Sizes that do not match are a caller's bug, and panic.
package linalg

import "github.com/sbridge/sbridge/internal/kernel"

// A Matrix is a row-major view of Data: entry (i, j) is Data[i*Stride+j].
type Matrix struct {
	Data               []float64
	Rows, Cols, Stride int
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	return Matrix{make([]float64, rows*cols), rows, cols, cols}
}

// View returns data as a matrix with the given number of columns, without copying.
// It panics if data does not hold a whole number of rows.
func View(data []float64, cols int) Matrix {
	if cols <= 0 || len(data)%cols != 0 {
		panic("linalg: the data do not hold a whole number of rows")
	}
	return Matrix{data, len(data) / cols, cols, cols}
}

// Repeat returns a view in which every one of the rows is x.
func Repeat(x []float64, rows int) Matrix { return Matrix{x, rows, len(x), 0} }

// At returns entry (i, j).
func (m Matrix) At(i, j int) float64 { return m.Row(i)[j] }

// Row returns a view of row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols:m.Cols] }

// RowRange returns a view of the rows from lo up to hi.
func (m Matrix) RowRange(lo, hi int) Matrix {
	if lo < 0 || hi < lo || hi > m.Rows {
		panic("linalg: rows out of range")
	}
	return Matrix{m.Data[min(lo*m.Stride, len(m.Data)):], hi - lo, m.Cols, m.Stride}
}

// ColRange returns a view of the columns from lo up to hi.
func (m Matrix) ColRange(lo, hi int) Matrix {
	if lo < 0 || hi < lo || hi > m.Cols {
		panic("linalg: columns out of range")
	}
	return Matrix{m.Data[min(lo, len(m.Data)):], m.Rows, hi - lo, m.Stride}
}

// Clone returns a copy of m with no gaps between its rows.
func (m Matrix) Clone() Matrix {
	c := New(m.Rows, m.Cols)
	for i := range m.Rows {
		copy(c.Row(i), m.Row(i))
	}
	return c
}

// T returns a copy of the transpose of m.
func (m Matrix) T() Matrix {
	t := New(m.Cols, m.Rows)
	kernel.Transpose(t, m)
	return t
}

// Times returns the product m·b.
func (m Matrix) Times(b Matrix) Matrix {
	c := New(m.Rows, b.Cols)
	Mul(c, m, b)
	return c
}

// TimesT returns the product m·bᵀ.
func (m Matrix) TimesT(b Matrix) Matrix {
	mustMatch(m.Cols == b.Cols)
	c := New(m.Rows, b.Rows)
	kernel.AddDots(c, m, b)
	return c
}

// MulVec returns the product m·x.
func (m Matrix) MulVec(x []float64) []float64 {
	y := make([]float64, m.Rows)
	for i := range y {
		y[i] = Dot(m.Row(i), x)
	}
	return y
}

// Mul sets dst to a·b. dst must not overlap a or b.
func Mul(dst, a, b Matrix) {
	mustMatch(dst.Rows == a.Rows && a.Cols == b.Rows && b.Cols == dst.Cols)
	kernel.Mul(dst, a, b, kernel.Set)
}
