// Package rowset makes passes over weighted rows of a table, without copying them.
// Passes use every processor and add in a fixed order.
package rowset

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A Set is some rows of a table, with weights, seen as points through a projection.
// It is shared freely, so it is never changed: each method that derives a set makes a new one.
type Set struct {
	Table      linalg.Matrix
	Index      []int     // the rows, ascending; nil means all of them but those in Omit
	Omit       []int     // ascending
	Weights    []float64 // one for each entry of Index, or for each row; nil means ones
	Projection block.Projection
	Levels     *Levels // nil unless the rows have categories; a set with them omits no row

	// A row counts as its weight times Unit, and Mass is the sum of that. With Unit
	// chosen so that Mass is the number of rows, a sum of log-densities is in honest nats.
	Unit, Mass float64
}

// New returns the set of all rows of a table. Rows of weight zero are never read.
func New(table linalg.Matrix, weights []float64) *Set {
	s := (&Set{Table: table, Weights: weights}).Normalised()
	if s.Unit < 1e-6 || s.Unit > 1e6 { // a pass applies Unit last, and its sums could leave the range before that
		s.Weights, s.Unit = linalg.Scale(s.Unit, weights), 1
	}
	return s
}

// Len returns the number of places in the set, omitted and weightless rows included.
func (s *Set) Len() int {
	if s.Index != nil {
		return len(s.Index)
	}
	return s.Table.Rows
}

// Dim returns the number of coordinates of a point.
func (s *Set) Dim() int { return s.Projection.Dim(s.Table.Cols) }

// Row returns the row of the table that is at place i.
func (s *Set) Row(i int) int {
	if s.Index != nil {
		return s.Index[i]
	}
	return i
}

// Weight returns the weight at place i, which is 0 if the row is omitted.
func (s *Set) Weight(i int) float64 {
	if len(s.Omit) > 0 {
		if _, omitted := slices.BinarySearch(s.Omit, i); omitted {
			return 0
		}
	}
	if s.Weights == nil {
		return 1
	}
	return s.Weights[i]
}

// Count returns the number of rows that have any weight.
func (s *Set) Count() int {
	count, _ := s.tally()
	return count
}

func (s *Set) tally() (count int, weight float64) {
	if s.Weights == nil {
		return s.Len() - len(s.Omit), float64(s.Len() - len(s.Omit))
	}
	for i := range s.Weights {
		if w := s.Weight(i); w > 0 {
			count, weight = count+1, weight+w
		}
	}
	return count, weight
}

// Normalised returns s with the Unit that makes Mass its number of rows.
func (s *Set) Normalised() *Set {
	count, weight := s.tally()
	t := s.clone()
	t.Mass, t.Unit = float64(count), float64(count)/weight
	return t
}

// Without returns a whole table's set less the rows at some ascending places, normalised.
func (s *Set) Without(places []int) *Set {
	t := s.clone()
	t.Omit = places
	return t.Normalised()
}

// Weighted returns s with other weights, which have the given sum.
func (s *Set) Weighted(weights []float64, mass float64) *Set {
	t := s.clone()
	t.Weights, t.Unit, t.Mass = weights, 1, mass
	return t
}

// Times returns a set that omits no row with each weight multiplied by a factor, whose weighted mean is 1.
func (s *Set) Times(factors []float64) *Set {
	t := s.clone()
	if t.Weights = factors; s.Weights != nil {
		t.Weights = linalg.Diagonal(s.Weights).MulVec(factors)
	}
	return t
}

func (s *Set) clone() *Set { return new(*s) }

// Through returns s seen through another projection.
func (s *Set) Through(p block.Projection) *Set {
	t := s.clone()
	t.Projection = p
	return t
}

// Pick returns the rows at the given ascending places, with their weights multiplied by
// factors unless that is nil. It takes over both slices.
func (s *Set) Pick(places []int, factors []float64) *Set {
	if s.Weights != nil && factors == nil {
		factors = linalg.Scalar(len(places), 1).Data
	}
	for i, at := range places {
		if s.Weights != nil {
			factors[i] *= s.Weights[at]
		}
		places[i] = s.Row(at)
	}
	if places == nil {
		places = []int{}
	}
	t := s.clone()
	t.Index, t.Weights, t.Omit, t.Mass = places, factors, nil, s.Unit*float64(len(places))
	if factors != nil {
		t.Mass = s.Unit * kernel.Sum(factors)
	}
	return t
}

// Arc returns about the given share of the rows. Places are laid round a circle of
// length 1 by steps of the golden ratio, and the arc starts at from. So disjoint arcs
// share no row, and an arc samples evenly whatever the order or the period of the rows.
func (s *Set) Arc(from, share float64) *Set {
	const golden = 0x9E3779B97F4A7C15
	turns := func(x float64) uint64 { return uint64((x-math.Floor(x))*(1<<53)) << 11 }
	angle, length := -turns(from), turns(share)
	places := make([]int, 0, int(min(share, 1)*float64(s.Len()))+16)
	for i := range s.Len() {
		if (angle < length || share >= 1) && s.Weight(i) > 0 {
			places = append(places, i)
		}
		angle += golden
	}
	return s.Pick(places, nil)
}

// Where returns the places with any weight that keep accepts.
func (s *Set) Where(keep func(place int) bool) *Set {
	var places []int
	for i := range s.Len() {
		if keep(i) && s.Weight(i) > 0 {
			places = append(places, i)
		}
	}
	return s.Pick(places, nil)
}

// Mean returns the weighted mean of a value for each place.
func (s *Set) Mean(values []float64) (mean float64) {
	for i, v := range values {
		mean += v * s.Weight(i)
	}
	return mean * s.Unit / s.Mass
}

// Resample returns n rows of equal weight that stand for the set.
func (s *Set) Resample(n int) (rows []float64) {
	stride := s.Mass / float64(n)
	for i, due := 0, stride/2; i < s.Len(); i++ {
		for due -= s.Unit * s.Weight(i); due < 0; due += stride {
			rows = append(rows, s.Table.Row(s.Row(i))...)
		}
	}
	return rows
}

// AtMost returns s if it has no more than about n rows, and otherwise an arc of that many.
func (s *Set) AtMost(n int, from float64) *Set {
	if count := s.Count(); count > n {
		return s.Arc(from, float64(n)/float64(count))
	}
	return s
}

// Points returns the points of a set that omits no row, one in each row.
func (s *Set) Points() linalg.Matrix { return s.Projection.Apply(s.Table, s.Index) }

// Map returns a value for each row of a set with an Index, copying only a few rows at a time for f.
func (s *Set) Map(f func(rows []float64) ([]float64, error)) (all []float64, err error) {
	for index := range slices.Chunk(s.Index, 256+1<<17/s.Table.Cols) {
		some, err := f(block.Projection{}.Apply(s.Table, index).Data)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// load sets the columns of dst to the points from place lo up to hi, and returns their
// weights, with zeros for the columns to spare. Weightless rows of a whole table are
// left out, since they may hold anything.
func (s *Set) load(dst linalg.Matrix, lo, hi int, arena *block.Arena) []float64 {
	weights := arena.Floats(dst.Cols)
	clear(weights[hi-lo:])
	if s.Weights != nil {
		copy(weights, s.Weights[lo:hi])
	} else {
		copy(weights[:hi-lo], ones[:])
	}
	first, _ := slices.BinarySearch(s.Omit, lo)
	if s.Index != nil || !(first < len(s.Omit) && s.Omit[first] < hi || s.Weights != nil && slices.Contains(weights[:hi-lo], 0)) {
		s.Projection.LoadRange(dst, s.Table, s.Index, lo, hi, arena)
		return weights
	}
	kept := arena.Ints(hi - lo)[:0]
	clear(weights)
	for i := lo; i < hi; i++ {
		if weights[len(kept)] = s.Weight(i); weights[len(kept)] > 0 {
			kept = append(kept, i)
		}
	}
	s.Projection.Load(dst, s.Table, kept, arena)
	return weights
}

// maxWidth is the most points in a block.
const maxWidth = 256

var ones = [maxWidth]float64(linalg.Scalar(maxWidth, 1).Data)
