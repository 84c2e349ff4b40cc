package fit

import (
	"slices"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// firmed strengthens the prior for as long as the held-out rows approve, and returns the
// candidate under it. That pays where the components have much the same covariance. Those of
// a bridge between two tables say how rows move, and may be alike even if the clusters are not.
func (c *candidate) firmed() *candidate {
	const ratio, most = 4, 64
	if m := c.mixtures[0]; len(m.Clusters) == 1 || c.From == nil && !m.Alike() {
		return c
	}
	for c.firmness < most && c.ctx.Err() == nil {
		c.firmness *= ratio
		thetas := slices.Clone(c.thetas)
		parallel.For(len(thetas), func(i int) {
			p := c.newProblem(c.mixtures[i], c.process, c.folds[i].source.train, c.folds[i].target.train)
			if thetas[i].Data = c.minimise(p, thetas[i], rough, nil).X; c.plain {
				p.normalise(thetas[i])
			}
		})
		next := c.score(c.mixtures[0].Layout, thetas)
		if !next.beats(c, 1) {
			c.firmness /= ratio
			break
		}
		next.mixtures, c = c.mixtures, next
	}
	return c
}

// normalise makes v a density, which the coupling objective leaves open.
func (p *problem) normalise(theta linalg.Matrix) {
	if all, ok := p.gaussians(theta); ok {
		total := mixtureOf(all).LogMass()
		for k := range theta.Rows {
			theta.Row(k)[0] -= total
		}
	}
}
