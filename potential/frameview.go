package potential

import (
	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A frameView moves blocks of rows into a frame's coordinates, and back.
type frameView struct {
	Frame
	inverse   block.Projection
	logVolume float64
}

func (f Frame) view() frameView { return frameView{f, f.projection(), f.logVolume()} }

// load returns the block of the coordinates of some rows.
func (f *frameView) load(rows linalg.Matrix, arena *block.Arena) linalg.Matrix {
	z := arena.Matrix(f.Dim(), kernel.Pad(rows.Rows))
	f.inverse.Load(z, rows, nil, arena)
	return z
}

// drops reports whether the frame has fewer coordinates than the rows have columns.
func (f *frameView) drops() bool { return f.Basis.Rows > 0 && f.Basis.Rows < len(f.Center) }

// expand returns z·Basis for each column z: the block in scaled units.
func (f *frameView) expand(z linalg.Matrix, arena *block.Arena) linalg.Matrix {
	scaled := arena.Matrix(f.Width(), z.Cols)
	kernel.Mul(scaled, f.Basis, z, kernel.TransposeA)
	return scaled
}

// offBasis returns the part of the rows that their coordinates z leave out, in scaled units.
func (f *frameView) offBasis(rows, z linalg.Matrix, arena *block.Arena) linalg.Matrix {
	off, within := arena.Matrix(f.Width(), z.Cols), f.expand(z, arena)
	scaling := block.Projection{Center: f.inverse.Center, Scale: f.inverse.Scale}
	scaling.Load(off, rows, nil, arena)
	kernel.Combine(off, 1, off, -1, within, 0, within)
	return off
}

// logJacobians is Frame.LogJacobians for one block of rows.
func (f *frameView) logJacobians(rows linalg.Matrix, arena *block.Arena) []float64 {
	gains, weight := arena.Zeros(kernel.Pad(rows.Rows)), 0.0
	if f.drops() {
		off := f.offBasis(rows, f.load(rows, arena), arena)
		kernel.AddHadamard(linalg.Repeat(gains, off.Rows), off, off)
		weight = 1 / (2 * f.Residual)
	}
	gains = gains[:rows.Rows]
	for i, squared := range gains {
		gains[i] = -f.logVolume - weight*squared
	}
	return gains
}

// store writes the columns of z to the rows of dst, in the data's units, with the
// share kept of an offBasis part. center is the frame's, or nil for a velocity.
func (f *frameView) store(dst, z *linalg.Matrix, center []float64, off *linalg.Matrix, kept float64, arena *block.Arena) {
	defer arena.Rewind(arena.Mark())
	data := arena.Matrix(len(f.Center), z.Cols)
	if f.Basis.Rows > 0 {
		scaled := f.expand(*z, arena)
		if z = &scaled; kept != 0 {
			kernel.Combine(scaled, 1, scaled, kept, *off, 0, *off)
		}
	}
	kernel.Affine(data, *z, nil, f.Scale, center)
	if dst.Rows > 1 {
		kernel.Transpose(*dst, data.ColRange(0, dst.Rows))
		return
	}
	for i := range dst.Cols {
		dst.Data[i] = data.Data[i*data.Stride]
	}
}
