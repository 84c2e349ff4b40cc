package cluster

import (
	"context"
	"math"

	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// Prune merges the clusters that are far from paying their price.
func (m *Clustering) Prune(ctx context.Context, rows *rowset.Set) *Clustering {
	for ctx.Err() == nil {
		fewer := m.Merge(rows, 0.75*m.Price(), len(m.Clusters))
		if len(fewer.Clusters) == len(m.Clusters) {
			break
		}
		m = fewer.Refine(ctx, rows)
	}
	return m
}

// SplitRound makes at most n splits that pay their price, lets the clusters settle, and merges
// those that no longer pay.
func (m *Clustering) SplitRound(ctx context.Context, rows *rowset.Set, n int, stream rng.Stream) *Clustering {
	more := m.Split(rows, n, stream)
	if len(more.Clusters) == len(m.Clusters) {
		return more
	}
	return more.Refine(ctx, rows).Prune(ctx, rows)
}

// Grow splits clusters for as long as that pays on these rows, up to most of them.
func (m *Clustering) Grow(ctx context.Context, rows *rowset.Set, most int, stream rng.Stream) *Clustering {
	for k := 0; k < len(m.Clusters) && ctx.Err() == nil; {
		k = len(m.Clusters)
		m = m.SplitRound(ctx, rows, min(k, most-k), stream.Fork(uint64(k)))
	}
	return m
}

// NoAdvanceOn reports whether m is no larger than an earlier clustering, has its shape and prior, and has gained little on it.
func (m *Clustering) NoAdvanceOn(earlier *Clustering) bool {
	return len(m.Clusters) <= len(earlier.Clusters) && m.Layout == earlier.Layout && m.prior.boost == earlier.prior.boost && m.Loss > earlier.Loss-earlier.Price()/2
}

// brief returns the steps of EM that are worth taking between two moves. In many
// dimensions rows belong plainly to one cluster, and a step or two settles them.
func (m *Clustering) brief() int { return max(2, 16/m.Layout.Dim) }

// Resize splits or merges until there are k clusters, or the rows bear no more, and refines them.
func (m *Clustering) Resize(ctx context.Context, rows *rowset.Set, k int, stream rng.Stream) *Clustering {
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
			if m = m.Steps(ctx, rows, min(m.brief(), 1+2*m.brief()*change/size)); change == 0 || size < k && len(m.Clusters) <= size {
				break
			}
		}
	}
	return m.Refine(ctx, rows)
}

// Rearrange moves clusters from where they are least needed to where they are most,
// which EM alone cannot do, for as long as that promises a fair part of the sampling error.
// It never raises the loss.
func (m *Clustering) Rearrange(ctx context.Context, rows *rowset.Set, stream rng.Stream) *Clustering {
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
		next := m.with(splits[:n]).Steps(ctx, rows, m.brief()).Resize(ctx, rows, k, stream.Fork(round))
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
