package cluster

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// Scales describe the coordinates over all rows.
type Scales struct {
	Rows      float64
	Repeats   float64 // the mean weight of a row over the least
	Variances []float64
	Gaps      []float64 // the least difference seen between two values
	Floors    []float64 // the least variance of a component
}

// Measure returns the scales of a set that omits no row. A floor lies between 1e-10 of the
// variance, where a quadratic form still keeps six digits, and 1e-7 of it. It is higher
// for coarsely rounded values, on one of which a component may otherwise sit too sharply.
func Measure(rows *rowset.Set) *Scales {
	_, spread := rows.Moments(forms.Diagonal).Spread()
	s, some := &Scales{rows.Mass, 1, spread.Data, make([]float64, spread.N), make([]float64, spread.N)}, rows.AtMost(96, 0).Points().T()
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
		if gap < math.Inf(1) {
			s.Gaps[j] = gap
		}
		s.Floors[j] = min(max(gap*gap/1000, 1e-10*v), 1e-7*v)
	}
	return s
}

// A Prior keeps the precisions P of the components from overfitting. Each adds to the loss
//
//	½ Strength·(tr(P·C₀) − log det(P·C₀) − d) + ½ tr(P·Ridge),
//
// as if it had Strength more rows of a typical covariance C₀. That is learnt: it is the
// inverse of the mean precision, times 1 + Caution/Strength. So the prior has no scale of
// its own. A few rows cannot collapse a component, but a true atom of many rows can. A lone
// component divides its scatter by Caution fewer rows than it has, which suits new rows best.
type Prior struct {
	Strength, Caution float64
	Ridge             linalg.Square

	layout        forms.Layout
	scales        *Scales
	typical       linalg.Square // C₀
	typicalLogDet float64
}

// NewPrior returns the prior for k components on a number of rows.
func NewPrior(layout forms.Layout, scales *Scales, mass float64, k int) *Prior {
	p := &Prior{Strength: 3, Caution: 4, layout: layout, scales: scales}
	ridge := linalg.Scale(mass, scales.Floors)
	if d := float64(layout.Dim); layout.Kind == forms.Full {
		p.Strength, p.Caution = d+2, d+3
		// Rows too few to span the space need more than the floor.
		linalg.AddTo(ridge, mass*min(0.5, math.Pow(d/mass, 6)), scales.Variances)
	}
	// Rows that come many times over, as whole numbers do, say more than their number suggests.
	p.Caution = min(p.Caution, mass/float64(4*k)) / scales.Repeats
	p.Ridge = layout.Shape(linalg.Diagonal(ridge))
	return p
}

// Factorise returns s and its factor, after adding as much of the ridge as rounding makes necessary.
func (p *Prior) Factorise(s linalg.Square) (linalg.Square, linalg.Cholesky) {
	for more := 1e-6; ; more *= 10 {
		if factor, err := s.Cholesky(); err == nil {
			return s, factor
		}
		if s = s.Add(more, p.Ridge); math.IsInf(more, 1) {
			panic("cluster: the moments of finite rows are not finite")
		}
	}
}

// learn returns the prior for the clusters on a number of rows.
func (p *Prior) learn(clusters []*Cluster, mass float64) *Prior {
	next := NewPrior(p.layout, p.scales, mass, len(clusters))
	mean := clusters[0].Precision.Scale(0)
	for _, c := range clusters {
		linalg.AddTo(mean.Data, next.Strength/(next.Strength+next.Caution)/float64(len(clusters)), c.Precision.Data)
	}
	next.typical, next.typicalLogDet = p.typical, p.typicalLogDet
	if factor, err := mean.Cholesky(); err == nil {
		next.typical, next.typicalLogDet = factor.Inverse(), -factor.LogDet()
	}
	return next
}

// estimate returns the most probable cluster for the sums.
func (p *Prior) estimate(sums forms.Sums) *Cluster {
	c := &Cluster{Sums: sums, Mean: linalg.Scale(1/sums.Mass, sums.First)}
	scatter := sums.Second.AddOuter(-sums.Mass, c.Mean, c.Mean)
	linalg.AddTo(scatter.Data, 1, p.Ridge.Data)
	linalg.AddTo(scatter.Data, p.Strength, p.typical.Data)
	var factor linalg.Cholesky
	c.Covariance, factor = p.Factorise(scatter.Scale(1 / (sums.Mass + p.Strength)))
	c.Precision, c.logDet = factor.Inverse(), factor.LogDet()
	mismatch := linalg.Dot(c.Precision.Data, p.typical.Data) - float64(p.layout.Dim) + c.logDet - p.typicalLogDet
	c.penalty = (p.Strength*mismatch + linalg.Dot(c.Precision.Data, p.Ridge.Data)) / 2
	return c
}

// lossAlone returns the loss of the cluster's own rows if they had no other cluster.
func (c *Cluster) lossAlone() float64 {
	_, scatter := c.Sums.Spread()
	return c.Sums.Mass*(linalg.Dot(c.Precision.Data, scatter.Data)/2-forms.LogPeak(len(c.Mean), c.logDet)) + c.penalty
}
