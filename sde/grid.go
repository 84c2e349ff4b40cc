package sde

import "math"

// A Grid places time steps on [0, T] so that T − t + Offset falls geometrically. It
// suits a drift that stiffens like 1/(T − t + Offset), as that of a bridge to a sharp
// target does. An Offset much larger than T gives even steps. One too small to add
// to T, or zero, counts as 2⁻⁴⁴·T.
type Grid struct {
	T, Offset float64
}

func (g Grid) offset() float64 { return min(max(g.Offset, 0x1p-44*g.T), 0x1p60*g.T) }

// Depth returns the number of times that the step shrinks by a factor of e between 0 and t.
func (g Grid) Depth(t float64) float64 { return math.Log1p(t / (g.T - t + g.offset())) }

// Times returns the ends of the steps from one time to a later one, of which the last
// is exactly to. They number their share of the given steps on all of [0, T], and at least one.
func (g Grid) Times(from, to float64, steps int) []float64 {
	lo, hi, perStep := g.Depth(from), g.Depth(to), g.Depth(g.T)/float64(steps)
	n := max(1, int(math.Round(hi/perStep)-math.Round(lo/perStep)))
	times := make([]float64, n)
	for i := range times {
		times[i] = min(to, -(g.T+g.offset())*math.Expm1(-lo-(hi-lo)*float64(i+1)/float64(n)))
	}
	times[n-1] = to
	return times
}
