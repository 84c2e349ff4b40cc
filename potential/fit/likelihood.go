package fit

import (
	"errors"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// likelihood is the objective −mean log ρ_T(y), where the tilts are nodes that stand
// for the normal start: ρ_T(y) = v(y) Σⱼ weightⱼ e^(uⱼ·y)/c(uⱼ). Its gradient is that of the
// coupling, with each node weighted by its mean posterior given the rows.
func likelihood(p *problem, theta linalg.Matrix) float64 {
	coef := p.startForms()
	sweep := p.target.Sweep(p.linear(), p.nodeForms(p.tilts, coef), false)
	p.startSide(p.tilts.Weighted(sweep.Sums.ColRange(0, 1).Clone().Data, p.target.Mass), coef)
	return -p.endSide(theta) - sweep.LogSum/p.target.Mass
}

func (p *problem) linear() forms.Layout { return forms.Layout{Dim: p.layout.Dim, Kind: forms.Linear} }

// nodeForms returns log(weightⱼ/c(uⱼ)) + uⱼ·y for each node, as forms in y.
func (p *problem) nodeForms(tilts *rowset.Set, startForms linalg.Matrix) linalg.Matrix {
	coef, points := linalg.New(tilts.Len(), 1+p.layout.Dim), tilts.Points()
	for j, logC := range tilts.LogSums(p.layout, startForms) {
		coef.Row(j)[0] = math.Log(tilts.Weight(j)*tilts.Unit/tilts.Mass) - logC
		copy(coef.Row(j)[1:], points.Row(j))
	}
	return coef
}

// agree reports whether two sets of nodes give much the same density to some rows under θ.
func (p *problem) agree(theta linalg.Matrix, coarse, finer *rowset.Set) bool {
	if !p.set(theta) {
		return false
	}
	rows, coef := p.target.AtMost(512, 0).Arc(0, 1), p.startForms()
	gaps := linalg.Add(rows.LogSums(p.linear(), p.nodeForms(coarse, coef)), -1, rows.LogSums(p.linear(), p.nodeForms(finer, coef)))
	return math.Sqrt(linalg.Dot(gaps, gaps)/float64(len(gaps))) < 0.01
}

var errNoRule = errors.New("the likelihood is out of reach: with this many dimensions and so short a horizon, no set of nodes is fine enough to stand for the normal start; use the coupling objective, or a longer T")

// maximiseLikelihood goes on from θ, the minimiser of the coupling, with the smallest set
// of nodes that is fine enough both there and at the end.
func (t *task) maximiseLikelihood(p *problem, process ou.Process, theta linalg.Matrix) (opt.Result, error) {
	p.objective = likelihood
	finer := tilts(nodes(quad.Normal(p.layout.Dim, 256)), process)
	for count := 1024; count <= 1<<15; count *= 3 {
		p.tilts, finer = finer, tilts(nodes(quad.Normal(p.layout.Dim, count)), process)
		if p.tilts.Len() == finer.Len() || !p.agree(theta, p.tilts, finer) {
			continue
		}
		result, err := t.polish(p, theta, fine)
		if err != nil || p.agree(linalg.View(result.X, theta.Cols), p.tilts, finer) {
			return result, err
		}
	}
	return opt.Result{}, errNoRule
}
