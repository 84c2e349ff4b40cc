package fit

import (
	"math"
	"testing"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	rows, weights := linalg.New(150, 2), make([]float64, 150)
	rng.New(1).Normals(rows)
	rng.New(2).Uniforms(weights)
	target := rowset.New(rows, weights)
	short := ou.Process{B: 0.7, M: []float64{0.3, -0.2}, Sigma: linalg.Square{N: 2, Data: []float64{1.5, 0.4, 0.4, 1}}, T: 1}
	long := short
	long.T = 5 // short enough that every term of the stationary objective counts

	objectives := map[string]func(*problem, linalg.Matrix) float64{
		"coupling": coupling, "likelihood": likelihood, "stationary": stationary(long, long.M, target),
	}
	for name, objective := range objectives {
		for _, kind := range []forms.Kind{forms.Diagonal, forms.Full} {
			layout := forms.Layout{Dim: 2, Kind: kind}
			scales := &cluster.Scales{Rows: 150, Repeats: 1, Strength: 1, Variances: []float64{1, 1}, Floors: []float64{1e-3, 2e-3}}
			p := &problem{
				layout: layout, target: target, tilts: tilts(nodes(quad.Normal(2, 200)), short),
				prior: cluster.Single(target, layout, scales).Prior(target.Mass, 1), objective: objective,
			}
			theta := layout.Table(3, func(k int) forms.Quadratic {
				x := float64(k)
				return forms.About([]float64{x - 1, 0.5 - x*x/3}, linalg.Square{N: 2, Data: []float64{-2 - x, 0.6 - x/2, 0.6 - x/2, -3}}, -x/2)
			}).Data
			gradient := make([]float64, len(theta))
			p.evaluate(gradient, theta)
			for i, got := range gradient {
				const h = 1e-5
				unit := make([]float64, len(theta))
				unit[i] = 1
				want := (p.evaluate(nil, linalg.Add(theta, h, unit)) - p.evaluate(nil, linalg.Add(theta, -h, unit))) / (2 * h)
				if !(math.Abs(got-want) < 1e-8) {
					t.Errorf("%s, kind %d: entry %d of the gradient is %.10f, and differences give %.10f", name, kind, i, got, want)
				}
			}
		}
	}
}
