package cluster

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// evenCut parts the parent's rows by a plane. It turns the plane from the given normal
// towards the line between the means of its two sides, as 2-means does.
func (m *Clustering) evenCut(rows *rowset.Set, parent *Cluster, normal []float64) *Clustering {
	if rows.Len() < 2 || rows.Mass < 1.5 {
		return m.of()
	}
	if rows.Levels != nil {
		return m.mixedCut(rows, parent, normal)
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

// mixedCut is evenCut for rows with categories. It looks for the direction in which levels and
// coordinates vary together most, as correspondence analysis does. Each is measured against its
// own spread within the parent, since the parent already accounts for that.
func (m *Clustering) mixedCut(rows *rowset.Set, parent *Cluster, normal []float64) *Clustering {
	const steps, rare = 5, 0.02 // a level rarer than that weighs no more, or single rows would split off
	d, levels := m.Layout.Dim, len(parent.LogLevels)
	layout, coef := forms.Layout{Dim: d, Kind: forms.Linear}, linalg.New(2, 1+d+levels)
	centre, direction := slices.Concat(parent.Mean, linalg.Scale(1/parent.Sums.Mass, parent.Sums.Counts)), coef.Row(0)[1:]
	copy(direction, linalg.Scale(1/math.Sqrt(parent.Covariance.Quad(normal)), normal))
	for i := range levels {
		direction[d+i] = math.Sin(1e4 * normal[0] * float64(i+1)) // as good as random
	}
	some := rows.AtMost(1000+d, 0)
	for range steps {
		copy(direction, linalg.Scale(steepness, direction))
		coef.Data[0] = -linalg.Dot(direction, centre)
		sums := some.Sweep(layout, coef, false).Sums
		if min(sums.At(0, 0), sums.At(1, 0)) <= negligible {
			break
		}
		apart := linalg.Add(linalg.Scale(1/sums.At(0, 0), sums.Row(0)[1:]), -1/sums.At(1, 0), sums.Row(1)[1:])
		next := slices.Concat(parent.Precision.MulVec(apart[:d]), apart[d:])
		for i := d; i < len(next); i++ {
			next[i] /= max(0, centre[i]) + rare
		}
		length := math.Sqrt(linalg.Dot(next, apart))
		if !(length > 1e-100) {
			break
		}
		copy(direction, linalg.Scale(1/length, next))
	}
	return m.cut(rows, forms.Quadratic{Const: -linalg.Dot(direction, centre), Linear: direction[:d], Square: linalg.Scalar(d, 0)}, direction[d:]...)
}

// bimodalCut returns a cut across the coordinate that is nearest to having two modes, if any is
// near. Scaled columns are all equally wide, so 2-means has no reason to find that one. The
// measure is the kurtosis less the squared skewness: 3 for a Gaussian, and 1 for any two values.
func bimodalCut(rows *rowset.Set, parent *Cluster) (cut forms.Quadratic, ok bool) {
	const most, values = 2.2, 1 << 14 // a uniform law has 1.8
	d := rows.Dim()
	some := rows.AtMost(max(100, values/d), 0).Arc(0, 1)
	columns, weights, least := some.Points().T(), make([]float64, some.Len()), most
	for i := range weights {
		weights[i] = some.Weight(i) * some.Unit / some.Mass
	}
	for j := range d {
		var m2, m3, m4 float64
		mean := linalg.Dot(weights, columns.Row(j))
		for i, v := range columns.Row(j) {
			v -= mean
			square := weights[i] * v * v
			m2, m3, m4 = m2+square, m3+square*v, m4+square*v*v
		}
		if measure := (m4 - m3*m3/m2) / (m2 * m2); measure < least && m2 > 0.01*parent.Covariance.At(j, j) {
			// Two values with these moments have this midpoint, and this distance between them.
			through, normal := make([]float64, d), make([]float64, d)
			through[j], normal[j] = mean+m3/(2*m2), 8/math.Sqrt(4*m2+m3*m3/(m2*m2))
			cut, ok, least = plane(through, normal), true, measure
		}
	}
	return cut, ok
}

// plane returns the form normal·(y − through).
func plane(through, normal []float64) forms.Quadratic {
	return forms.Quadratic{Const: -linalg.Dot(normal, through), Linear: normal, Square: linalg.Scalar(len(normal), 0)}
}

// steepness turns a form of unit spread into logits that part rows by its sign, softly
// enough that rounding cannot move a row that lies on the cut.
const steepness = 3

// cut returns the clusters of the rows on the two sides of the form's zero. The form may go on with a
// coefficient for each level.
func (m *Clustering) cut(rows *rowset.Set, form forms.Quadratic, levels ...float64) *Clustering {
	coef := linalg.New(2, m.width())
	m.Layout.Pack(coef.Row(0), form)
	copy(coef.Row(0)[m.Layout.Size():], levels)
	copy(coef.Row(0), linalg.Scale(steepness, coef.Row(0)))
	return m.of().after(rows.Sweep(m.Layout, coef, false))
}
