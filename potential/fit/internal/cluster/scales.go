package cluster

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// Scales describe the coordinates over all rows.
type Scales struct {
	Rows       float64
	Repeats    float64 // the mean weight of a row over the least
	Strength   float64 // a factor on that of the prior
	Variances  []float64
	Floors     []float64  // the least variance of a component
	Categories Categories // if the rows have any
}

// Measure returns the scales of a set that omits no row. A floor lies between 1e-10 of the
// variance, where a quadratic form still keeps six digits, and 1e-7 of it. It is higher
// for coarsely rounded values, on one of which a component may otherwise sit too sharply.
func Measure(rows *rowset.Set) *Scales {
	_, spread := rows.Moments(forms.Diagonal).Spread()
	s, some := &Scales{Rows: rows.Mass, Repeats: 1, Strength: 1, Variances: spread.Data, Floors: make([]float64, spread.N)}, rows.AtMost(96, 0).Points().T()
	if rows.Weights != nil {
		s.Repeats = 1 / (rows.Unit * slices.Min(rows.Weights))
	}
	for j, v := range s.Variances {
		if v < 1e-280 { // the column only tells two tables apart
			s.Variances[j], v = 1, 1
		}
		values, gap := some.Row(j), math.Inf(1)
		slices.Sort(values)
		for i, next := range values[1:] {
			if step := next - values[i]; step*step > 1e-20*v {
				gap = min(gap, step)
			}
		}
		s.Floors[j] = min(max(gap*gap/1000, 1e-10*v), 1e-7*v)
	}
	return s
}
