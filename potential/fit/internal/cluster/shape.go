package cluster

import (
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// Correlated reports whether the coordinates are so correlated within the clusters, one
// by one or on the whole, that full covariances might pay for their parameters.
func (m *Clustering) Correlated(rows *rowset.Set) bool {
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
				root, _ := m.Clusters[lo+i].Precision.Diag().Root()
				correlations[lo+i] = root.Sandwich(scatter)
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

// Alike reports whether the covariances differ by under twice what chance would make them,
// by Box's M: twice the loss that pooling them would add, which is then χ².
func (m *Clustering) Alike() bool {
	mass, pooled, logDets := m.Mass(), m.Clusters[0].Covariance.Scale(0), 0.0
	for _, c := range m.Clusters {
		linalg.AddTo(pooled.Data, c.Sums.Mass/mass, c.Covariance.Data)
		logDets += c.Sums.Mass * c.LogDet
	}
	freedom := (len(m.Clusters) - 1) * (m.Layout.Size() - 1 - m.Layout.Dim)
	return mass*m.prior.invert(potential.Component{Covariance: pooled}).LogDet-logDets < 2*float64(freedom)
}
