package potential

import (
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// A Frame relates the coordinates z of a bridge to rows of data:
//
//	row = Center + Scale ∘ (z · Basis).
//
// Basis is empty unless dimensions were dropped. It then has one row for each
// coordinate, orthogonal to the others, and Residual is the variance of the scaled
// data in each direction that was dropped.
type Frame struct {
	Center, Scale []float64
	Basis         linalg.Matrix
	Residual      float64
}

// IdentityFrame returns the frame in which the coordinates are the data's own.
func IdentityFrame(d int) Frame {
	return Frame{Center: make([]float64, d), Scale: linalg.Scalar(d, 1).Data}
}

// Width returns the number of columns of the data.
func (f Frame) Width() int { return len(f.Center) }

// Dim returns the number of coordinates.
func (f Frame) Dim() int {
	if f.Basis.Rows > 0 {
		return f.Basis.Rows
	}
	return f.Width()
}

// Validate returns an error if the fields do not describe a frame.
func (f Frame) Validate() error {
	if f.Width() == 0 || len(f.Scale) != f.Width() {
		return fmt.Errorf("the frame has %d centres and %d scales", f.Width(), len(f.Scale))
	}
	for i, s := range f.Scale {
		if !(s > 0) || !linalg.Finite(s, 1/s, f.Center[i]) {
			return fmt.Errorf("column %d has the centre %g and the scale %g; both must be finite, and the scale positive", i+1, f.Center[i], s)
		}
	}
	switch {
	case f.Basis.Rows == 0 && f.Residual != 0:
		return errors.New("the frame has a residual but no basis")
	case f.Basis.Rows == 0:
		return nil
	case f.Basis.Cols != f.Width() || f.Basis.Rows > f.Width():
		return fmt.Errorf("the basis is %d×%d, where the frame has %d columns", f.Basis.Rows, f.Basis.Cols, f.Width())
	case f.Basis.Rows < f.Width() && !(f.Residual > 0 && linalg.Finite(f.Residual, 1/f.Residual)):
		return fmt.Errorf("the residual is %g; a basis needs a positive one", f.Residual)
	}
	gram := f.Basis.TimesT(f.Basis)
	for i := range gram.Rows {
		for j := range i + 1 {
			size := math.Sqrt(gram.At(i, i)) * math.Sqrt(gram.At(j, j))
			if !linalg.Finite(size, 1/size) || (i != j && math.Abs(gram.At(i, j)) > 1e-6*size) {
				return fmt.Errorf("row %d of the basis is zero, not finite, or not orthogonal to the rows before it", i+1)
			}
		}
	}
	return nil
}

func (f Frame) projection() block.Projection { return block.Inverse(f.Center, f.Scale, f.Basis) }

// Encode returns the coordinates of the rows.
func (f Frame) Encode(rows []float64) []float64 {
	return f.projection().Apply(linalg.View(rows, f.Width()), nil).Data
}

// LogJacobians returns, for each row, what a log-density of its coordinates must gain to
// become that of the row. Rows differ in it only by their distance off the basis.
func (f Frame) LogJacobians(rows []float64) ([]float64, error) {
	table, view := linalg.View(rows, f.Width()), f.view()
	gains := make([]float64, table.Rows)
	parallel.Ranges(table.Rows, 128, func(lo, hi int) {
		arena := block.Borrow()
		defer arena.Return()
		copy(gains[lo:hi], view.logJacobians(table.RowRange(lo, hi), arena))
	})
	if i := firstBeyond(gains, math.MaxFloat64); i >= 0 {
		return nil, &RowError{i, -1, "the row is too far off the frame's basis, or is not a number"}
	}
	return gains, nil
}

// logVolume returns what a log-density in the coordinates must lose to become one in
// the data's units, apart from the distance off the basis.
func (f Frame) logVolume() (sum float64) {
	for _, s := range f.Scale {
		sum += math.Log(s)
	}
	for i := range f.Basis.Rows {
		sum += math.Log(linalg.Dot(f.Basis.Row(i), f.Basis.Row(i))) / 2
	}
	if dropped := f.Width() - f.Dim(); dropped > 0 {
		sum += float64(dropped) * math.Log(2*math.Pi*f.Residual) / 2
	}
	return sum
}
