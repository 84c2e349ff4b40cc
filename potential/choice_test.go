package potential_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/rng"
)

// The components are so thin that a draw shows which one it came from. Starts of every
// size, at horizons on both sides of the short cut, must pick the one that the tilted
// weights give to their level.
func TestEveryStartGetsItsOwnWeights(t *testing.T) {
	const n, d, endFork = 4000, 3, 2
	starts, ends, levels := normals(n, d), make([]float64, n*d), make([]float64, n)
	for i := range starts {
		starts[i] *= math.Pow(3, float64(i/d%8))
	}
	rng.New(7).Fork(endFork).Uniforms(levels)
	for _, horizon := range []float64{1, 4, 6, 9} {
		for _, k := range []int{1, 2, 9} {
			model := plainModel(ou.Isotropic(d, 1, 0.5, 2, horizon), mixtureOf(d, k, 2, 1e-12, k == 2))
			check(t, model.CommonNoise().Transport(ends, starts, rng.New(7)))
			want := linalg.New(n, d)
			for i, level := range levels {
				for _, c := range model.Bridge().EndLaw(starts[i*d:][:d]) {
					copy(want.Row(i), c.Mean)
					if level -= math.Exp(c.LogWeight); level < 0 {
						break
					}
				}
			}
			expect.Near(t, fmt.Sprintf("T = %g, K = %d", horizon, k), ends, want.Data, 1e-4)
		}
	}
}
