// Package kernel holds the leaf loops in which sbridge spends its time.
//
// Kernels work on blocks: matrices with one column for each data point and one
// row for each coordinate, feature or component. The vector lanes run along the
// rows, so the number of dimensions or components never has to suit the vector
// width, and a softmax over components needs no sum across lanes.
//
// Each exported function has a portable twin, named with the suffix Go, which is
// always compiled and is its specification. Vector versions agree with their twins
// to rounding. Sizes that do not match are a caller's bug, and panic.
package kernel

// A Matrix is a row-major view of Data: entry (i, j) is Data[i*Stride+j]. A stride
// of zero repeats one row. The type has no name so that a linalg.Matrix is
// assignable to it.
type Matrix = struct {
	Data               []float64
	Rows, Cols, Stride int
}

func row(m Matrix, i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// Pad rounds a number of columns up to one that the kernels in use handle at full
// speed. In a block of padded width, a column's result does not depend on its place.
func Pad(n int) int { return (n + 7) &^ 7 }
