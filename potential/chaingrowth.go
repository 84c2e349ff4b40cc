package potential

import (
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// Growth sets dst[i] to the factor by which the population at row i of starts grows between two
// times. Its mean over the population is 1. Within a step, mass changes evenly with time. Across
// a snapshot, the steps' factors are multiplied along paths, and averaged as in Mean.
func (c *Chain) Growth(dst, starts []float64, from, to float64) error {
	checkLength(len(dst), c.steps[0].count(starts))
	r, err := c.newRoute(from, to)
	switch {
	case err != nil:
		return err
	case to < from:
		return fmt.Errorf("growth runs forwards in time, and %g is before %g", to, from)
	case to <= c.times[r.first+1]:
		return r.growth(dst, starts, rng.New(0))
	}
	return c.steps[0].averagePaths(dst, starts, func(sum, copies []float64, stream rng.Stream) error {
		factors := make([]float64, averagedPaths)
		err := r.growth(factors, copies, stream)
		sum[0] = kernel.Sum(factors)
		return err
	})
}

// growth sets dst[i] to the growth along one path from row i of starts.
func (r *route) growth(dst, starts []float64, stream rng.Stream) error {
	c, to, whole := r.chain, r.times[0], slices.Clone(dst)
	copy(dst, linalg.Scalar(len(dst), 1).Data)
	for k := r.first; k == r.first || c.times[k] < to; k++ {
		l, err := r.newLeg(k, starts, stream.Fork(uint64(k)))
		if err != nil {
			return err
		}
		if err := c.steps[k].Growth(whole, l.origins); err != nil {
			return err
		}
		before, after := c.fraction(k, r.from), c.fraction(k, to)
		for i, g := range whole {
			dst[i] *= (1 - after + after*g) / (1 - before + before*g)
		}
		starts = l.ends
	}
	return nil
}
