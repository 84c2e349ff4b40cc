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
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A Cluster is a Gaussian, estimated from its share of the rows. Clusterings share it, so it is never changed.
type Cluster struct {
	potential.Gaussian           // whose weight is its number of rows
	LogLevels          []float64 // the log-probability of each level, if the rows have categories
	Sums               forms.Sums

	penalty float64 // what the prior adds to the loss
	tried   float64 // its mass when a split of it last came to nothing
}

// A Clustering is some clusters and the prior that they share. It is never changed in place.
type Clustering struct {
	Layout   forms.Layout
	Clusters []*Cluster
	Loss     float64 // as of the last pass, with the prior's penalties

	prior *Prior
}

// of returns the clustering with other clusters.
func (m *Clustering) of(clusters ...*Cluster) *Clustering {
	return &Clustering{m.Layout, clusters, m.Loss, m.prior}
}

// Single returns the clustering of one cluster for the rows.
func Single(rows *rowset.Set, layout forms.Layout, scales *Scales) *Clustering {
	return Of([]*rowset.Set{rows}, layout, scales)
}

// Of returns the clustering with a cluster for each group of rows that is not empty.
func Of(groups []*rowset.Set, layout forms.Layout, scales *Scales) *Clustering {
	var sums []forms.Sums
	heaviest := 0.0
	for _, rows := range groups {
		heaviest = max(heaviest, rows.Mass)
	}
	for _, rows := range groups {
		if rows.Mass > negligible*min(1, heaviest) {
			own := rows.Moments(layout.Kind)
			own.Counts = rows.Counts()
			sums = append(sums, own)
		}
	}
	return ofSums(sums, layout, scales)
}

// Diagonal returns the clustering without its correlations.
func (m *Clustering) Diagonal() *Clustering {
	sums := make([]forms.Sums, len(m.Clusters))
	for k, c := range m.Clusters {
		sums[k] = forms.Sums{Mass: c.Sums.Mass, First: c.Sums.First, Second: c.Sums.Second.Diag(), Counts: c.Sums.Counts}
	}
	return ofSums(sums, forms.Layout{Dim: m.Layout.Dim, Kind: forms.Diagonal}, m.prior.scales)
}

func ofSums(sums []forms.Sums, layout forms.Layout, scales *Scales) *Clustering {
	mass, within := 0.0, linalg.Scalar(layout.Dim, 0)
	for _, s := range sums {
		_, scatter := s.Spread()
		mass, within = mass+s.Mass, within.Add(s.Mass, scatter)
	}
	m := &Clustering{Layout: layout, prior: newPrior(layout, scales, 1, mass, len(sums))}
	m.prior.typical = m.prior.invert(potential.Component{Covariance: within.Add(1, m.prior.Ridge).Scale(1 / mass)})
	return m.withSums(sums)
}

// negligible is the mass, in rows, below which a cluster is dropped. Where uneven weights leave
// no cluster a whole row, it is a share of the heaviest, so that a clustering is never empty.
const negligible = 1e-3

// withSums returns the clustering whose clusters are estimated from the sums: the M step.
func (m *Clustering) withSums(sums []forms.Sums) *Clustering {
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
func (m *Clustering) Forms() linalg.Matrix {
	logMass, coef := math.Log(m.Mass()), linalg.New(len(m.Clusters), m.width())
	m.Layout.Each(coef.Rows, func(k int) {
		form := m.Clusters[k].Natural()
		form.Const -= logMass
		m.Layout.Pack(coef.Row(k), forms.Quadratic(form))
		copy(coef.Row(k)[m.Layout.Size():], m.Clusters[k].LogLevels)
	})
	return coef
}

// width returns the number of coefficients in a form, those of the levels included.
func (m *Clustering) width() int { return m.Layout.Size() + len(m.prior.scales.Categories.Shares) }

// Each returns the number of parameters of each cluster.
func (m *Clustering) Each() int { return m.Layout.Size() + int(m.prior.scales.Categories.parameters()) }

// Mixture returns the Gaussians of the clusters.
func (m *Clustering) Mixture() potential.Mixture {
	v := make(potential.Mixture, len(m.Clusters))
	for k, c := range m.Clusters {
		v[k] = c.Component
	}
	return v
}

// Pooled returns the one Gaussian of all the rows.
func (m *Clustering) Pooled() potential.Gaussian {
	total := forms.Sums{First: make([]float64, m.Layout.Dim), Second: m.prior.Ridge}
	for _, c := range m.Clusters {
		total = total.Add(1, c.Sums)
	}
	mean, covariance := total.Spread()
	return m.prior.invert(potential.Component{Mean: mean, Covariance: covariance})
}

// Within returns the variance of each coordinate within the clusters.
func (m *Clustering) Within() []float64 {
	variances, mass := make([]float64, m.Layout.Dim), m.Mass()
	for _, c := range m.Clusters {
		linalg.AddTo(variances, c.Sums.Mass/mass, c.Covariance.Diag().Data)
	}
	return variances
}

// Size returns the number of parameters.
func (m *Clustering) Size() int { return len(m.Clusters) * m.Each() }

// Mass returns the number of rows that the clusters share.
func (m *Clustering) Mass() (mass float64) {
	for _, c := range m.Clusters {
		mass += c.Sums.Mass
	}
	return mass
}

// Price returns the fall in loss that justifies one more cluster. Its parameters alone
// would buy half their number by chance, and lose as much again on new rows.
func (m *Clustering) Price() float64 { return float64(m.Each()) + math.Log1p(m.Mass())/2 }

// after returns the clustering that a sweep's softmax makes of the rows, with minus its log-sum as the Loss.
func (m *Clustering) after(sweep rowset.Sweep) *Clustering {
	sums := make([]forms.Sums, sweep.Sums.Rows)
	for k := range sums {
		sums[k] = m.Layout.UnpackSums(sweep.Sums.Row(k))
	}
	next := m.withSums(sums)
	next.Loss = -sweep.LogSum
	return next
}

// step makes one step of EM. The Loss of the result is that of m, which it does not exceed.
func (m *Clustering) step(rows *rowset.Set) *Clustering {
	next := m.after(rows.Sweep(m.Layout, m.Forms(), false))
	for _, c := range m.Clusters {
		next.Loss += c.penalty
	}
	return next
}

// samplingError returns the loss that estimating the clustering must cost on these rows, even
// once it has been fitted to all of them.
func (m *Clustering) samplingError(rows *rowset.Set) float64 {
	return float64(m.Size()) / 2 * rows.Mass / m.prior.scales.Rows
}

// Refine runs EM, and learns the prior, until a step gains a small part of the sampling error.
func (m *Clustering) Refine(ctx context.Context, rows *rowset.Set) *Clustering {
	return m.Steps(ctx, rows, 30)
}

// Steps is Refine for at most so many steps.
func (m *Clustering) Steps(ctx context.Context, rows *rowset.Set, steps int) *Clustering {
	tolerance := max(0.1*m.samplingError(rows), 2e-4*rows.Mass)
	for last := math.Inf(1); steps > 0 && ctx.Err() == nil; steps-- {
		m = &Clustering{m.Layout, m.Clusters, m.Loss, m.Prior(rows.Mass, 1)}
		m.prior.Learn(len(m.Clusters), func(k int) *potential.Gaussian { return &m.Clusters[k].Gaussian })
		if m = m.step(rows); !(math.Abs(last-m.Loss) > tolerance) {
			break
		}
		last = m.Loss
	}
	return m
}

// Averaged returns the clustering of the mean sums of some recent states of m. It passes over any of another size.
func (m *Clustering) Averaged(states []*Clustering) *Clustering {
	states = slices.DeleteFunc(slices.Clone(states), func(s *Clustering) bool { return len(s.Clusters) != len(m.Clusters) })
	sums := make([]forms.Sums, len(m.Clusters))
	for k, c := range m.Clusters {
		sums[k] = c.Sums
		for _, s := range states {
			sums[k] = sums[k].Add(1/float64(len(states)), s.Clusters[k].Sums.Add(-1, c.Sums))
		}
	}
	return m.withSums(sums)
}

// Without returns the clustering less its clusters of under so many rows, unless that is all of them.
func (m *Clustering) Without(rows float64) *Clustering {
	if kept := slices.DeleteFunc(slices.Clone(m.Clusters), func(c *Cluster) bool { return c.Sums.Mass < rows }); len(kept) > 0 {
		return m.of(kept...)
	}
	return m
}
