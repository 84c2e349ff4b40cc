package forms

import (
	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// Forming every product yᵢyⱼ costs as much as using it for a few forms. So a few full forms
// in many dimensions are taken one at a time instead, each as a triangular matrix that
// multiplies the points, a band of its rows at a time.

const bandRows = 12

// banded reports whether k forms are better taken by bands.
func (l Layout) banded(k int) bool { return l.Kind == Full && l.Dim >= 16 && k*(l.Dim+40) < 16*l.Dim }

// bands holds one band of a triangular matrix, and as many rows of the block's width.
type bands struct{ coef, rows linalg.Matrix }

func newBands(d, width int, arena *block.Arena) bands {
	return bands{linalg.View(arena.Zeros(bandRows*d), d), arena.Matrix(bandRows, width)}
}

// from returns the band whose first row and first column are i, and its rows.
func (b *bands) from(i int) (coef, rows linalg.Matrix) {
	n := min(bandRows, b.coef.Cols-i)
	return b.coef.RowRange(0, n).ColRange(i, b.coef.Cols), b.rows.RowRange(0, n)
}

func (b *Block) evalBanded(coef linalg.Matrix) {
	d := b.layout.Dim
	kernel.Mul(b.Terms, coef.ColRange(0, 1+d), b.features.RowRange(0, 1+d), kernel.Set)
	for k := range coef.Rows {
		packed := coef.Row(k)[1+d:]
		for i := 0; i < d; i += bandRows {
			band, images := b.bands.from(i)
			for r := range band.Rows {
				row := band.Row(r)
				clear(row[:r])
				packed = packed[copy(row[r:], packed):]
			}
			kernel.Mul(images, band, b.Points.RowRange(i, d), kernel.Set)
			kernel.AddHadamard(linalg.Repeat(b.Terms.Row(k), band.Rows), images, b.Points.RowRange(i, i+band.Rows))
		}
	}
}

func (b *Block) addSumsBanded(dst linalg.Matrix) {
	d := b.layout.Dim
	kernel.AddDots(dst.ColRange(0, 1+d), b.Terms, b.features.RowRange(0, 1+d))
	for k := range dst.Rows {
		packed := dst.Row(k)[1+d:]
		for i := 0; i < d; i += bandRows {
			band, weighed := b.bands.from(i)
			kernel.Hadamard(weighed, b.Points.RowRange(i, i+band.Rows), linalg.Repeat(b.Terms.Row(k), band.Rows))
			for r, rest := 0, packed; r < band.Rows; r++ {
				rest = rest[copy(band.Row(r)[r:], rest):]
			}
			kernel.AddDots(band, weighed, b.Points.RowRange(i, d))
			for r := range band.Rows {
				packed = packed[copy(packed, band.Row(r)[r:]):]
			}
		}
	}
}
