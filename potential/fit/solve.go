package fit

import (
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// tiltsOf returns the tilts of some rows of the source, or if there is no source, of nodes
// that stand for the normal start.
func (f *fitter) tiltsOf(source *rowset.Set, process ou.Process) *rowset.Set {
	switch {
	case f.forgets(process):
		source = nodes(quad.Axes(process.Dim()))
	case f.From == nil:
		source = nodes(quad.Normal(process.Dim(), 4096))
	}
	return tilts(source, process)
}

// newProblem returns the coupling of tiltsOf the source with some rows of the target.
func (f *fitter) newProblem(m *cluster.Mixture, process ou.Process, source, target *rowset.Set) *problem {
	layout := m.Layout
	p := &problem{
		layout: layout, target: target, tilts: f.tiltsOf(source, process), objective: coupling,
		prior: cluster.NewPrior(layout, f.scales, target.Mass, len(m.Clusters)),
	}
	p.overall = p.newOverall(m)
	p.prior.Strength *= f.firmness * min(p.overall.stiffness(), 8) // a stiff objective outweighs the prior
	return p
}

func nodes(rule quad.Rule) *rowset.Set { return rowset.New(rule.Nodes, rule.Weights) }

func tilts(starts *rowset.Set, process ou.Process) *rowset.Set {
	return starts.Through(starts.Projection.Then(gain(process)))
}

// An overall describes the bridge between two single Gaussians, with the means and
// covariances of the tilts and of the target. It has a closed form: along axes in which the
// target has variance 1 and the tilts have variances λ, v has the precision (1 + √(1 + 4λ))/2.
type overall struct {
	mean, meanTilt []float64
	back           linalg.Square // the transposed axes
	lambda         []float64
}

func (p *problem) newOverall(m *cluster.Mixture) overall {
	total := forms.Sums{First: make([]float64, p.layout.Dim), Second: p.prior.Ridge}
	for _, c := range m.Clusters {
		total = total.Add(1, c.Sums)
	}
	var o overall
	var spread, tiltSpread linalg.Square
	o.mean, spread = total.Spread()
	o.meanTilt, tiltSpread = p.tilts.Moments(p.layout.Kind).Spread()
	_, factor := p.prior.Factorise(spread)
	lambda, rotation := factor.L.T().Sandwich(tiltSpread).Eigen()
	o.lambda, o.back = lambda, rotation.Times(factor.Whitener()).T()
	return o
}

// stiffness returns the typical factor by which v is narrower than the target.
func (o *overall) stiffness() float64 {
	sum := 0.0
	for _, v := range o.lambda {
		sum += math.Log1p(max(v, 0)) / 2
	}
	return math.Exp(sum / float64(len(o.lambda)))
}

// start multiplies the clusters by the one Gaussian factor that is exact for a single
// cluster, when the tilts are scaled by the given share.
func (o *overall) start(m *cluster.Mixture, share float64) linalg.Matrix {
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
func (f *fitter) start(p *problem, m *cluster.Mixture) linalg.Matrix {
	const easy, ratio = 20, 3
	o, stages := p.overall, 0
	if len(m.Clusters) > 1 {
		stages = max(0, int(math.Ceil(math.Log(o.stiffness()/easy)/math.Log(ratio))))
	}
	share := math.Pow(ratio, -float64(stages))
	theta := o.start(m, share)
	for range stages {
		stage := *p
		stage.tilts = p.tilts.Through(p.tilts.Projection.Then(linalg.Scalar(p.layout.Dim, share)))
		stage.overall.lambda = linalg.Scale(share*share, o.lambda)
		theta.Data = linalg.Scale(ratio, f.minimise(&stage, theta, rough, nil).X)
		share *= ratio
	}
	return theta
}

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
func (f *fitter) minimise(p *problem, theta linalg.Matrix, enough precision, progress func(int, float64)) opt.Result {
	return opt.LBFGS(f.ctx, opt.Problem{Func: p.evaluate, Precondition: p.preconditioner(), MaxStep: p.maxStep}, theta.Data, opt.Settings{
		Tolerance: p.tolerance(theta, enough), MaxIterations: enough.iterations, Progress: progress,
	})
}

// solve returns a rough minimiser of the problem, starting from the clusters.
func (f *fitter) solve(p *problem, m *cluster.Mixture) linalg.Matrix {
	return linalg.View(f.minimise(p, f.start(p, m), rough, nil).X, p.layout.Size())
}

// polish minimises the problem from θ with the optimiser that the caller chose.
func (f *fitter) polish(p *problem, theta linalg.Matrix) (opt.Result, error) {
	progress := func(_ int, value float64) { f.report("finishing", theta.Rows, value) }
	if f.Optimizer == LBFGS {
		return f.minimise(p, theta, fine, progress), nil
	}
	// The coefficients differ in size by orders of magnitude, so the simplex is in relative terms.
	at := func(x []float64) []float64 {
		moved := make([]float64, len(x))
		for i, v := range theta.Data {
			moved[i] = v + x[i]*(1+math.Abs(v))
		}
		return moved
	}
	result, err := opt.NelderMead(f.ctx, opt.Problem{Func: func(_, x []float64) float64 { return p.evaluate(nil, at(x)) }},
		make([]float64, len(theta.Data)), opt.Settings{Tolerance: p.tolerance(theta, fine) / 100, Step: 0.02, Progress: progress})
	if err == nil {
		result.X = at(result.X)
	}
	return result, err
}
