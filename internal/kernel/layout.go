package kernel

import (
	"encoding/binary"
	"math"
)

// Transpose sets dst to srcᵀ. It turns rows of a table into a block, and back.
func Transpose(dst, src Matrix) {
	if filled(&src, dst.Cols, dst.Rows); filled(&dst, dst.Rows, dst.Cols) {
		transpose(&dst, &src)
	}
}

func transposeGo(dst, src *Matrix) {
	for j := range src.Rows {
		for i, v := range row(src, j) {
			dst.Data[i*dst.Stride+j] = v
		}
	}
}

// Gather sets column j of dst to row index[j] of src.
func Gather(dst, src Matrix, index []int) {
	within(index, dst.Cols, src.Rows)
	if filled(&src, src.Rows, dst.Rows); filled(&dst, dst.Rows, dst.Cols) {
		gather(&dst, &src, index)
	}
}

// within panics unless index starts with n numbers of rows.
func within(index []int, n, rows int) {
	need(len(index), n)
	for _, at := range index[:n] {
		if uint(at) >= uint(rows) {
			panic("kernel: an index is out of range")
		}
	}
}

func gatherGo(dst, src *Matrix, index []int) {
	for j, at := range index[:dst.Cols] {
		for i, v := range row(src, at) {
			dst.Data[i*dst.Stride+j] = v
		}
	}
}

// GatherPlanes sets entry (i, j) of dst to a + b·x + c·y, where x and y stand for their
// entries (i, j), and a, b and c are the entries from 3i on of row index[j] of src.
func GatherPlanes(dst, src Matrix, index []int, x, y Matrix) {
	within(index, dst.Cols, src.Rows)
	need(src.Cols/3, dst.Rows) // so that 3*dst.Rows does not wrap around
	if filled(&src, src.Rows, 3*dst.Rows); alike(&dst, &x, &y) {
		gatherPlanes(&dst, &src, index, &x, &y)
	}
}

func gatherPlanesGo(dst, src *Matrix, index []int, x, y *Matrix) {
	for i := range dst.Rows {
		d, planes, stride := row(dst, i), src.Data[3*i:], src.Stride
		xi, yi := row(x, i)[:len(d)], row(y, i)[:len(d)]
		for j, at := range index[:len(d)] {
			p := planes[at*stride:][:3]
			d[j] = p[0] + p[1]*xi[j] + p[2]*yi[j]
		}
	}
}

// Widen fills dst from little-endian float32 values in src.
func Widen(dst []float64, src []byte) {
	need(len(src)/4, len(dst))
	whole := len(dst) &^ 7 // the vector versions take whole vectors
	widen(dst[:whole], src)
	widenGo(dst[whole:], src[4*whole:])
}

func widenGo(dst []float64, src []byte) {
	for i := range dst {
		dst[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:])))
	}
}
