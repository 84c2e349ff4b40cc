//go:build !purego

package table

import (
	"encoding/binary"
	"unsafe"
)

// byteView returns the memory of x if it holds little-endian float64, and else nil.
func byteView(x []float64) []byte {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 8*len(x))
}
