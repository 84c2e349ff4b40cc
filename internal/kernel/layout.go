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
	for _, at := range index[:dst.Cols] {
		if uint(at) >= uint(src.Rows) {
			panic("kernel: an index is out of range")
		}
	}
	if filled(&src, src.Rows, dst.Rows); filled(&dst, dst.Rows, dst.Cols) {
		gather(&dst, &src, index)
	}
}

func gatherGo(dst, src *Matrix, index []int) {
	for j, at := range index[:dst.Cols] {
		for i, v := range row(src, at) {
			dst.Data[i*dst.Stride+j] = v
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
