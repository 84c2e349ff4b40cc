package cluster

import (
	"context"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A Prior keeps the precisions P of the components from overfitting. Each adds to the loss
//
//	½ Strength·(tr(P·C₀) − log det(P·C₀) − d) + ½ tr(P·Ridge),
//
// as if it had Strength more rows of a typical covariance C₀. That is learnt: it is the
// inverse of the mean precision, times 1 + Correction/Strength. So the prior has no scale of
// its own. A few rows cannot collapse a component, but a true atom of many rows can. A lone
// component divides its scatter by Correction fewer rows than it has, which suits new rows best.
type Prior struct {
	Strength, Correction float64
	Ridge                linalg.Square

	scales  *Scales
	boost   float64            // the factor on the usual Strength
	typical potential.Gaussian // has the covariance C₀
}

// newPrior returns the prior for k components on a number of rows, without its C₀.
func newPrior(layout forms.Layout, scales *Scales, boost, mass float64, k int) *Prior {
	p := &Prior{Strength: 3, Correction: 4, scales: scales, boost: boost}
	ridge := linalg.Scale(mass, scales.Floors)
	if d := float64(layout.Dim); layout.Kind == forms.Full {
		p.Strength, p.Correction = d+2, d+3
		// Rows too few to span the space need more than the floor.
		linalg.AddTo(ridge, mass*min(0.5, math.Pow(d/mass, 6)), scales.Variances)
	}
	p.Strength, p.Correction = p.Strength*boost*scales.Strength, p.Correction*scales.Strength
	// Rows that come many times over, as whole numbers do, say more than their number suggests.
	p.Correction = min(p.Correction, mass/float64(4*k)) / scales.Repeats
	p.Ridge = layout.Shape(linalg.Diagonal(ridge))
	return p
}

// Prior returns the clustering's prior for a number of rows, with its strength multiplied by a factor.
func (m *Clustering) Prior(mass, factor float64) *Prior {
	p := newPrior(m.Layout, m.prior.scales, m.prior.boost*factor, mass, len(m.Clusters))
	p.typical = m.prior.typical
	return p
}

// Strengthen refines the clustering under a stronger prior, unless that is already at its strongest.
func (m *Clustering) Strengthen(ctx context.Context, rows *rowset.Set) *Clustering {
	const factor, most = 4, 64
	if m.prior.boost >= most {
		return m
	}
	return (&Clustering{m.Layout, m.Clusters, m.Loss, m.Prior(rows.Mass, factor)}).Refine(ctx, rows)
}

// invert inverts a covariance, after adding as much of the ridge as rounding makes necessary.
func (p *Prior) invert(c potential.Component) potential.Gaussian {
	for more := 1e-6; !math.IsInf(more, 1); more *= 10 {
		if g, err := c.Gaussian(); err == nil {
			return g
		}
		c.Covariance = c.Covariance.Add(more, p.Ridge)
	}
	panic("cluster: the moments of finite rows are not finite")
}

// Learn sets C₀ to what suits k components best, and reports whether rounding allowed that.
func (p *Prior) Learn(k int, component func(k int) *potential.Gaussian) bool {
	mean := component(0).Precision.Scale(0)
	for i := range k {
		linalg.AddTo(mean.Data, -p.Strength/(p.Strength+p.Correction)/float64(k), component(i).Precision.Data)
	}
	typical, err := potential.Natural{Linear: make([]float64, mean.N), Square: mean}.Gaussian()
	if err == nil {
		p.typical = typical
	}
	return err == nil
}

// Penalty returns what a component adds to the loss.
func (p *Prior) Penalty(g *potential.Gaussian) float64 {
	mismatch := g.Precision.Inner(p.typical.Covariance) - float64(g.Precision.N) + g.LogDet - p.typical.LogDet
	return (p.Strength*mismatch + g.Precision.Inner(p.Ridge)) / 2
}

// OwnPenalty returns what C₀ itself adds for each component. Learn minimises the sum of both
// penalties, so an optimiser may take C₀ as fixed when it differentiates that sum.
func (p *Prior) OwnPenalty() float64 { return -p.Correction * p.typical.LogDet / 2 }

// Scatter returns what the prior adds to the scatter of a component's rows.
func (p *Prior) Scatter() linalg.Square { return p.Ridge.Add(p.Strength, p.typical.Covariance) }

// estimate returns the most probable cluster for the sums.
func (p *Prior) estimate(sums forms.Sums) *Cluster {
	mean := linalg.Scale(1/sums.Mass, sums.First)
	scatter := p.Scatter().Add(1, sums.Second)
	scatter.GainOuter(-sums.Mass, mean, mean)
	c := &Cluster{Sums: sums}
	c.Gaussian = p.invert(potential.Component{LogWeight: math.Log(sums.Mass), Mean: mean, Covariance: scatter.Scale(1 / (sums.Mass + p.Strength))})
	c.LogLevels, c.penalty = p.scales.Categories.estimate(sums.Counts)
	c.penalty += p.Penalty(&c.Gaussian)
	return c
}

// lossAlone returns the loss of the cluster's own rows if they had no other cluster.
func (c *Cluster) lossAlone() float64 {
	_, scatter := c.Sums.Spread()
	return c.Sums.Mass*(c.Precision.Inner(scatter)/2-forms.LogPeak(len(c.Mean), c.LogDet)) - linalg.Dot(c.Sums.Counts, c.LogLevels) + c.penalty
}
