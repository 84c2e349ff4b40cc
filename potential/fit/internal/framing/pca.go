package framing

import (
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// keepPrincipal gives the frame a basis of the leading principal components of all the
// scaled rows, scaled in their turn as the columns were.
func (c *Choice) keepPrincipal(tables []Survey, o Options) error {
	d := c.Width()
	if o.PCA > d {
		return fmt.Errorf("%d principal components are wanted, but the table has only %d columns", o.PCA, d)
	}
	scale, middle := c.Projection().Scale, make([]float64, d)
	for _, mean := range c.Means {
		linalg.AddTo(middle, 1/float64(len(tables)), mean)
	}
	var sets []*rowset.Set
	for _, t := range tables {
		sets = append(sets, t.Rows.AtMost(max(1<<14, 1<<23/d), 0).Through(block.Projection{Center: middle, Scale: scale}))
	}
	values, basis := principal(sets, min(d, o.PCA+10+o.PCA/2))
	if len(values) < o.PCA || !(values[o.PCA-1] > unexplained*values[0]) {
		rank := 0
		for rank < len(values) && values[rank] > unexplained*values[0] {
			rank++
		}
		return fmt.Errorf("%d principal components are wanted, but the rows span only %d dimensions", o.PCA, rank)
	}
	c.Basis = basis.RowRange(0, o.PCA).Clone()
	c.Residual = c.meanResidual(tables)
	kept := kernel.Sum(values[:o.PCA])
	c.Notes = append(c.Notes, PrincipalComponents.Notef("The %d principal components hold %.1f%% of the variance.", o.PCA, 100*kept/(kept+c.Residual*float64(d-o.PCA))))

	variances := make([]float64, o.PCA)
	for _, rows := range sets {
		_, spread := rows.Through(block.Projection{Center: middle, Scale: scale, Basis: c.Basis}).Moments(forms.Diagonal).Spread()
		linalg.AddTo(variances, 1/float64(len(sets)), spread.Data)
	}
	for i, v := range variances {
		if o.Uniform {
			v = kernel.Sum(variances) / float64(o.PCA)
		}
		if !o.Raw && v > unexplained*values[i] {
			copy(c.Basis.Row(i), linalg.Scale(math.Sqrt(v), c.Basis.Row(i)))
		}
	}
	return nil
}

// principal returns the n leading eigenvalues and eigenvectors of the mean second moment
// of the sets, by subspace iteration. The last third of them are there to speed the rest.
func principal(sets []*rowset.Set, n int) (values []float64, vectors linalg.Matrix) {
	d := sets[0].Dim()
	times := func(q linalg.Matrix) linalg.Matrix {
		product := linalg.New(q.Rows, d)
		for _, rows := range sets {
			linalg.AddTo(product.Data, 1/(rows.Mass*float64(len(sets))), rows.TimesSecondMoment(q).Data)
		}
		return product
	}
	if d <= 16*n && d <= maxSearched { // forming the matrix once is cheaper
		whole := times(linalg.Scalar(d, 1).Matrix())
		times = func(q linalg.Matrix) linalg.Matrix { return q.Times(whole) }
	}
	q := linalg.New(n, d)
	rng.New(0).Normals(q)
	for range 8 {
		q = orthonormal(times(q))
	}
	small := linalg.Dense(times(q).TimesT(q))
	values, rotation := small.Add(1, small.T()).Scale(0.5).Eigen()
	return values, rotation.Matrix().Times(q)
}
