package rowset

import (
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// Levels hold the categories of a table's rows. The levels of all columns are numbered together.
//
// A pass over a set that has them takes a form with one more coefficient for each level, which
// counts if the row has that level. Its sums then go on with the weight of each level. That is a
// product with one-hot features, done by look-ups.
//
// A row lists only the levels in which it differs from each column's commonest, whose coefficients
// go into the constant of the form. A wide table of rare flags then costs little.
type Levels struct {
	starts    []int   // where each column's levels begin, and last where they all end
	commonest []int   // level of each column
	listed    []int32 // of one row after another; the number of levels plus j stands for a gap in column j
	ends      []int   // of each row's list
}

// NewLevels takes the outcome of each column in one row after another, counted from 0 within the
// column, or negative for a gap. starts has where each column's levels begin, and last where they end.
func NewLevels(outcomes []int32, starts []int, shares []float64) *Levels {
	l, columns := &Levels{starts: starts, ends: []int{0}}, len(starts)-1
	for j := range columns {
		own := shares[starts[j]:starts[j+1]]
		l.commonest = append(l.commonest, starts[j]+slices.Index(own, slices.Max(own)))
	}
	for row := range slices.Chunk(outcomes, columns) {
		for j, outcome := range row {
			if level := starts[j] + int(outcome); outcome < 0 {
				l.listed = append(l.listed, int32(l.count()+j))
			} else if level != l.commonest[j] {
				l.listed = append(l.listed, int32(level))
			}
		}
		l.ends = append(l.ends, len(l.listed))
	}
	return l
}

func (l *Levels) count() int { return l.starts[len(l.starts)-1] }

// A table holds the forms of a pass.
type table struct {
	coef   linalg.Matrix // without the levels
	levels linalg.Matrix // a row for each level and each gap, with a column for each form; or empty
}

func (s *Set) newTable(layout forms.Layout, coef linalg.Matrix) table {
	if coef.Cols == layout.Size() {
		return table{coef: coef}
	}
	l := s.Levels
	t := table{coef.ColRange(0, layout.Size()).Clone(), linalg.New(l.count()+len(l.commonest), coef.Rows)}
	for k := range coef.Rows {
		own := coef.Row(k)[layout.Size():]
		for j, usual := range l.commonest {
			for level := l.starts[j]; level < l.starts[j+1]; level++ {
				t.levels.Data[level*coef.Rows+k] = own[level] - own[usual]
			}
			t.levels.Data[(l.count()+j)*coef.Rows+k] = -own[usual]
			t.coef.Row(k)[0] += own[usual]
		}
	}
	return t
}

// complete sets dst to the weight of each level, from the weights of what rows list and that of all rows.
func (l *Levels) complete(dst, listed []float64, mass float64) {
	copy(dst, listed[:l.count()])
	for j, usual := range l.commonest {
		dst[usual] = mass - listed[l.count()+j]
		for _, weight := range listed[l.starts[j]:l.starts[j+1]] {
			dst[usual] -= weight
		}
	}
}

func (s *Set) codes(place int) []int32 {
	row := s.Row(place)
	return s.Levels.listed[s.Levels.ends[row]:s.Levels.ends[row+1]]
}

// fewForms is the number below which plain loops beat a call to a vector kernel for each cell.
const fewForms = 12

// softmax evaluates the forms at the n points of a block, which start at place lo, and exponentiates them.
func (s *Set) softmax(b *forms.Block, t table, lo, n int, arena *block.Arena) {
	b.Eval(t.coef)
	switch k := t.coef.Rows; {
	case t.levels.Rows == 0:
	case k < fewForms:
		for j := range n {
			codes := s.codes(lo + j)
			for form := range k {
				sum := 0.0
				for _, code := range codes {
					sum += t.levels.Data[int(code)*k+form]
				}
				b.Terms.Data[form*b.Terms.Stride+j] += sum
			}
		}
	default:
		byPoint, terms := arena.Matrix(n, k), b.Terms.ColRange(0, n)
		kernel.Transpose(byPoint, terms)
		for j := range n {
			kernel.AddRows(byPoint.Row(j), t.levels, s.codes(lo+j))
		}
		kernel.Transpose(terms, byPoint)
	}
	b.Softmax()
}

// addCounts adds each form's weighted share of each point to the rows of dst for that point's levels.
func (s *Set) addCounts(dst linalg.Matrix, b *forms.Block, lo, n int, arena *block.Arena) {
	k := dst.Cols
	byPoint := arena.Matrix(n, k)
	kernel.Transpose(byPoint, b.Terms.ColRange(0, n))
	for j := range n {
		shares := byPoint.Row(j)
		if k >= fewForms {
			kernel.AddToRows(dst, shares, s.codes(lo+j))
			continue
		}
		for _, code := range s.codes(lo + j) {
			counts := dst.Data[int(code)*k:][:len(shares)]
			for form, share := range shares {
				counts[form] += share
			}
		}
	}
}

// Counts returns the weight of each level, or nil if the set has no levels.
func (s *Set) Counts() []float64 {
	if s.Levels == nil {
		return nil
	}
	listed, counts := make([]float64, s.Levels.count()+len(s.Levels.commonest)), make([]float64, s.Levels.count())
	for i := range s.Len() {
		for _, code := range s.codes(i) {
			listed[code] += s.Unit * s.Weight(i)
		}
	}
	s.Levels.complete(counts, listed, s.Mass)
	return counts
}
