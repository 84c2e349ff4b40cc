package framing

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
)

const (
	// A column depends on others if they explain all but this share of its variance.
	unexplained = 1e-10
	// maxSearched is the most columns among which linear relations are sought.
	maxSearched = 2048
)

// dropDependent gives the frame a basis if some columns are constant or are linear
// combinations of others. The remaining columns keep their own axes.
func (c *Choice) dropDependent(tables []Survey, variances []float64, constants []int, o Options) {
	d, rows := len(variances), 0
	for _, t := range tables {
		rows += t.Rows.Count()
	}
	if len(constants) > 0 {
		c.Notes = append(c.Notes, ConstantColumns.Notef("No row varies in %s: samples keep that value, and a row with another scores as unusual.", o.list(constants)))
	}
	// A few rows are enough to clear most tables, and too few cannot tell a relation from chance.
	free, few := d-len(constants), 2*d+64
	if d <= maxSearched && free > 1 && rows > free+2 && c.span(tables, few).Cols < free && enoughRows(tables, free, few) {
		if span := c.span(tables, math.MaxInt); span.Cols < free {
			c.keepSpan(tables, span, constants, o)
			return
		}
	}
	if len(constants) > 0 {
		c.Basis, c.Residual = linalg.New(free, d), leastResidual
		for i, j := 0, 0; j < d; j++ {
			if _, constant := slices.BinarySearch(constants, j); !constant {
				c.Basis.Row(i)[j] = 1
				i++
			}
		}
	}
}

// enoughRows reports whether the rows can show a relation among d columns: if more than
// d of them differ, or if they are so often repeated that no others are to be expected.
func enoughRows(tables []Survey, d, few int) bool {
	rows, distinct := 0, 0
	for _, t := range tables {
		some := t.Rows.AtMost(16*few, 0)
		rows, distinct = rows+some.Count(), distinct+some.Distinct().Len()
	}
	return distinct > d+2 || rows >= 10*distinct
}

// scatter returns the covariance of at most n scaled rows of each table, within the tables,
// plus terms that span the lines between their means.
func (c *Choice) scatter(tables []Survey, n int) linalg.Square {
	scaling := c.Projection()
	sum := linalg.Scalar(c.Width(), 0)
	for i, t := range tables {
		_, spread := t.Rows.AtMost(n, 0).Through(block.Projection{Center: c.Means[i], Scale: scaling.Scale}).Moments(forms.Full).Spread()
		sum = sum.Add(1/float64(len(tables)), spread)
	}
	within := sum.Trace()
	for _, mean := range c.Means {
		apart := linalg.Diagonal(scaling.Scale).MulVec(linalg.Add(mean, -1, c.Center))
		sum = sum.AddOuter(1/max(1, linalg.Dot(apart, apart)/within), apart, apart)
	}
	return sum
}

// span returns a matrix whose columns span the scaled rows.
func (c *Choice) span(tables []Survey, n int) linalg.Matrix {
	span, err := c.scatter(tables, n).PivotedCholesky(unexplained)
	if err != nil { // rounding has left no clear rank, so nothing is dropped
		return linalg.Scalar(c.Width(), 1).Matrix()
	}
	return span
}

// keepSpan makes an orthonormal basis of span. The pivoted Cholesky factor of an orthogonal
// projector has orthonormal columns, and those of the axes that lie in its range are those axes.
func (c *Choice) keepSpan(tables []Survey, span linalg.Matrix, constants []int, o Options) {
	basis := orthonormal(span.T())
	projector := linalg.Dense(basis.T().Times(basis))
	if aligned, err := projector.PivotedCholesky(1e-9); err == nil && aligned.Cols == basis.Rows {
		basis = orthonormal(aligned.T())
	}
	var related []int
	for j, v := range projector.Diag().Data {
		if _, constant := slices.BinarySearch(constants, j); !constant && v < 1-1e-9 {
			related = append(related, j)
		}
	}
	c.Notes = append(c.Notes, LinearRelation.Notef("There is a linear relation among %s: samples keep it, and a row that breaks it scores as unusual.", o.list(related)))
	c.Basis = basis
	c.Residual = c.meanResidual(tables)
}

// orthonormal applies Gram–Schmidt to the rows of m, twice over for accuracy. It drops
// a row that the earlier ones span.
func orthonormal(m linalg.Matrix) linalg.Matrix {
	basis, rank := m.Clone(), 0
	for i := range m.Rows {
		row, earlier := basis.RowRange(rank, rank+1), basis.RowRange(0, rank)
		copy(row.Data, m.Row(i))
		for pass := 0; pass < 2 && rank > 0; pass++ {
			linalg.AddTo(row.Row(0), -1, row.TimesT(earlier).Times(earlier).Data)
		}
		if left := linalg.Dot(row.Row(0), row.Row(0)); left > 1e-26*linalg.Dot(m.Row(i), m.Row(i)) {
			copy(row.Data, linalg.Scale(1/math.Sqrt(left), row.Row(0)))
			rank++
		}
	}
	return basis.RowRange(0, rank).Clone()
}

// meanResidual returns the variance of the target in each direction off the basis, whose rows have length 1.
func (c *Choice) meanResidual(tables []Survey) float64 {
	if c.Basis.Rows == c.Width() {
		return 0
	}
	rows := tables[0].Rows.AtMost(256+1<<20/c.Width(), 0).Arc(0, 1)
	scaled := rows.Through(block.Projection{Center: c.Center, Scale: c.Projection().Scale}).Points()
	linalg.AddTo(scaled.Data, -1, scaled.TimesT(c.Basis).Times(c.Basis).Data)
	sum := 0.0
	for i := range scaled.Rows {
		sum += rows.Unit * rows.Weight(i) * linalg.Dot(scaled.Row(i), scaled.Row(i))
	}
	return max(sum/rows.Mass/float64(c.Width()-c.Basis.Rows), leastResidual)
}
