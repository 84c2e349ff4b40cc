package cluster

import (
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// evenCut parts the parent's rows by a plane. It turns the plane from the given normal
// towards the line between the means of its two sides, as 2-means does.
func (m *Mixture) evenCut(rows *rowset.Set, parent *Cluster, normal []float64) *Mixture {
	if rows.Len() < 2 || rows.Mass < 1.5 {
		return m.of()
	}
	d := m.Layout.Dim
	layout, coef := forms.Layout{Dim: d, Kind: forms.Linear}, linalg.New(2, 1+d)
	cut := plane(parent.Mean, linalg.Scale(1/math.Sqrt(parent.Covariance.Quad(normal)), normal))
	some := rows.AtMost(1000+d, 0)
	for range 2 + int(math.Log2(float64(d))/2) {
		coef.Data[0] = steepness * cut.Const
		copy(coef.Data[1:], linalg.Scale(steepness, cut.Linear))
		sums := some.Sweep(layout, coef, false).Sums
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
	return m.cut(rows, cut)
}

// coarsestCut returns a sharp cut across the coordinate that takes the fewest values within
// the parent, if any takes only a few. Clusters that each have one of them gain a great deal.
func (m *Mixture) coarsestCut(parent *Cluster) (forms.Quadratic, bool) {
	scales, normal, coarsest, most := m.prior.scales, make([]float64, m.Layout.Dim), -1, 1.0
	for j, gap := range scales.Gaps {
		if ratio := gap * gap / parent.Covariance.At(j, j); ratio > most && ratio < 20 {
			coarsest, most = j, ratio
		}
	}
	if coarsest < 0 {
		return forms.Quadratic{}, false
	}
	normal[coarsest] = 20 / scales.Gaps[coarsest]
	return plane(parent.Mean, normal), true
}

// plane returns the form normal·(y − through).
func plane(through, normal []float64) forms.Quadratic {
	return forms.Quadratic{Const: -linalg.Dot(normal, through), Linear: normal, Square: linalg.Scalar(len(normal), 0)}
}

// steepness turns a form of unit spread into logits that part rows by its sign, softly
// enough that rounding cannot move a row that lies on the cut.
const steepness = 3

// cut returns the clusters of the rows on the two sides of the form's zero.
func (m *Mixture) cut(rows *rowset.Set, form forms.Quadratic) *Mixture {
	coef := linalg.New(2, m.Layout.Size())
	m.Layout.Pack(coef.Row(0), form)
	copy(coef.Row(0), linalg.Scale(steepness, coef.Row(0)))
	return m.of().after(rows.Sweep(m.Layout, coef, false))
}
