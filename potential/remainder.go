package potential

import (
	"fmt"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
)

// leastLeft is the shortest share of a horizon that is computed with. Less would cost the weights their digits.
const leastLeft = 1e-6

// remainder returns the model of what is left of m once a fraction of its horizon is done. It has
// the same ψ over a shorter horizon S, so its mixture is v(y)·exp(−½(1/τ(S) − 1/τ(T))(y − m)ᵀΣ⁻¹(y − m)).
func (m *Model) remainder(done float64) (*Model, error) {
	b, process := m.bridge, m.bridge.process
	process.T *= max(1-done, leastLeft)
	factor := forms.About(process.M, b.noise.Inverse().Scale(1/b.spread-1/process.Spread(process.T)), 0)
	var v Mixture
	for _, c := range b.mixture {
		own := must(c.Gaussian())
		n := own.Natural()
		product, err := Natural{n.Const, linalg.Add(n.Linear, 1, factor.Linear), n.Square.Add(1, factor.Square)}.Gaussian()
		if err != nil {
			return nil, fmt.Errorf("no path can start between these snapshots: %w", err)
		}
		v = append(v, product.Component)
	}
	bridge, err := NewBridge(process, v.Normalised())
	if err != nil {
		return nil, fmt.Errorf("no path can start between these snapshots: %w", err)
	}
	rest := m.with(m.kinds, false)
	rest.bridge = bridge
	return rest, nil
}
