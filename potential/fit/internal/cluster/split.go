package cluster

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// A split is a way to replace one cluster by two.
type split struct {
	parent int
	pair   []*Cluster
	gain   float64 // a lower bound on the fall in loss
}

// Split makes the splits that pay their price, the best first, and at most most of them.
// The stream gives the directions to try.
func (m *Mixture) Split(rows *rowset.Set, most int, stream rng.Stream) *Mixture {
	m, splits := m.splits(rows, stream)
	return m.with(splits[:min(most, len(splits))])
}

// Halve cuts the n heaviest clusters evenly, whether or not that pays.
func (m *Mixture) Halve(rows *rowset.Set, n int, stream rng.Stream) *Mixture {
	members, splits := rows.Members(m.Layout, m.Forms()), make([]*split, len(m.Clusters))
	for k, c := range m.Clusters {
		splits[k] = &split{parent: k, gain: c.Sums.Mass}
	}
	splits = best(splits, 0)[:min(n, len(splits))]
	parallel.For(len(splits), func(i int) {
		k := splits[i].parent
		splits[i].pair = m.evenCut(members[k].Of(rows), m.Clusters[k], m.direction(stream, k)).Clusters
	})
	return m.with(slices.DeleteFunc(splits, func(s *split) bool { return len(s.pair) < 2 }))
}

// best keeps the splits that gain more than least, in descending order.
func best(splits []*split, least float64) []*split {
	splits = slices.DeleteFunc(splits, func(s *split) bool { return !(s.gain > least) })
	slices.SortStableFunc(splits, func(a, b *split) int { return cmp.Compare(b.gain, a.gain) })
	return splits
}

func (m *Mixture) with(splits []*split) *Mixture {
	clusters := slices.Clone(m.Clusters)
	for _, s := range splits {
		clusters[s.parent] = s.pair[0]
		clusters = append(clusters, s.pair[1])
	}
	return m.of(clusters...)
}

// direction returns a random unit vector for cluster k.
func (m *Mixture) direction(stream rng.Stream, k int) []float64 {
	v := linalg.New(1, m.Layout.Dim)
	stream.Skip(uint64(k)).Normals(v)
	return linalg.Scale(1/math.Sqrt(linalg.Dot(v.Data, v.Data)), v.Data)
}

// settled reports whether a split of the cluster came to nothing, and it has hardly changed since.
func (c *Cluster) settled() bool { return math.Abs(c.Sums.Mass-c.tried) < 0.1*c.tried }

// splits tries to cut each unsettled cluster in two, on its own rows, and lists the cuts
// that pay, from best to worst. The mixture that is returned remembers what came to nothing.
func (m *Mixture) splits(rows *rowset.Set, stream rng.Stream) (*Mixture, []*split) {
	if !slices.ContainsFunc(m.Clusters, func(c *Cluster) bool { return !c.settled() }) {
		return m, nil
	}
	members, splits, price := rows.Members(m.Layout, m.Forms()), make([]*split, len(m.Clusters)), m.Price()
	clusters := slices.Clone(m.Clusters)
	parallel.For(len(splits), func(k int) {
		splits[k] = &split{parent: k}
		if c, s := clusters[k], splits[k]; !c.settled() {
			if s.pair, s.gain = m.trySplit(members[k].Of(rows), c, price, m.direction(stream, k)); s.gain < price/3 {
				clusters[k] = new(*c)
				clusters[k].tried = c.Sums.Mass
			}
		}
	})
	return m.of(clusters...), best(splits, price)
}

// trySplit cuts the rows of a cluster across their widest direction. Unless that plainly
// pays, it tries other starts, and runs EM on the most promising.
func (m *Mixture) trySplit(rows *rowset.Set, parent *Cluster, price float64, direction []float64) (pair []*Cluster, gain float64) {
	even := m.evenCut(rows, parent, direction)
	if len(even.Clusters) < 2 {
		return nil, 0
	}
	alone := m.prior.estimate(even.Clusters[0].Sums.Add(1, even.Clusters[1].Sums)).lossAlone()
	best := &Mixture{Loss: math.Inf(1)}
	consider := func(pair *Mixture) (progress float64) {
		if len(pair.Clusters) == 2 {
			if pair = pair.step(&rowset.Focus{Set: rows}); len(pair.Clusters) == 2 && pair.Loss < best.Loss {
				progress, best = best.Loss-pair.Loss, pair
			}
		}
		return progress
	}
	plain := func() bool { return alone-best.Loss > 1.5*price }

	if axis, ok := m.coarsestCut(parent); ok {
		// The gain shows only once the prior has learnt that the coordinate can be constant.
		if pair := m.cut(rows, axis); len(pair.Clusters) == 2 {
			consider(pair.refine(context.Background(), rows, 10))
		}
	}
	if consider(even); !plain() {
		// Two clusters can share a centre, and two side by side can be longer than they are apart.
		d := float64(m.Layout.Dim)
		consider(m.cut(rows, forms.About(parent.Mean, parent.Precision.Scale(math.Sqrt(2/d)), -math.Sqrt(d/2))))
		if d <= 32 { // above that, a random direction is as good as none
			_, factor := m.prior.Factorise(parent.Covariance)
			consider(m.cut(rows, plane(parent.Mean, factor.Whitener().T().MulVec(direction))))
		}
	}
	for step := 0; step < 12 && !plain() && consider(best) > 0.05*max(price, alone-best.Loss); {
		step++
	}
	return best.Clusters, alone - best.Loss
}
