package table

import (
	"encoding/binary"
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

// elementNames lists, after the class and size of each type, NumPy's other names for it.
// Those whose size depends on the system that wrote the file, such as "l" and "int", have
// their size on 64-bit Linux and macOS.
var elementNames = []string{
	"f2 e float16 half",
	"f4 f float32 single",
	"f8 d float64 double float float_",
	"i1 b int8 byte",
	"i2 h int16 short",
	"i4 i int32 intc",
	"i8 q int64 longlong l long p n intp int int_",
	"u1 B uint8 ubyte",
	"u2 H uint16 ushort",
	"u4 I uint32 uintc",
	"u8 Q uint64 ulonglong L ulong P N uintp uint",
	"b1 ? bool bool_ bool8",
}

// parseElement reads the name of a type, which is little-endian unless it says otherwise.
func parseElement(descr string) (element, error) {
	name := strings.TrimLeft(descr, "<>|=")
	for _, names := range elementNames {
		if slices.Contains(strings.Fields(names), name) {
			return element{names[0], int(names[1] - '0'), descr[0] == '>'}, nil
		}
	}
	if strings.HasPrefix(name, "O") || strings.HasPrefix(name, "object") {
		return element{}, ErrUnsupported.errorf("the array holds Python objects; save it with .astype(float)")
	}
	return element{}, ErrUnsupported.errorf("the type %.20q is not supported, only floats of up to 64 bits, integers and booleans; save it with .astype(float)", descr)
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
