package fit

import (
	"context"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A gaussianBridge joins two single Gaussians, with the means and covariances of the tilts and
// of the target. It has a closed form: along axes in which the target has variance 1 and the
// tilts have variances λ, v has the precision (1 + √(1 + 4λ))/2.
type gaussianBridge struct {
	mean, meanTilt []float64
	back           linalg.Square // the transposed axes
	lambda         []float64
}

func newGaussianBridge(m *cluster.Clustering, tilts *rowset.Set) (b gaussianBridge) {
	whole := m.Pooled()
	root, _ := whole.Covariance.Cholesky() // it has been factorised before
	meanTilt, tiltSpread := tilts.Moments(m.Layout.Kind).Spread()
	lambda, rotation := root.L.T().Sandwich(tiltSpread).Eigen()
	return gaussianBridge{whole.Mean, meanTilt, rotation.Times(root.Whitener()).T(), lambda}
}

// stiffness returns the typical factor by which v is narrower than the target.
func (o *gaussianBridge) stiffness() float64 {
	sum := 0.0
	for _, v := range o.lambda {
		sum += math.Log1p(max(v, 0)) / 2
	}
	return math.Exp(sum / float64(len(o.lambda)))
}

// start multiplies the clusters by the one Gaussian factor that is exact for a single
// cluster, when the tilts are scaled by the given share.
func (o *gaussianBridge) start(m *cluster.Clustering, share float64) linalg.Matrix {
	extra := make([]float64, len(o.lambda))
	for i, v := range o.lambda {
		v = max(v, 0) * share * share
		extra[i] = -2 * v / (1 + math.Sqrt(1+4*v))
	}
	factor := forms.About(o.mean, o.back.Sandwich(linalg.Diagonal(extra)), 0)
	linalg.AddTo(factor.Linear, -share, o.meanTilt)
	theta, packed := m.Forms(), make([]float64, m.Layout.Size())
	m.Layout.Pack(packed, factor)
	for k := range theta.Rows {
		linalg.AddTo(theta.Row(k), 1, packed)
	}
	return theta
}

// start returns a θ for the problem. A small Σ makes the objective stiff, so it is reached
// from a larger one: each stage triples the tilts, and with them the natural parameters.
func (p *problem) start(ctx context.Context, m *cluster.Clustering) linalg.Matrix {
	const easy, ratio = 20, 3
	o, stages := p.overall, 0
	if len(m.Clusters) > 1 {
		stages = max(0, int(math.Ceil(math.Log(o.stiffness()/easy)/math.Log(ratio))))
	}
	share := math.Pow(ratio, -float64(stages))
	theta := o.start(m, share)
	for range stages {
		stage := *p
		stage.objective = coupling // a relaxation is written for the tilts at their full size
		stage.tilts = p.tilts.Through(p.tilts.Projection.Then(linalg.Scalar(p.layout.Dim, share)))
		stage.overall.lambda = linalg.Scale(share*share, o.lambda)
		theta.Data = linalg.Scale(ratio, stage.minimise(ctx, theta, rough, nil).X)
		share *= ratio
	}
	return theta
}
