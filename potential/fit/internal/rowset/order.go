package rowset

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
)

// Dependent reports whether neighbouring rows are alike, as in a log or among repeated
// measurements: whether in some column the step to the next row is under half the step to
// a row a fortieth of the table away. Only the smaller half of the steps count, so a
// table that is grouped into under about twenty classes is not dependent. Nor is one that
// is sorted by a measurement.
func (s *Set) Dependent() bool {
	const (
		leastRows     = 100 // below which steps are too noisy to compare
		pairs, looked = 512, 32
	)
	n, width := s.Len(), s.Table.Cols
	if n < leastRows {
		return false
	}
	dependent := false
	for j := 0; j < width; j += 1 + width/looked {
		near, far := s.steps(j, 1, pairs), s.steps(j, max(8, n/40), pairs)
		rises, falls := countSigns(near)
		if min(rises, falls) == 0 && 2*max(rises, falls) > len(near) && s.hasTails(j) {
			return false
		}
		// A column that seldom turns back is a key of the order, as the second key of a sort is.
		if 10*min(rises, falls) > max(rises, falls) && isShorter(near, far) {
			dependent = true
		}
	}
	return dependent
}

// hasTails reports whether a column that only rises or falls is a sorted measurement, and no clock or
// meter: whether its outer tenth of the rows spans over a fifth of its range. A Gaussian's spans half.
func (s *Set) hasTails(column int) bool {
	at := func(share float64) float64 { return s.Table.At(s.Row(int(share*float64(s.Len()-1))), column) }
	return math.Abs(at(0.95)-at(0.05)) < 0.8*math.Abs(at(1)-at(0))
}

// steps returns the changes in a column between rows that are lag apart, at evenly spread places.
func (s *Set) steps(column, lag, most int) []float64 {
	room := s.Len() - lag
	steps := make([]float64, min(room, most))
	for i := range steps {
		_, along := math.Modf(float64(i) * math.Phi)
		at := int(along * float64(room))
		steps[i] = s.Table.At(s.Row(at+lag), column) - s.Table.At(s.Row(at), column)
	}
	return slices.DeleteFunc(steps, math.IsNaN)
}

func countSigns(steps []float64) (rises, falls int) {
	for _, step := range steps {
		if step > 0 {
			rises++
		} else if step < 0 {
			falls++
		}
	}
	return rises, falls
}

// isShorter reports whether the smaller half of the near steps are about half the size of that of
// the far ones, or less. The margin is for columns of few values, in which that half may be all but zero.
func isShorter(near, far []float64) bool {
	const ratio, margin, least = 1.5, 0.08, 30
	if min(len(near), len(far)) < least {
		return false
	}
	small := func(steps []float64) float64 {
		for i, step := range steps {
			steps[i] = math.Abs(step)
		}
		slices.Sort(steps)
		return kernel.Sum(steps[:len(steps)/2]) / float64(len(steps)/2)
	}
	gain := small(far) - ratio*small(near)
	return gain > margin*far[len(far)*3/4]
}
