package distance

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// MaxPairedColumns bounds the number of pairs. A wider table is represented by so many random columns.
const MaxPairedColumns = 32

const (
	pairRows   = 50_000 // of each table, which measure a correlation to about 0.005
	pairBins   = 10     // as in SDMetrics' quality report, so that the figures can be set beside published ones
	pairLevels = 100    // of a category, which keeps the table of a pair's counts small
)

// A Pair compares how two columns go together, in the rows that have both. For two columns of
// numbers it is half the difference in correlation. With a category it is the total variation
// between the joint shares, with numbers cut into ten bins of equal width. It is at most 1, and
// its floor is its mean over the deals.
type Pair struct {
	Estimate
	Indexes [2]int // counted from 0
}

// A pairedColumn is a pooled column, ready for either measure.
type pairedColumn struct {
	values []float64 // scaled into [0, 1], or nil for a category
	cells  []int     // the level or bin of each row
	count  int       // of levels or bins
}

func newPairedColumn(values []float64, isCategory bool) pairedColumn {
	if isCategory {
		cells, count := rankLevels(values, pairLevels)
		return pairedColumn{nil, cells, count}
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range withoutGaps(slices.Clone(values)) {
		low, high = min(low, v), max(high, v)
	}
	if high-low <= rounding*math.Abs(high) {
		high = math.Inf(1) // a constant becomes 0
	}
	cells := make([]int, len(values))
	for i, v := range values {
		values[i], cells[i] = (v-low)/(high-low), noCell
		if !math.IsNaN(v) {
			cells[i] = min(int(values[i]*pairBins), pairBins-1)
		}
	}
	return pairedColumn{values, cells, pairBins}
}

func comparePairs(a, b linalg.Matrix, isCategory []bool, random *rand.Rand) (pairs []Pair) {
	a, b = subsample(a, pairRows, random), subsample(b, pairRows, random)
	chosen := random.Perm(a.Cols)[:min(a.Cols, MaxPairedColumns)]
	slices.Sort(chosen)
	columns := make(map[int]pairedColumn)
	for k, j := range chosen {
		columns[j] = newPairedColumn(pooledColumn(a, b, j), isCategory[j])
		for _, i := range chosen[:k] {
			pairs = append(pairs, Pair{Indexes: [2]int{i, j}})
		}
	}
	factorials := newLogFactorials(a.Rows + b.Rows)
	parallel.For(len(pairs), func(k int) {
		u, v := columns[pairs[k].Indexes[0]], columns[pairs[k].Indexes[1]]
		if u.values != nil && v.values != nil {
			pairs[k].Estimate = correlationError(u.values, v.values, a.Rows)
			return
		}
		cells := make([]int, len(u.cells))
		for i := range cells {
			if cells[i] = u.cells[i]*v.count + v.cells[i]; u.cells[i] == noCell || v.cells[i] == noCell {
				cells[i] = noCell
			}
		}
		pairs[k].Estimate = totalVariation(cells[:a.Rows], cells[a.Rows:], u.count*v.count, factorials)
	})
	return pairs
}
