package rowset

import (
	"math/bits"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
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
		at := int(block.Hash(row) >> shift)
		for slots[at] != 0 && slices.Compare(row, s.Table.Row(index[slots[at]-1])) != 0 {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			index, weights = append(index, s.Row(i)), append(weights, 0)
			slots[at] = int32(len(index))
		}
		weights[slots[at]-1] += weight
		plain = plain && weights[slots[at]-1] == 1
	}
	distinct := &Set{Table: s.Table, Index: index, Projection: s.Projection, Levels: s.Levels}
	if !plain {
		distinct.Weights = linalg.Scale(1/slices.Max(weights), weights)
	}
	return distinct.Normalised()
}
