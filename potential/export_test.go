package potential

import (
	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/rng"
	"github.com/sbridge/sbridge/sde"
)

func (m *Model) Grid() sde.Grid { return m.grid() }

// Levels returns the uniform numbers by which Transport picks a component for each start.
func (m *Model) Levels(starts []float64, stream rng.Stream) []float64 {
	levels := make([]float64, m.count(starts))
	m.noise(&job{n: len(levels), from: starts, stream: stream}, new(block.Arena)).Fork(endFork).Uniforms(levels)
	return levels
}
