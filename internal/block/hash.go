package block

import (
	"math"
	"math/bits"
)

// Hash mixes the entries of a row into 64 bits, which are the same on every target.
func Hash(row []float64) uint64 {
	const odd = 0x9E3779B97F4A7C15
	var a, b uint64 = 1, 2 // two chains, so that the processor can overlap them
	for _, v := range row {
		if math.IsNaN(v) {
			v = math.MaxFloat64 // targets differ in the bits of NaN
		}
		a, b = b, bits.RotateLeft64((a^math.Float64bits(v+0))*odd, 29) // adding 0 turns −0 into 0
	}
	return (a*odd + b) * odd
}
