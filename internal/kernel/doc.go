// Package kernel holds the leaf loops in which sbridge spends its time.
//
// Kernels work on blocks: matrices with one column for each data point and one
// row for each coordinate, feature or component. The vector lanes run along the
// rows, so the number of dimensions or components never has to suit the vector
// width, and a softmax over components needs no sum across lanes.
//
// Each exported function checks its sizes, and has a portable twin, named with the
// suffix Go, which is always compiled and is its specification. The program in gen
// writes the vector versions, which agree with their twins to rounding. In either, a
// column's result does not depend on its place in a block. Sizes that do not match are a
// caller's bug, and panic. The runtime cannot interrupt assembly, so a long call reaches
// it in pieces.
package kernel

//go:generate go run ./gen

// A Matrix is a row-major view of Data: entry (i, j) is Data[i*Stride+j]. A stride
// of zero repeats one row. The type has no name so that a linalg.Matrix is
// assignable to it.
type Matrix = struct {
	Data               []float64
	Rows, Cols, Stride int
}

func row(m *Matrix, i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// filled panics unless m has the given shape and its data reach that far, since the
// vector versions check no bounds. It reports whether m has any entries. The last row's
// offset is a float64, which cannot wrap around and is exact up to any slice's length.
func filled(m *Matrix, rows, cols int) bool {
	if m.Rows != rows || m.Cols != cols || rows|cols|m.Stride < 0 || rows > 0 && cols > 0 && float64(rows-1)*float64(m.Stride) > float64(len(m.Data)-cols) {
		panic("kernel: a matrix has the wrong shape, or too little data")
	}
	return rows > 0 && cols > 0
}

// need panics unless a slice of length n has at least want entries.
func need(n, want int) {
	if n < want {
		panic("kernel: a slice is too short")
	}
}
