package cluster

import (
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
)

// Floor is the least variance of a component, as a share of the variance of all rows.
// A quadratic form that steep still keeps six digits.
const Floor = 1e-10

// A Prior keeps the precisions P of the components from overfitting. Each adds to the loss
//
//	½ Strength·(tr(P·C₀) − log det(P·C₀) − d) + ½ tr(P·Ridge),
//
// as if it had Strength more rows of a typical covariance C₀. The best C₀ is the inverse
// of the mean precision, so the prior has no scale of its own, and no effect on a lone
// component. A few rows cannot collapse a component, but a true atom of many rows can.
type Prior struct {
	Strength float64
	Ridge    linalg.Square

	layout        forms.Layout
	variances     []float64
	typical       linalg.Square // C₀
	typicalLogDet float64
}

// NewPrior returns the prior for a number of rows whose coordinates have the given variances.
func NewPrior(layout forms.Layout, variances []float64, mass float64) Prior {
	p := Prior{Strength: 3, layout: layout, variances: variances}
	if layout.Kind == forms.Full {
		p.Strength = float64(layout.Dim) + 2
	}
	return p.forMass(mass)
}

// forMass sets the ridge: the floor, and more where the rows are too few to span the space.
func (p Prior) forMass(mass float64) Prior {
	share := Floor
	if p.layout.Kind == forms.Full {
		share += min(0.5, math.Pow(float64(p.layout.Dim)/mass, 6))
	}
	p.Ridge = p.layout.Shape(linalg.Diagonal(linalg.Scale(share*mass, p.variances)))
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

func (p *Prior) setTypical(c linalg.Square) {
	var factor linalg.Cholesky
	p.typical, factor = p.Factorise(p.layout.Shape(c))
	p.typicalLogDet = factor.LogDet()
}

// learn sets the typical covariance to the best one for the clusters, and updates nothing else.
func (p *Prior) learn(clusters []Cluster) {
	mean := clusters[0].Precision.Scale(0)
	for k := range clusters {
		linalg.AddTo(mean.Data, 1/float64(len(clusters)), clusters[k].Precision.Data)
	}
	if factor, err := mean.Cholesky(); err == nil {
		p.typical, p.typicalLogDet = factor.Inverse(), -factor.LogDet()
	}
}

// estimate returns the most probable cluster for the sums.
func (p *Prior) estimate(sums forms.Sums) Cluster {
	c := Cluster{Sums: sums, Mean: linalg.Scale(1/sums.Mass, sums.First)}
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
func (c Cluster) lossAlone() float64 {
	_, scatter := c.Sums.Spread()
	return c.Sums.Mass*(linalg.Dot(c.Precision.Data, scatter.Data)/2-forms.LogPeak(len(c.Mean), c.logDet)) + c.penalty
}
