package distance

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// noCell is the cell of a gap.
const noCell = -1

// rankLevels numbers the levels among the values from 0, the commonest first, and returns the
// number of each value and how many numbers there are. The rarest levels share the last of at most limit.
func rankLevels(values []float64, limit int) (cells []int, count int) {
	counts := make(map[float64]int)
	for _, v := range values {
		if !math.IsNaN(v) {
			counts[v]++
		}
	}
	levels := slices.SortedFunc(maps.Keys(counts), func(a, b float64) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	ranks := make(map[float64]int, len(levels))
	for rank, level := range levels {
		ranks[level] = min(rank, limit-1)
	}
	cells = make([]int, len(values))
	for i, v := range values {
		if cells[i] = ranks[v]; math.IsNaN(v) {
			cells[i] = noCell
		}
	}
	return cells, min(len(levels), limit)
}

// totalVariation returns half the sum of the differences between the shares that x and y give
// to each of count cells. Its floor is its exact mean over the deals.
func totalVariation(x, y []int, count int, factorials logFactorials) Estimate {
	var e Estimate
	counts := make([][2]int, count)
	for sample, cells := range [][]int{x, y} {
		for _, cell := range cells {
			if cell != noCell {
				counts[cell][sample]++
				e.Rows[sample]++
			}
		}
	}
	n, m := e.Rows[0], e.Rows[1]
	if n == 0 || m == 0 {
		return unmeasured
	}
	for _, c := range counts {
		e.Value += math.Abs(float64(c[0])/float64(n)-float64(c[1])/float64(m)) / 2
		e.Floor += factorials.meanGap(n, m, c[0]+c[1]) / 2
	}
	return e
}
