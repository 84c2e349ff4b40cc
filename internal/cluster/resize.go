package cluster

import (
	"context"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/internal/rowset"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// Prune merges the clusters that are far from paying their price.
func (m *Mixture) Prune(ctx context.Context, rows *rowset.Set) *Mixture {
	for ctx.Err() == nil {
		fewer := m.Merge(rows, 0.75*m.Price(), len(m.Clusters))
		if len(fewer.Clusters) == len(m.Clusters) {
			break
		}
		m = fewer.Refine(ctx, rows)
	}
	return m
}

// brief returns the steps of EM that are worth taking between two moves. In many
// dimensions rows belong plainly to one cluster, and a step or two settles them.
func (m *Mixture) brief() int { return max(2, 16/m.Layout.Dim) }

// Resize splits or merges until there are k clusters, or the rows bear no more, and refines them.
func (m *Mixture) Resize(ctx context.Context, rows *rowset.Set, k int, stream rng.Stream) *Mixture {
	for round := uint64(0); len(m.Clusters) != k && ctx.Err() == nil; round++ {
		size := len(m.Clusters)
		switch {
		case size > k:
			m = m.Merge(rows, math.Inf(1), size-k)
		case 6*size <= k: // so far from k, no cut needs to prove itself
			m = m.Halve(rows, size, stream.Fork(round))
		default:
			if m = m.Split(rows, k-size, stream.Fork(round)); len(m.Clusters) == size {
				m = m.Halve(rows, k-size, stream.Fork(round))
			}
		}
		if change := max(len(m.Clusters)-size, size-len(m.Clusters)); len(m.Clusters) != k {
			if m = m.refine(ctx, rows, min(m.brief(), 1+2*m.brief()*change/size)); change == 0 || size < k && len(m.Clusters) <= size {
				break
			}
		}
	}
	return m.Refine(ctx, rows)
}

// Rearrange moves clusters from where they are least needed to where they are most,
// which EM alone cannot do, for as long as that promises a fair part of the sampling error.
// It never raises the loss.
func (m *Mixture) Rearrange(ctx context.Context, rows *rowset.Set, stream rng.Stream) *Mixture {
	k := len(m.Clusters)
	worthwhile := m.samplingError(rows)
	for round := uint64(0); k > 1 && round < 20 && ctx.Err() == nil; round++ {
		var splits []*split
		m, splits = m.splits(rows, stream.Fork(round))
		n, promise, merges := 0, 0.0, m.merges()
		for ; n < min(len(splits), len(merges), max(1, k/3)) && splits[n].gain > merges[n].cost/2; n++ {
			promise += splits[n].gain - m.Price()
		}
		if promise < worthwhile/10 {
			break
		}
		next := m.with(splits[:n]).refine(ctx, rows, m.brief()).Resize(ctx, rows, k, stream.Fork(round))
		gain := m.Loss - next.Loss
		if gain > 0 && len(next.Clusters) == k {
			m = next
		}
		if !(gain > max(worthwhile, 0.005*rows.Mass)) {
			break
		}
	}
	return m
}

// Correlated reports whether the coordinates are so correlated within the clusters, one
// by one or on the whole, that full covariances might pay for their parameters.
func (m *Mixture) Correlated(rows *rowset.Set) bool {
	d, k := m.Layout.Dim, len(m.Clusters)
	members, correlations := rows.Members(m.Layout, m.Forms()), make([]linalg.Square, k)
	// gain is what modelling the correlations of some rows would win, if they are small.
	gain := func(r linalg.Square, mass float64) float64 {
		return mass / 4 * (linalg.Dot(r.Data, r.Data) - linalg.Dot(r.Diag().Data, r.Diag().Data))
	}
	pooled, separate, batch := linalg.Scalar(d, 0), 0.0, max(1, 1<<19/(d*d))
	for lo := 0; lo < k; lo += batch {
		parallel.For(min(batch, k-lo), func(i int) {
			if own := members[lo+i].Of(rows); own.Mass > 1 {
				_, scatter := own.Moments(forms.Full).Spread()
				_, factor := m.prior.Factorise(m.Clusters[lo+i].Covariance.Diag())
				correlations[lo+i] = factor.Whitener().Sandwich(scatter)
			}
		})
		for i := lo; i < min(lo+batch, k); i++ {
			if r, mass := correlations[i], m.Clusters[i].Sums.Mass; r.N > 0 {
				pooled, separate = pooled.Add(mass/m.Mass(), r), separate+gain(r, mass)
				correlations[i] = linalg.Square{}
			}
		}
	}
	pairs := float64(d*(d-1)) / 2
	return gain(pooled, m.Mass()) > pairs+1 || separate > 0.8*float64(k)*pairs+2
}
