package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/internal/kernel"
)

// An element is the type of the numbers in a .npy.
type element struct {
	class     byte // 'f'loat, 'i'nteger, 'u'nsigned or 'b'oolean
	size      int
	bigEndian bool
}

func parseElement(descr string) (element, error) {
	code := strings.TrimLeft(descr, "<>|=")
	switch {
	case slices.Contains(strings.Fields("f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1"), code):
		return element{code[0], int(code[1] - '0'), descr[0] == '>'}, nil
	case strings.HasPrefix(code, "O"):
		return element{}, fmt.Errorf("the array holds Python objects; save it with .astype(float)")
	}
	return element{}, fmt.Errorf("the type %.20q is not supported, only floats of up to 64 bits, integers and booleans; save it with .astype(float)", descr)
}

// decode fills dst from the elements in src, which it may change.
func (e element) decode(dst []float64, src []byte) {
	if e.bigEndian {
		for b := range slices.Chunk(src, e.size) {
			slices.Reverse(b)
		}
	}
	switch {
	case e.class == 'f' && e.size == 8:
		for i := range dst {
			dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(src[8*i:]))
		}
	case e.class == 'f' && e.size == 4:
		kernel.Widen(dst, src)
	case e.class == 'f':
		for i := range dst {
			dst[i] = halfFloat(binary.LittleEndian.Uint16(src[2*i:]))
		}
	case e.class == 'u' && e.size == 1:
		for i, b := range src {
			dst[i] = float64(b)
		}
	default:
		for i := range dst {
			dst[i] = e.integer(src[i*e.size:][:e.size])
		}
	}
}

func (e element) integer(b []byte) float64 {
	var u uint64
	for k, digit := range b {
		u |= uint64(digit) << (8 * k)
	}
	switch spare := 64 - 8*len(b); e.class {
	case 'i':
		return float64(int64(u<<spare) >> spare)
	case 'b':
		return float64(min(u, 1))
	}
	return float64(u)
}

// halfFloat converts an IEEE 754 binary16.
func halfFloat(h uint16) float64 {
	bits := uint64(h&0x8000)<<48 | uint64(h&0x7fff)<<42
	switch h & 0x7c00 {
	case 0x7c00: // Inf or NaN
		return math.Float64frombits(bits | 0x7ff<<52)
	case 0: // subnormal
		return math.Copysign(float64(h&0x3ff)*0x1p-24, math.Float64frombits(bits))
	}
	return math.Float64frombits(bits + (1023-15)<<52)
}

// appendFloats appends x as little-endian float64.
func appendFloats(dst []byte, x []float64) []byte {
	for _, v := range x {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
	}
	return dst
}
