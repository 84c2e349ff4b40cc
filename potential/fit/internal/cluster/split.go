package cluster

import (
	"cmp"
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
func (m *Clustering) Split(rows *rowset.Set, most int, stream rng.Stream) *Clustering {
	m, splits := m.splits(rows, stream)
	return m.with(splits[:min(most, len(splits))])
}

// Halve cuts the n heaviest clusters evenly, whether or not that pays.
func (m *Clustering) Halve(rows *rowset.Set, n int, stream rng.Stream) *Clustering {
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

func (m *Clustering) with(splits []*split) *Clustering {
	clusters := slices.Clone(m.Clusters)
	for _, s := range splits {
		clusters[s.parent] = s.pair[0]
		clusters = append(clusters, s.pair[1])
	}
	return m.of(clusters...)
}

// direction returns a random unit vector for cluster k.
func (m *Clustering) direction(stream rng.Stream, k int) []float64 {
	v := linalg.New(1, m.Layout.Dim)
	stream.Skip(uint64(k)).Normals(v)
	return linalg.Scale(1/math.Sqrt(linalg.Dot(v.Data, v.Data)), v.Data)
}

// settled reports whether a split of the cluster came to nothing, and it has hardly changed since.
func (c *Cluster) settled() bool { return math.Abs(c.Sums.Mass-c.tried) < 0.1*c.tried }

// splits tries to cut each unsettled cluster in two, on its own rows, and lists the cuts
// that pay, from best to worst. The clustering that is returned remembers what came to nothing.
func (m *Clustering) splits(rows *rowset.Set, stream rng.Stream) (*Clustering, []*split) {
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
// pays, it also tries a core and a shell, and a single coordinate, and runs EM on the most promising.
func (m *Clustering) trySplit(rows *rowset.Set, parent *Cluster, price float64, direction []float64) (pair []*Cluster, gain float64) {
	even := m.evenCut(rows, parent, direction)
	if len(even.Clusters) < 2 {
		return nil, 0
	}
	alone := m.prior.estimate(even.Clusters[0].Sums.Add(1, even.Clusters[1].Sums)).lossAlone()
	best := &Clustering{Loss: math.Inf(1)}
	consider := func(pair *Clustering) (progress float64) {
		if len(pair.Clusters) == 2 {
			if pair = pair.step(rows); len(pair.Clusters) == 2 && pair.Loss < best.Loss {
				progress, best = best.Loss-pair.Loss, pair
			}
		}
		return progress
	}
	plain := func() bool { return alone-best.Loss > 1.5*price }

	if consider(even); !plain() {
		// Two clusters can share a centre.
		d := float64(m.Layout.Dim)
		consider(m.cut(rows, forms.About(parent.Mean, parent.Precision.Scale(math.Sqrt(2/d)), -math.Sqrt(d/2))))
		if cut, ok := bimodalCut(rows, parent); ok {
			consider(m.cut(rows, cut))
		}
	}
	for step := 0; step < 12 && !plain() && consider(best) > 0.05*max(price, alone-best.Loss); {
		step++
	}
	return best.Clusters, alone - best.Loss
}
