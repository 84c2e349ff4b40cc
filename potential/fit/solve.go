package fit

import (
	"context"
	"math"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
)

// A precision says when a minimisation has done enough.
type precision struct {
	share      float64 // of the sampling error, that a few steps must gain
	iterations int
}

var (
	rough = precision{0.5, 40}
	fine  = precision{0.1, 2000}
)

// tolerance returns a share of the loss that estimating θ from the rows must cost. That is
// D/(2n), and where the bridge is stiff, more for the error of the two means alone. Above
// 0.01 nats it grows more slowly. Past a hundred thousand rows it stays put, so that the
// time grows no faster than the table.
func (p *problem) tolerance(theta linalg.Matrix, enough precision) float64 {
	n := min(p.target.Mass, 1e5)
	sampling := float64(len(theta.Data)) / (2 * n)
	return enough.share * (min(sampling, 0.007+0.3*sampling) + float64(p.layout.Dim)*(p.overall.stiffness()-1)/n)
}

// minimise runs L-BFGS from θ.
func (p *problem) minimise(ctx context.Context, theta linalg.Matrix, enough precision, progress func(int, float64)) opt.Result {
	return opt.LBFGS(ctx, opt.Problem{Func: p.evaluate, Precondition: p.preconditioner(), MaxStep: p.maxStep}, theta.Data, opt.Settings{
		Tolerance: p.tolerance(theta, enough), MaxIterations: enough.iterations, Progress: progress,
	})
}

// solve returns a rough minimiser of the problem, starting from the clusters.
func (p *problem) solve(ctx context.Context, m *cluster.Clustering) linalg.Matrix {
	return linalg.View(p.minimise(ctx, p.start(ctx, m), rough, nil).X, p.layout.Size())
}

// polish minimises the problem from θ with the optimiser that the caller chose.
func (t *task) polish(p *problem, theta linalg.Matrix, enough precision) (opt.Result, error) {
	progress := func(_ int, value float64) { t.report("finishing", theta.Rows, value) }
	if t.options.Optimizer == LBFGS {
		return p.minimise(t.ctx, theta, enough, progress), nil
	}
	// The coefficients differ in size by orders of magnitude, so the simplex is in relative terms.
	at := func(x []float64) []float64 {
		moved := make([]float64, len(x))
		for i, v := range theta.Data {
			moved[i] = v + x[i]*(1+math.Abs(v))
		}
		return moved
	}
	result, err := opt.NelderMead(t.ctx, opt.Problem{Func: func(_, x []float64) float64 { return p.evaluate(nil, at(x)) }},
		make([]float64, len(theta.Data)), opt.Settings{Tolerance: p.tolerance(theta, enough) / 100, Step: 0.02, Progress: progress})
	if err == nil {
		result.X = at(result.X)
	}
	return result, err
}
