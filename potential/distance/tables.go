package distance

import (
	"cmp"
	"slices"
)

// A Scaling chooses the units in which [CompareTables] measures.
type Scaling int

const (
	// ScaleColumns measures each column from its median and in its spread, both taken from
	// the pooled rows. The spread of a normal column is its standard deviation, and wild
	// values do not change it. A value z > 5 spreads out counts as 5 + log(z − 4).
	ScaleColumns Scaling = iota

	// ScaleNone keeps the data's units, and gives the figures of [Compare].
	ScaleNone
)

// TableOptions adjust [CompareTables]. The zero value is recommended.
type TableOptions struct {
	Options
	Scaling Scaling
}

// A TableReport holds the distances between two tables, and between each of their columns.
type TableReport struct {
	Report
	Columns []Column // every column, by falling Ratio
}

// A Column holds the Wasserstein distance of order 1 between two samples of one column.
// Its rows and its kind of floor are those of the sliced distance.
type Column struct {
	Estimate
	Index int     // counted from 0
	Unit  float64 // the length that counts as 1: the spread, which is 0 for a constant, or 1 under ScaleNone
}

// CompareTables is [Compare] for columns that may have different units. It scales them,
// and reports which differ most.
func CompareTables(a, b []float64, width int, o TableOptions) (TableReport, error) {
	r, p, err := measure(a, b, width, o)
	if err != nil {
		return TableReport{}, err
	}
	return TableReport{r, p.columns()}, nil
}

func (p pool) columns() []Column {
	columns, noise := make([]Column, p.rows.Cols), meanGaps(p.n, p.m)
	eachColumn(p.rows.RowRange(0, p.n), p.rows.RowRange(p.n, p.n+p.m), func(j int, values []float64, s *sorter) {
		x, y := values[:p.n], values[p.n:]
		s.sort(x)
		s.sort(y)
		value, floor := wasserstein(x, y, noise)
		columns[j] = Column{Estimate{value, floor, [2]int{p.n, p.m}}.times(p.unit), j, 1}
	})
	for j, scale := range p.scales {
		columns[j].Unit = scale.spread
	}
	slices.SortStableFunc(columns, func(x, y Column) int { return cmp.Compare(y.Ratio(), x.Ratio()) })
	return columns
}
