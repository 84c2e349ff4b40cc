package potential

import (
	"cmp"
	"errors"
	"slices"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// averagedPaths is how many paths stand for all those from one start. Their mean is off by
// a 16th of the spread of one, and a probability by at most 0.03, as standard errors.
const averagedPaths = 256

// averagePaths sets each row of dst to a mean over paths from that row of starts. add gets a copy
// of the start for each path, and adds their values to sum. Every start has the same stream, so
// its result does not depend on its place.
func (m *Model) averagePaths(dst, starts []float64, add func(sum, copies []float64, stream rng.Stream) error) error {
	n := m.count(starts)
	faults := make([]error, n)
	clear(dst)
	parallel.For(n, func(i int) {
		sum := share(dst, i, i+1, n)
		faults[i] = add(sum, slices.Repeat(m.rows(starts).Row(i), averagedPaths), rng.New(0))
		if fault, ok := errors.AsType[*RowError](faults[i]); ok {
			fault.Row = i
		}
		copy(sum, linalg.Scale(1.0/averagedPaths, sum))
	})
	return cmp.Or(faults...)
}
