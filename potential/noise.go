package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/rng"
)

// CommonNoise returns a copy of m whose noise depends on the stream alone, and not on the
// model or the starts. With these common random numbers, the difference between two draws
// comes only from their models and starts. Chained draws then need a stream each.
func (m *Model) CommonNoise() *Model {
	common := *m
	common.fingerprint = nil
	return &common
}

// noise returns the random numbers of a block: a fork of the caller's stream that is the
// model's own, in which a row lies at its number plus the hash of its start. So no two
// models, and no two starts, share their noise.
func (m *Model) noise(stream rng.Stream, rows []float64, arena *block.Arena) rng.Stream {
	if m.fingerprint == nil {
		return stream
	}
	if stream = stream.Fork(m.fingerprint()); len(rows) == 0 {
		return stream
	}
	starts := m.rows(rows)
	picked := arena.Words(kernel.Pad(starts.Rows))
	clear(picked[starts.Rows:])
	for i := range starts.Rows {
		picked[i] = uint64(i) + block.Hash(starts.Row(i))
	}
	return stream.Pick(picked)
}

// newFingerprint hashes what a model file holds of the frame, the process and the mixture.
// It keeps about seven digits of each number, so that a model which was computed on two
// targets almost always has one fingerprint.
func (m *Model) newFingerprint() uint64 {
	const dropped = 29 // bits
	p := m.bridge.process
	numbers := slices.Concat(m.frame.Center, m.frame.Scale, p.M, p.Sigma.Diag().Data, []float64{p.B, p.T})
	for _, c := range m.bridge.mixture {
		numbers = append(append(append(numbers, c.LogWeight), c.Mean...), c.Covariance.Diag().Data...)
	}
	for i, v := range numbers {
		numbers[i] = math.Float64frombits((math.Float64bits(v) + 1<<(dropped-1)) >> dropped << dropped)
	}
	return block.Hash(numbers)
}
