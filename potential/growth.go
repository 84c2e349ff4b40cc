package potential

import (
	"errors"
	"math"

	"github.com/sbridge/sbridge/internal/block"
)

// ErrNoGrowth reports a request for growth from a model that keeps the proportions of its source.
var ErrNoGrowth = errors.New("the model was not fitted with a relaxed source, so no start grows or shrinks")

// A Growth gives the factor on the mass of a start x, in a bridge whose source was relaxed:
//
//	exp(Offset + Exponent·log 𝒯_T[e^ψ](x)).
type Growth struct{ Exponent, Offset float64 }

// Growth sets dst[i] to the factor by which the population at row i of starts grows on its way
// to the target. Its mean over the source is 1.
func (m *Model) Growth(dst, starts []float64) error {
	if m.Fit == nil || m.Fit.Growth == nil || m.latent {
		return ErrNoGrowth
	}
	checkLength(len(dst), m.count(starts))
	return m.run(&job{n: len(dst), dst: dst, from: starts}, 0, func(m *Model, j job, _ *block.Arena) {
		m.bridge.LogSemigroup(j.dst, m.frame.Encode(j.from), m.bridge.process.T)
		for i, log := range j.dst {
			j.dst[i] = math.Exp(m.Fit.Growth.Offset + m.Fit.Growth.Exponent*log)
		}
	})
}
