package cluster

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/internal/rowset"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// A split is a way to replace one cluster by two.
type split struct {
	parent       int
	best, halves []Cluster // the pair that gains most, and an even cut
	gain         float64   // a lower bound on the fall in loss
}

// Split tries to cut every cluster in two, on its own rows. It makes the cuts that pay
// their price, at most most of them, and then even cuts until it has made least.
// The stream gives the directions to try.
func (m Mixture) Split(rows rowset.Set, least, most int, stream rng.Stream) Mixture {
	members, splits := rows.Members(m.Layout, m.Forms()), make([]split, len(m.Clusters))
	parallel.For(len(splits), func(k int) {
		splits[k] = m.trySplit(members[k].Of(rows), stream.Fork(uint64(k)))
		splits[k].parent = k
	})
	splits = slices.DeleteFunc(splits, func(s split) bool { return s.halves == nil })
	// Among cuts whose gain is noise, the heaviest clusters go first.
	price, meanMass := m.Price(), m.Mass()/float64(len(m.Clusters))
	merit := func(s split) float64 {
		if s.gain > price {
			return s.gain
		}
		weight := m.Clusters[s.parent].Sums.Mass / meanMass
		return max(s.gain, 0)/2 + price/2*weight/(1+weight)
	}
	slices.SortStableFunc(splits, func(a, b split) int { return cmp.Compare(merit(b), merit(a)) })
	m.Clusters = slices.Clone(m.Clusters)
	for i, s := range splits[:min(most, len(splits))] {
		pair := s.best
		if s.gain <= price {
			if pair = s.halves; i >= least {
				break
			}
		}
		m.Clusters[s.parent] = pair[0]
		m.Clusters = append(m.Clusters, pair[1])
	}
	return m
}

// trySplit starts a pair of clusters in three ways, and runs EM on the most promising.
func (m Mixture) trySplit(rows rowset.Set, stream rng.Stream) (s split) {
	if rows.Len() < 2 || rows.Mass < 1.5 {
		return s
	}
	d := m.Layout.Dim
	direction := linalg.New(1, d)
	stream.Normals(direction)
	even := m.sweep(rows, m.cutCoef(m.widestCut(rows, direction.Data)))
	if len(even.Clusters) < 2 {
		return s
	}
	whole := m.prior.estimate(even.Clusters[0].Sums.Add(1, even.Clusters[1].Sums))
	alone := whole.lossAlone()

	// Two clusters side by side can be longer than they are apart, and two can share a centre.
	_, factor := m.prior.Factorise(whole.Covariance)
	across := factor.Whitener().T().MulVec(direction.Data)
	starts := []Mixture{even,
		m.sweep(rows, m.cutCoef(plane(whole.Mean, linalg.Scale(1/math.Sqrt(linalg.Dot(direction.Data, direction.Data)), across)))),
		m.sweep(rows, m.cutCoef(forms.About(whole.Mean, whole.Precision.Scale(math.Sqrt(2/float64(d))), -math.Sqrt(float64(d)/2)))),
	}
	best := Mixture{Loss: math.Inf(1)}
	for _, pair := range starts {
		if len(pair.Clusters) == 2 {
			if pair = pair.step(rows); len(pair.Clusters) == 2 && pair.Loss < best.Loss {
				best = pair
			}
		}
	}
	for step := 0; step < 12 && best.Clusters != nil; step++ {
		next := best.step(rows)
		if len(next.Clusters) < 2 {
			break
		}
		progress := best.Loss - next.Loss
		if best = next; progress < 0.05*max(m.Price(), alone-best.Loss) {
			break
		}
	}
	return split{best: best.Clusters, halves: even.Clusters, gain: alone - best.Loss}
}

// widestCut turns a plane through the mean of the rows, from the given normal towards
// the line between the means of its two sides, as 2-means does.
func (m Mixture) widestCut(rows rowset.Set, normal []float64) forms.Quadratic {
	d := m.Layout.Dim
	layout, coef := forms.Layout{Dim: d, Kind: forms.Linear}, linalg.New(2, 1+d)
	all := rows.Sweep(layout, coef.RowRange(0, 1), false).Sums.Data
	cut := plane(linalg.Scale(1/all[0], all[1:]), linalg.Scale(1e12, normal))
	for range 2 + int(math.Log2(float64(d))) {
		coef.Data[0] = steepness * cut.Const
		copy(coef.Data[1:], linalg.Scale(steepness, cut.Linear))
		sums := rows.Sweep(layout, coef, false).Sums
		if min(sums.At(0, 0), sums.At(1, 0)) <= negligible {
			break
		}
		near, far := linalg.Scale(1/sums.At(0, 0), sums.Row(0)[1:]), linalg.Scale(1/sums.At(1, 0), sums.Row(1)[1:])
		apart := linalg.Add(near, -1, far)
		if linalg.Dot(apart, apart) < 1e-300 {
			break
		}
		cut = plane(linalg.Add(far, 0.5, apart), linalg.Scale(8/linalg.Dot(apart, apart), apart))
	}
	return cut
}

// plane returns the form normal·(y − through).
func plane(through, normal []float64) forms.Quadratic {
	return forms.Quadratic{Const: -linalg.Dot(normal, through), Linear: normal, Square: linalg.Scalar(len(normal), 0)}
}

// steepness turns a form of unit spread into logits that part rows by its sign, softly
// enough that rounding cannot move a row that lies on the cut.
const steepness = 3

// cutCoef returns two forms whose softmax parts the rows by the sign of cut.
func (m Mixture) cutCoef(cut forms.Quadratic) linalg.Matrix {
	coef := linalg.New(2, m.Layout.Size())
	m.Layout.Pack(coef.Row(0), cut)
	copy(coef.Row(0), linalg.Scale(steepness, coef.Row(0)))
	return coef
}
