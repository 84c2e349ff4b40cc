package kernel

import (
	"math"
	"math/bits"
)

// A Key selects one of 2¹²⁸ random functions.
type Key [2]uint64

// Threefry returns 128 random bits for the counter (x, y). It is Threefry-2×64 (Salmon,
// Moraes, Dror and Shaw, 2011), which needs only additions, rotations and exclusive ors,
// and so vectorises on every target. It runs 14 rounds, the fewest at which its authors
// know of no statistical failure.
func Threefry(key Key, x, y uint64) (uint64, uint64) {
	k0, k1 := key[0], key[1]
	k2 := k0 ^ k1 ^ 0x1BD11BDAA9FC1A22
	x, y = rounds(x+k0, y+k1, 16, 42)
	x, y = rounds(x, y, 12, 31)
	x, y = rounds(x+k1, y+k2+1, 16, 32)
	x, y = rounds(x, y, 24, 21)
	x, y = rounds(x+k2, y+k0+2, 16, 42)
	x, y = rounds(x, y, 12, 31)
	return rounds(x+k0, y+k1+3, 16, 32)
}

// rounds does two, which is as many as the compiler will inline.
func rounds(x, y uint64, a, b int) (uint64, uint64) {
	x, y = round(x, y, a)
	return round(x, y, b)
}

func round(x, y uint64, turn int) (uint64, uint64) {
	x += y
	return x, bits.RotateLeft64(y, turn) ^ x
}

// oneToTwo maps the high 52 bits of x to [1, 2).
func oneToTwo(x uint64) float64 { return math.Float64frombits(0x3FF<<52 | x>>12) }

// Uniforms sets dst[j] to a number in [0, 1) from the counter (first + rows[j], slot).
func Uniforms(dst []float64, key Key, rows []uint64, first, slot uint64) {
	need(len(rows), len(dst))
	uniforms(dst, key, rows, first, slot)
}

func uniformsGo(dst []float64, key Key, rows []uint64, first, slot uint64) {
	for j := range dst {
		x, _ := Threefry(key, first+rows[j], slot)
		dst[j] = oneToTwo(x) - 1
	}
}

// Normals fills dst with standard normals. Rows 2i and 2i+1 of column j are the
// Box–Muller pair of the counter (first + rows[j], slot + i). The rows must not overlap.
func Normals(dst Matrix, key Key, rows []uint64, first, slot uint64) {
	if need(len(rows), dst.Cols); !filled(&dst, dst.Rows, dst.Cols) {
		return
	}
	if normals(&dst, key, rows, first, slot); dst.Rows%2 == 0 {
		return
	}
	const width = 64
	var pair [2 * width]float64
	for lo, last := 0, row(&dst, dst.Rows-1); lo < len(last); lo += width {
		normals(&Matrix{pair[:], 2, min(width, len(last)-lo), width}, key, rows[lo:], first, slot+uint64(dst.Rows/2))
		copy(last[lo:], pair[:width])
	}
}

// waves holds the sine and cosine at the middle of each of 256 equal parts of [−π/2, π/2). It never changes.
var waves = func() (table [256][2]float64) {
	for i := range table {
		table[i][0], table[i][1] = math.Sincos((float64(i) - 127.5) * (math.Pi / 256))
	}
	return table
}()

// halfTurn returns the sine and cosine of π·(oneToTwo(y) − 1.5), as a small turn from an entry of waves.
func halfTurn(y uint64) (sin, cos float64) {
	near, x := &waves[y>>56], (oneToTwo(y>>12<<20)-1.5)*(math.Pi/256)
	xx := x * x
	s, c := x+x*xx*(xx*(1.0/120)-1.0/6), 1+xx*(xx*(1.0/24)-1.0/2)
	return near[0]*c + near[1]*s, near[1]*c - near[0]*s
}

// normalsGo leaves out an odd last row.
func normalsGo(dst *Matrix, key Key, rows []uint64, first, slot uint64) {
	for i := 0; i+1 < dst.Rows; i += 2 {
		for j := range dst.Cols {
			x, y := Threefry(key, first+rows[j], slot+uint64(i/2))
			radius := math.Sqrt(-2 * quickLog(2-oneToTwo(x)))
			// The angle covers the right half of the circle, and a spare bit mirrors it.
			sin, cos := halfTurn(y)
			dst.Data[i*dst.Stride+j] = math.Float64frombits(math.Float64bits(radius*cos) ^ y<<63)
			dst.Data[(i+1)*dst.Stride+j] = radius * sin
		}
	}
}
