package block

import (
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// A Projection takes a row x of a table to the point Basis·((x − Center)∘Scale).
// Any of the three may be left out.
type Projection struct {
	Center, Scale []float64
	Basis         linalg.Matrix
}

// Inverse returns the projection that takes the row center + scale∘(z·basis) to z. The rows
// of basis, if it has any, are orthogonal.
func Inverse(center, scale []float64, basis linalg.Matrix) Projection {
	p := Projection{Center: center, Scale: make([]float64, len(scale)), Basis: basis.Clone()}
	for i, s := range scale {
		p.Scale[i] = 1 / s
	}
	for i := range p.Basis.Rows {
		row := p.Basis.Row(i)
		copy(row, linalg.Scale(1/linalg.Dot(row, row), row))
	}
	return p
}

// Dim returns the number of coordinates of the point of a row with the given width.
func (p Projection) Dim(width int) int {
	if p.Basis.Rows > 0 {
		return p.Basis.Rows
	}
	return width
}

// Then returns the projection that multiplies the points of p by s.
func (p Projection) Then(s linalg.Square) Projection {
	switch {
	case p.Basis.Rows > 0:
		basis := linalg.New(p.Basis.Rows, p.Basis.Cols)
		s.Apply(basis, p.Basis)
		p.Basis = basis
	case !s.IsDiagonal():
		p.Basis = s.Matrix()
	case p.Scale == nil:
		p.Scale = s.Data
	default:
		p.Scale = s.MulVec(p.Scale)
	}
	return p
}

// Load sets the columns of dst to the points of the rows of table that index lists,
// or of all its rows if index is nil. Columns to spare become zero.
func (p *Projection) Load(dst, table linalg.Matrix, index []int, arena *Arena) {
	p.load(&dst, &table, index, nil, arena)
}

// LoadShifted is Load for all the rows, with shift added to every column.
func (p *Projection) LoadShifted(dst, table linalg.Matrix, shift []float64, arena *Arena) {
	p.load(&dst, &table, nil, shift, arena)
}

func (p *Projection) load(dst, table *linalg.Matrix, index []int, shift []float64, arena *Arena) {
	if table.Rows == 1 && index == nil && p.Basis.Rows == 0 && p.Center != nil && p.Scale != nil && dst.Stride == dst.Cols {
		// For a lone row, calling the kernels would cost more than the work. But only they
		// can round a product and a shift as they do for other rows.
		clear(dst.Data[:dst.Rows*dst.Cols])
		for i, v := range table.Data[:table.Cols] {
			if v -= p.Center[i]; shift == nil {
				v *= p.Scale[i]
			}
			dst.Data[i*dst.Cols] = v
		}
		if shift != nil {
			kernel.Affine(*dst, *dst, nil, p.Scale, shift)
		}
		return
	}
	defer arena.Rewind(arena.Mark())
	scaled := *dst
	if p.Basis.Rows > 0 {
		scaled = arena.Matrix(table.Cols, dst.Cols)
	}
	n := len(index)
	if index == nil {
		n = table.Rows
	}
	if n < dst.Cols {
		// Filling whole rows is quicker than clearing their ends.
		kernel.Affine(scaled, linalg.Repeat(arena.Zeros(dst.Cols), scaled.Rows), nil, nil, p.Center)
	}
	if index == nil {
		kernel.Transpose(scaled.ColRange(0, n), *table)
	} else {
		kernel.Gather(scaled.ColRange(0, n), *table, index)
	}
	switch {
	case p.Basis.Rows > 0:
		if p.Center != nil || p.Scale != nil {
			kernel.Affine(scaled, scaled, p.Center, p.Scale, nil)
		}
		if linalg.Mul(*dst, p.Basis, scaled); shift != nil {
			kernel.Affine(*dst, *dst, nil, nil, shift)
		}
	case p.Center != nil || p.Scale != nil || shift != nil:
		kernel.Affine(scaled, scaled, p.Center, p.Scale, shift)
	}
}

// Factor returns a block and a scale for each of its rows, which together make s·x. The
// caller applies the scale in a pass that it makes anyway, so a diagonal s costs nothing.
func Factor(s linalg.Square, x linalg.Matrix, arena *Arena) (unscaled linalg.Matrix, scale []float64) {
	if s.IsDiagonal() {
		return x, s.Data
	}
	unscaled = arena.Matrix(x.Rows, x.Cols)
	s.Apply(unscaled, x)
	return unscaled, nil
}

// Apply returns the points of the rows of table that index lists, or of all its rows
// if index is nil, one in each row.
func (p Projection) Apply(table linalg.Matrix, index []int) linalg.Matrix {
	n := table.Rows
	if index != nil {
		n = len(index)
	}
	points := linalg.New(n, p.Dim(table.Cols))
	parallel.Ranges(n, 128, func(lo, hi int) {
		arena := Borrow()
		defer arena.Return()
		columns := arena.Matrix(points.Cols, kernel.Pad(hi-lo))
		p.LoadRange(columns, table, index, lo, hi, arena)
		kernel.Transpose(points.RowRange(lo, hi), columns.ColRange(0, hi-lo))
	})
	return points
}

// LoadRange is Load for the entries from lo up to hi of index, or for those rows if index is nil.
func (p *Projection) LoadRange(dst, table linalg.Matrix, index []int, lo, hi int, arena *Arena) {
	if index == nil {
		p.Load(dst, table.RowRange(lo, hi), nil, arena)
	} else {
		p.Load(dst, table, index[lo:hi], arena)
	}
}
