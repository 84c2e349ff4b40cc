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
func (m Mixture) Prune(ctx context.Context, rows rowset.Set) Mixture {
	for ctx.Err() == nil {
		fewer := m.Merge(rows, 0.75*m.Price(), len(m.Clusters))
		if len(fewer.Clusters) == len(m.Clusters) {
			break
		}
		m = fewer.Refine(ctx, rows)
	}
	return m
}

// Resize splits or merges until there are k clusters, or the rows bear no more.
func (m Mixture) Resize(ctx context.Context, rows rowset.Set, k int, stream rng.Stream) Mixture {
	for round := uint64(0); len(m.Clusters) != k && ctx.Err() == nil; round++ {
		size, next := len(m.Clusters), m
		if size > k {
			next = m.Merge(rows, math.Inf(1), size-k)
		} else if next = m.Split(rows, 0, k-size, stream.Fork(round)); len(next.Clusters) <= size+size/8 {
			// Little pays any more, so the rest of the growth need not wait for it.
			next = m.Split(rows, k-size, k-size, stream.Fork(round))
		}
		if next = next.Refine(ctx, rows); len(next.Clusters) == size || size < k && len(next.Clusters) < size {
			break
		}
		m = next
	}
	return m
}

// Rearrange moves clusters from where they are least needed to where they are most,
// which EM alone cannot do. It never raises the loss.
func (m Mixture) Rearrange(ctx context.Context, rows rowset.Set, stream rng.Stream) Mixture {
	k := len(m.Clusters)
	for round := uint64(0); k > 1 && round < 20 && ctx.Err() == nil; round++ {
		more := m.Split(rows, 0, max(1, k/4), stream.Fork(round))
		if len(more.Clusters) == k {
			break
		}
		next := more.Refine(ctx, rows).Resize(ctx, rows, k, stream.Fork(round))
		gain := m.Loss - next.Loss
		if gain > 0 && len(next.Clusters) == k {
			m = next
		}
		if !(gain > max(m.Price(), 0.005*rows.Mass)) {
			break
		}
	}
	return m
}

// Correlated reports whether the coordinates are so correlated within the clusters, one
// by one or on the whole, that full covariances might pay for their parameters.
func (m Mixture) Correlated(rows rowset.Set) bool {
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
