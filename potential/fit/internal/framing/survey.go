package framing

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// limit is the largest entry that a table may hold. Its square is still far from overflow.
const limit = 1e150

// A Survey is a table without its wild rows, and the range of each of its columns.
type Survey struct {
	Rows      *rowset.Set
	low, high []float64
}

// Take checks the entries of a whole table, and sets aside its wild rows: those further
// from a column's median than 100 times the 99th percentile of that distance. One such
// row would ruin the column's standard deviation. They become Rows.Omit, unless they
// have over a quarter of the weight, which makes them part of the law.
func Take(rows *rowset.Set) (Survey, error) {
	s := measure(rows)
	if !(slices.Min(s.low) >= -limit && slices.Max(s.high) <= limit) {
		return s, CheckEntries(rows, false)
	}
	if wild := s.wild(); len(wild) > 0 && rows.Pick(slices.Clone(wild), nil).Mass <= MostWild*rows.Mass {
		s = measure(rows.Without(wild))
	}
	return s, nil
}

// MostWild is the share of the weight beyond which far rows are part of the law.
const MostWild = 0.25

// CheckEntries returns an error for the first entry of a whole table that is too large, or is NaN where gaps are not allowed.
func CheckEntries(rows *rowset.Set, gaps bool) error {
	for i := range rows.Len() {
		row := rows.Table.Row(i)
		if j := slices.IndexFunc(row, func(v float64) bool { return math.Abs(v) > limit || !gaps && math.IsNaN(v) }); j >= 0 && rows.Weight(i) > 0 {
			return fmt.Errorf("row %d, column %d: %g is not a number within ±%g", i+1, j+1, row[j], limit)
		}
	}
	return nil
}

// Fence returns the bounds beyond which a value of a sorted column is wild. It overwrites the values.
func Fence(values []float64) (low, high float64) {
	median := values[len(values)/2]
	// Rows at the median are left out, or every entry of a sparse column would be wild.
	values = slices.DeleteFunc(values, func(v float64) bool { return v == median })
	if len(values) < 4 {
		return math.Inf(-1), math.Inf(1)
	}
	// The distances ascend towards both ends, so the largest are found by merging from there.
	var reach float64
	for range max(2, len(values)-len(values)*99/100) {
		if below, above := median-values[0], values[len(values)-1]-median; below > above {
			reach, values = below, values[1:]
		} else {
			reach, values = above, values[:len(values)-1]
		}
	}
	return median - 100*reach, median + 100*reach
}

// Of returns the survey of some of the rows, with the ranges of all.
func (s Survey) Of(rows *rowset.Set) Survey {
	s.Rows = rows
	return s
}

// Range returns the least and the greatest entry of a column.
func (s Survey) Range(column int) (low, high float64) { return s.low[column], s.high[column] }

func (s Survey) constant(column int) bool { return s.low[column] == s.high[column] }

func measure(rows *rowset.Set) Survey {
	d := rows.Table.Cols
	fresh := func() Survey {
		return Survey{rows, linalg.Scalar(d, math.Inf(1)).Data, linalg.Scalar(d, math.Inf(-1)).Data}
	}
	all := fresh()
	var guard sync.Mutex
	parallel.Ranges(rows.Len(), 64+1<<17/d, func(lo, hi int) {
		part := fresh()
		for i := lo; i < hi; i++ {
			if rows.Weight(i) > 0 {
				part.include(rows.Table.Row(i))
			}
		}
		guard.Lock()
		defer guard.Unlock()
		for j := range d {
			all.low[j], all.high[j] = min(all.low[j], part.low[j]), max(all.high[j], part.high[j])
		}
	})
	return all
}

func (s *Survey) include(row []float64) {
	low, high := s.low[:len(row)], s.high[:len(row)]
	for j, v := range row {
		if !(v >= low[j] && v <= high[j]) { // rare, and true of NaN, which then sticks
			low[j], high[j] = min(low[j], v), max(high[j], v)
		}
	}
}

// wild returns the wild rows.
func (s Survey) wild() (wild []int) {
	type fence struct {
		column    int
		low, high float64
	}
	var fences []fence
	few, many := s.Rows.AtMost(32, 0).Distinct(), sync.OnceValue(func() *rowset.Set { return s.Rows.AtMost(1<<15, 0).Distinct() })
	for j := range s.low {
		// A few rows show that most columns have nothing far enough out.
		if values := sortedColumn(few, j); s.high[j]-s.low[j] <= 20*(values[len(values)*3/4]-values[len(values)/4]) && len(values) > 4 {
			continue
		}
		if low, high := Fence(sortedColumn(many(), j)); s.low[j] < low || s.high[j] > high {
			fences = append(fences, fence{j, low, high})
		}
	}
	for i := 0; i < s.Rows.Len() && len(fences) > 0; i++ {
		row := s.Rows.Table.Row(i)
		if s.Rows.Weight(i) > 0 && slices.ContainsFunc(fences, func(f fence) bool { return row[f.column] < f.low || row[f.column] > f.high }) {
			wild = append(wild, i)
		}
	}
	return wild
}

func sortedColumn(rows *rowset.Set, j int) []float64 {
	values := make([]float64, rows.Len())
	for i := range values {
		values[i] = rows.Table.At(rows.Row(i), j)
	}
	slices.Sort(values)
	return values
}
