// Package cluster fits plain Gaussian mixtures by expectation–maximisation, and changes
// their size by splitting and merging components. It finds the structure of a target,
// from which a bridge then starts.
//
// Losses are totals over the rows, in nats. Nothing here draws rows at random, so a
// result depends on the weighted set of rows and not on how it is listed.
package cluster

import (
	"context"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A Cluster is a Gaussian, estimated from its share of the rows. Mixtures share it, so it is never changed.
type Cluster struct {
	Sums                  forms.Sums
	Mean                  []float64
	Covariance, Precision linalg.Square

	logDet  float64 // of the covariance
	penalty float64 // what the prior adds to the loss
	tried   float64 // its mass when a split of it last came to nothing
}

// A Mixture is some clusters and the prior that they share. It is never changed in place.
type Mixture struct {
	Layout   forms.Layout
	Clusters []*Cluster
	Loss     float64 // as of the last pass, with the prior's penalties

	prior *Prior
}

// of returns the mixture with other clusters.
func (m *Mixture) of(clusters ...*Cluster) *Mixture {
	return &Mixture{m.Layout, clusters, m.Loss, m.prior}
}

// Single returns the mixture of one cluster for the rows.
func Single(rows *rowset.Set, layout forms.Layout, scales *Scales) *Mixture {
	return Of([]*rowset.Set{rows}, layout, scales)
}

// Of returns the mixture with a cluster for each group of rows that is not empty.
func Of(groups []*rowset.Set, layout forms.Layout, scales *Scales) *Mixture {
	var sums []forms.Sums
	heaviest := 0.0
	for _, rows := range groups {
		heaviest = max(heaviest, rows.Mass)
	}
	for _, rows := range groups {
		if rows.Mass > negligible*min(1, heaviest) {
			sums = append(sums, rows.Moments(layout.Kind))
		}
	}
	return ofSums(sums, layout, scales)
}

// Diagonal returns the mixture without its correlations.
func (m *Mixture) Diagonal() *Mixture {
	sums := make([]forms.Sums, len(m.Clusters))
	for k, c := range m.Clusters {
		sums[k] = forms.Sums{Mass: c.Sums.Mass, First: c.Sums.First, Second: c.Sums.Second.Diag()}
	}
	return ofSums(sums, forms.Layout{Dim: m.Layout.Dim, Kind: forms.Diagonal}, m.prior.scales)
}

func ofSums(sums []forms.Sums, layout forms.Layout, scales *Scales) *Mixture {
	mass, within := 0.0, linalg.Scalar(layout.Dim, 0)
	for _, s := range sums {
		_, scatter := s.Spread()
		mass, within = mass+s.Mass, within.Add(s.Mass, scatter)
	}
	m := &Mixture{Layout: layout, prior: NewPrior(layout, scales, mass, len(sums))}
	typical, factor := m.prior.Factorise(within.Add(1, m.prior.Ridge).Scale(1 / mass))
	m.prior.typical, m.prior.typicalLogDet = typical, factor.LogDet()
	return m.withSums(sums)
}

// negligible is the mass, in rows, below which a cluster is dropped. Where uneven weights leave
// no cluster a whole row, it is a share of the heaviest, so that a mixture is never empty.
const negligible = 1e-3

// withSums returns the mixture whose clusters are estimated from the sums: the M step.
func (m *Mixture) withSums(sums []forms.Sums) *Mixture {
	clusters, heaviest := make([]*Cluster, len(sums)), 0.0
	for _, s := range sums {
		heaviest = max(heaviest, s.Mass)
	}
	m.Layout.Each(len(sums), func(k int) {
		if sums[k].Mass > negligible*min(1, heaviest) {
			clusters[k] = m.prior.estimate(sums[k])
			if len(m.Clusters) == len(sums) {
				clusters[k].tried = m.Clusters[k].tried
			}
		}
	})
	return m.of(slices.DeleteFunc(clusters, func(c *Cluster) bool { return c == nil })...)
}

// Forms returns the logarithm of each cluster's weighted density, as a row of coefficients.
func (m *Mixture) Forms() linalg.Matrix {
	mass := m.Mass()
	return m.Layout.Table(len(m.Clusters), func(k int) forms.Quadratic {
		c := m.Clusters[k]
		return forms.About(c.Mean, c.Precision.Scale(-1), math.Log(c.Sums.Mass/mass)+forms.LogPeak(m.Layout.Dim, c.logDet))
	})
}

// Mass returns the number of rows that the clusters share.
func (m *Mixture) Mass() (mass float64) {
	for _, c := range m.Clusters {
		mass += c.Sums.Mass
	}
	return mass
}

// Price returns the fall in loss that justifies one more cluster. Its parameters alone
// would buy half their number by chance, and lose as much again on new rows.
func (m *Mixture) Price() float64 { return float64(m.Layout.Size()) + math.Log1p(m.Mass())/2 }

// after returns the mixture that a sweep's softmax makes of the rows, with minus its log-sum as the Loss.
func (m *Mixture) after(sweep rowset.Sweep) *Mixture {
	sums := make([]forms.Sums, sweep.Sums.Rows)
	for k := range sums {
		sums[k] = m.Layout.UnpackSums(sweep.Sums.Row(k))
	}
	next := m.withSums(sums)
	next.Loss = -sweep.LogSum
	return next
}

// step makes one step of EM. The Loss of the result is that of m, which it does not exceed.
func (m *Mixture) step(rows *rowset.Focus) *Mixture {
	next := m.after(rows.Sweep(m.Layout, m.Forms()))
	for _, c := range m.Clusters {
		next.Loss += c.penalty
	}
	return next
}

// samplingError returns the loss that estimating the mixture must cost on these rows, even
// once it has been fitted to all of them.
func (m *Mixture) samplingError(rows *rowset.Set) float64 {
	return float64(len(m.Clusters)*m.Layout.Size()) / 2 * rows.Mass / m.prior.scales.Rows
}

// Refine runs EM, and learns the prior, until a step gains a small part of the sampling error.
func (m *Mixture) Refine(ctx context.Context, rows *rowset.Set) *Mixture {
	return m.refine(ctx, rows, 30)
}

// Step is the first step of Refine.
func (m *Mixture) Step(rows *rowset.Set) *Mixture { return m.refine(context.Background(), rows, 1) }

func (m *Mixture) refine(ctx context.Context, rows *rowset.Set, steps int) *Mixture {
	tolerance := max(0.1*m.samplingError(rows), 2e-4*rows.Mass)
	focus := &rowset.Focus{Set: rows}
	for last := math.Inf(1); steps > 0 && ctx.Err() == nil; steps-- {
		m = &Mixture{m.Layout, m.Clusters, m.Loss, m.prior.learn(m.Clusters, rows.Mass)}
		if steps < 3 && !focus.Narrowed() { // too few are left to repay narrowing
			focus = &rowset.Focus{Set: rows}
		}
		if m = m.step(focus); !(math.Abs(last-m.Loss) > tolerance) {
			break
		}
		last = m.Loss
	}
	return m
}
