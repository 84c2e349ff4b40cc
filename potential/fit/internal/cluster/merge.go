package cluster

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A merge is a way to replace two clusters by one.
type merge struct {
	i, j   int
	joined *Cluster
	cost   float64 // the rise in loss
}

// Merge joins pairs of neighbouring clusters, cheapest first, while that costs less than
// limit, at most most times. No cluster is joined twice.
func (m *Clustering) Merge(rows *rowset.Set, limit float64, most int) *Clustering {
	merges := slices.DeleteFunc(m.merges(), func(c *merge) bool { return !(c.cost < limit) })
	if len(merges) == 0 {
		return m
	}
	merges = merges[:min(len(merges), 8+8*most)]
	members := rows.Members(m.Layout, m.Forms())
	parallel.For(len(merges), func(at int) {
		c := merges[at]
		if both := members[c.i].Union(members[c.j]).Of(rows); both.Mass > 10*negligible {
			pair := m.of(m.Clusters[c.i], m.Clusters[c.j]).step(both)
			sums := pair.Clusters[0].Sums
			for _, other := range pair.Clusters[1:] {
				sums = sums.Add(1, other.Sums)
			}
			c.cost = m.prior.estimate(sums).lossAlone() - pair.Loss
		}
	})
	sortByCost(merges)

	var clusters []*Cluster
	joined := make([]bool, len(m.Clusters))
	for _, c := range merges {
		if c.cost < limit && len(clusters) < most && !joined[c.i] && !joined[c.j] {
			clusters, joined[c.i], joined[c.j] = append(clusters, c.joined), true, true
		}
	}
	for k, c := range m.Clusters {
		if !joined[k] {
			clusters = append(clusters, c)
		}
	}
	return m.of(clusters...)
}

func sortByCost(merges []*merge) {
	slices.SortStableFunc(merges, func(a, b *merge) int { return cmp.Compare(a.cost, b.cost) })
}

// merges lists the pairs of neighbours, cheapest first, with what they would cost if
// their rows were disjoint. That needs no pass, and overlap only adds to it.
func (m *Clustering) merges() []*merge {
	merges := m.neighbours()
	m.Layout.Each(len(merges), func(at int) {
		a, b, c := m.Clusters[merges[at].i], m.Clusters[merges[at].j], merges[at]
		c.joined = m.prior.estimate(a.Sums.Add(1, b.Sums))
		whole := c.joined.Sums.Mass
		c.cost = c.joined.lossAlone() - a.lossAlone() - b.lossAlone() + a.Sums.Mass*math.Log(a.Sums.Mass/whole) + b.Sums.Mass*math.Log(b.Sums.Mass/whole)
	})
	sortByCost(merges)
	return merges
}

// neighbours pairs each cluster with the two others that best explain its rows.
func (m *Clustering) neighbours() (merges []*merge) {
	k := len(m.Clusters)
	sums := linalg.New(k, m.width())
	for i, c := range m.Clusters {
		m.Layout.PackSums(sums.Row(i), c.Sums)
	}
	fit, seen := sums.TimesT(m.Forms()), map[[2]int]bool{}
	for i := range k {
		row := fit.Row(i)
		row[i] = math.Inf(-1)
		for range min(2, k-1) {
			j := slices.Index(row, slices.Max(row))
			if pair := [2]int{min(i, j), max(i, j)}; !seen[pair] {
				seen[pair], merges = true, append(merges, &merge{i: pair[0], j: pair[1]})
			}
			row[j] = math.Inf(-1)
		}
	}
	return merges
}
