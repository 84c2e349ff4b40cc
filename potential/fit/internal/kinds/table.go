package kinds

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// Find describes each column of some rows. levels has the names of the levels of each category
// of text, and may be nil. codes lists the numeric columns that are to be categories.
func Find(rows *rowset.Set, levels [][]string, codes []int) []Column {
	columns := make([]Column, rows.Table.Cols)
	parallel.For(len(columns), func(j int) {
		switch t := tallyOf(rows, j); {
		case len(t) == 0:
			columns[j].Category = true
		case levels != nil && levels[j] != nil:
			columns[j] = textColumn(t, levels[j])
		default:
			columns[j] = numericColumn(t, slices.Contains(codes, j))
		}
	})
	return columns
}

// Collision returns the chance that two rows are the same, were the columns independent. Rows that all
// differ can show no ties in a lone column, so a column that fills its steps counts as having them.
func Collision(rows *rowset.Set) float64 {
	chance := 1.0
	for j := 0; j < rows.Table.Cols && chance > 1e-300; j++ {
		if t := tallyOf(rows, j); len(t) > 0 {
			step := t.step()
			chance *= max(t.collision(), step/(t.quantile(0.9)-t.quantile(0.1)+step+1e-300))
		}
	}
	return chance
}

// Empty reports whether the column has no value, or no level that enough rows show.
func (c *Column) Empty() bool { return len(c.all) == 0 }

// Wild reports whether a cell is too far from the others to use, and is no error code.
func (c *Column) Wild(cell float64) bool {
	return c.WildBelow < c.WildAbove && (cell < c.WildBelow || cell > c.WildAbove) && !slices.Contains(c.Codes, cell)
}

// FindRelations gives a Relation to each numeric column that is a linear combination of others
// in every complete row. It takes the widest column of a relation, which is the total of a sum.
func FindRelations(rows *rowset.Set, columns []Column) {
	const (
		mostColumns, mostRows = 256, 4096
		unexplained           = 1e-12 // of a column's variance
	)
	var numeric []int
	for j := range columns {
		if c := &columns[j]; len(c.Levels) == 0 && len(c.all) > 1 {
			numeric = append(numeric, j)
		}
	}
	complete := rows.Where(func(place int) bool {
		return !slices.ContainsFunc(numeric, func(j int) bool {
			cell := rows.Table.At(rows.Row(place), j)
			return math.IsNaN(cell) || columns[j].Wild(cell) || slices.Contains(columns[j].Codes, cell)
		})
	})
	d := len(numeric)
	if d < 2 || d > mostColumns || complete.Len() < 2*d+10 {
		return
	}
	means, deviations := make([]float64, len(columns)), make([]float64, len(columns))
	for _, j := range numeric {
		means[j], deviations[j], _, _ = columns[j].all.moments()
	}
	slices.SortStableFunc(numeric, func(a, b int) int { return cmp.Compare(deviations[a], deviations[b]) })
	some := complete.AtMost(mostRows, 0)
	scaled := linalg.New(some.Len(), d)
	for i := range scaled.Rows {
		for a, j := range numeric {
			scaled.Row(i)[a] = (rows.Table.At(some.Row(i), j) - means[j]) / deviations[j]
		}
	}
	centre, covariance := rowset.New(scaled, nil).Moments(forms.Full).Spread()

	var free []int // places in numeric
	for a, j := range numeric {
		variance, joint := covariance.At(a, a), linalg.Pick(covariance.Matrix().Row(a), free)
		factor, err := covariance.Minor(free).Cholesky()
		if variance < 1e-6 || err != nil { // these rows do not show how it varies
			continue
		}
		var slopes []float64
		if len(free) > 0 {
			slopes = factor.Solve(joint)
		}
		if variance-linalg.Dot(slopes, joint) > unexplained*variance {
			free = append(free, a)
			continue
		}
		r := &potential.Relation{Constant: means[j] + deviations[j]*centre[a], Tolerance: 1e-4 * deviations[j]}
		for i, slope := range slopes {
			if input := numeric[free[i]]; math.Abs(slope) > 1e-6 {
				coefficient := tidy(slope * deviations[j] / deviations[input])
				r.Columns, r.Coefficients = append(r.Columns, input), append(r.Coefficients, coefficient)
				r.Constant -= coefficient * (means[input] + deviations[input]*centre[free[i]])
			}
		}
		if math.Abs(r.Constant) < 1e-9*deviations[j] {
			r.Constant = 0
		}
		if r.Constant = tidy(r.Constant); holds(r, j, complete) {
			columns[j].derive(r)
		}
	}
}

// tidy returns the number of six digits that is within rounding of x, or else x.
func tidy(x float64) float64 {
	if short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64); math.Abs(short-x) < 1e-10*math.Abs(x) {
		return short
	}
	return x
}

func holds(r *potential.Relation, column int, rows *rowset.Set) bool {
	for i := range rows.Len() {
		row := rows.Table.Row(rows.Row(i))
		if math.Abs(r.Constant+linalg.Dot(r.Coefficients, linalg.Pick(row, r.Columns))-row[column]) > r.Tolerance {
			return false
		}
	}
	return true
}

// derive makes the column follow from others. It keeps its step, and its sign or its range of codes.
func (c *Column) derive(r *potential.Relation) {
	k := potential.Kind{Relation: r, Step: c.all.step()}
	if c.Category {
		k.Low, k.High = new(c.all.first()), new(c.all.last())
	} else if c.all.first() >= 0 {
		k.Low = new(0.0)
	}
	c.Kind, c.Category, c.Shares, c.Skewed = k, false, nil, false
}
