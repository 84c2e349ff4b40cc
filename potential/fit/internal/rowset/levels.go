package rowset

import (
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
type Levels struct {
	Codes   []int32 // Columns for each row of the table; Count stands for a gap
	Columns int
	Count   int
}

// A table holds the forms of a pass.
type table struct {
	coef   linalg.Matrix // without the levels
	levels linalg.Matrix // a row for each level and one of zeros, with a column for each form; or empty
}

func (s *Set) newTable(layout forms.Layout, coef linalg.Matrix) table {
	if coef.Cols == layout.Size() {
		return table{coef: coef}
	}
	t := table{coef.ColRange(0, layout.Size()), linalg.New(s.Levels.Count+1, coef.Rows)}
	kernel.Transpose(t.levels.RowRange(0, s.Levels.Count), coef.ColRange(layout.Size(), coef.Cols))
	return t
}

func (s *Set) codes(place int) []int32 {
	return s.Levels.Codes[s.Row(place)*s.Levels.Columns:][:s.Levels.Columns]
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
	counts := make([]float64, s.Levels.Count+1)
	for i := range s.Len() {
		for _, code := range s.codes(i) {
			counts[code] += s.Unit * s.Weight(i)
		}
	}
	return counts[:s.Levels.Count]
}
