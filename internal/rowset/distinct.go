package rowset

import (
	"math"
	"math/bits"
	"slices"

	"github.com/sbridge/sbridge/linalg"
)

// Distinct merges equal rows into the first of them, adding their weights, and
// normalises the result. Copies of a row and a weight on it then give the same set.
func (s *Set) Distinct() *Set {
	n := s.Len()
	shift := bits.LeadingZeros64(uint64(2 * n))
	slots := make([]int32, 1<<(64-shift)) // 1 + an entry of index, in a table with linear probing
	index, weights, plain := make([]int, 0, n), make([]float64, 0, n), true
	for i := range n {
		weight := s.Weight(i)
		if weight == 0 {
			continue
		}
		row := s.Table.Row(s.Row(i))
		at := int(hash(row) >> shift)
		for slots[at] != 0 && !slices.Equal(row, s.Table.Row(index[slots[at]-1])) {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			index, weights = append(index, s.Row(i)), append(weights, 0)
			slots[at] = int32(len(index))
		}
		weights[slots[at]-1] += weight
		plain = plain && weights[slots[at]-1] == 1
	}
	distinct := &Set{Table: s.Table, Index: index, Projection: s.Projection}
	if !plain {
		distinct.Weights = linalg.Scale(1/slices.Max(weights), weights)
	}
	return distinct.Normalised()
}

// hash mixes the entries of a row in two independent chains.
func hash(row []float64) uint64 {
	const odd = 0x9E3779B97F4A7C15
	var a, b uint64
	for _, v := range row {
		a, b = b, bits.RotateLeft64((a^math.Float64bits(v+0))*odd, 29) // adding 0 turns −0 into 0
	}
	return (a*odd + b) * odd
}
