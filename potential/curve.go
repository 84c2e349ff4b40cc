package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
)

// A curve is a cubic spline for each of some paths through one step. Its knots are the
// path's two ends, and the means that the neighbouring steps lead to from those.
type curve struct {
	bend  float64
	times []float64   // of the knots, such that the step runs from 0 to 1
	knots [][]float64 // the rows at each of those times
}

const (
	// sideKnots is how many snapshots a spline looks beyond each end of its step. The pull of a
	// knot falls by a factor of about four with each.
	sideKnots = 2

	// leastKnotGap is the least time between knots, as a share of the step. Over a shorter
	// time, the sampling noise of two snapshots would pass for a great speed.
	leastKnotGap = 0.2

	// outerCurvature is the second derivative at an outer knot, as a share of that at the next.
	// At 0 a curve that goes on turning is flattened, and at 1 one that changes is overshot. On
	// ocean currents and a predator's cycle, 0 missed by 0.077 and 0.45, and 1 by 0.098 and 0.33.
	outerCurvature = 0.5
)

func (c *Chain) newCurve(k int, origins, ends []float64) (*curve, error) {
	s := &curve{bend: c.Bend, times: []float64{0, 1}, knots: [][]float64{origins, ends}}
	add := func(m *Model, rows []float64, snapshot int) ([]float64, error) {
		means, t := make([]float64, len(rows)), (c.times[snapshot]-c.times[k])/(c.times[k+1]-c.times[k])
		if at, _ := slices.BinarySearch(s.times, t); math.Abs(t-s.times[max(0, at-1)]) >= leastKnotGap {
			s.times, s.knots = slices.Insert(s.times, at, t), slices.Insert(s.knots, at, means)
		}
		return means, m.Mean(means, rows, 1)
	}
	var err error
	for i := 1; i <= sideKnots && c.Bend != 0 && err == nil; i++ {
		if k-i >= 0 {
			origins, err = add(c.backward[k-i], origins, k-i)
		}
		if k+i < len(c.steps) && err == nil {
			ends, err = add(c.steps[k+i], ends, k+i+1)
		}
	}
	return s, err
}

// departure returns the bend times the spline's distance from the chord, at a fraction f of the step:
//
//	−f(1 − f)((2 − f)·M₀ + (1 + f)·M₁)/6,
//
// where M₀ and M₁ are the second derivatives at its ends. Those at the inner knots solve
// A·M = (the change of slope at each), so the departure is a weighted sum of those changes.
func (s *curve) departure(f float64) []float64 {
	sum, inner := make([]float64, len(s.knots[0])), len(s.times)-2
	if inner == 0 {
		return sum
	}
	pull := func(knot float64) float64 { // the factor on the second derivative at that time
		if knot != 0 && knot != 1 {
			return 0
		}
		return -s.bend * f * (1 - f) * (2 - math.Abs(f-knot)) / 6
	}
	a, wanted := linalg.New(inner, inner), make([]float64, inner)
	for i := range inner {
		t := s.times[i : i+3]
		a.Row(i)[i] = (t[2] - t[0]) / 3
		wanted[i] = pull(t[1])
		if i > 0 {
			a.Row(i)[i-1] = (t[1] - t[0]) / 6
		}
		for _, side := range []int{i, i + 2} {
			if side == 0 || side == inner+1 {
				a.Row(i)[i] += outerCurvature * math.Abs(s.times[side]-t[1]) / 6
				wanted[i] += outerCurvature * pull(s.times[side])
			}
		}
	}
	for i, weight := range must(linalg.Dense(a).Cholesky()).Solve(wanted) {
		for _, side := range []int{i, i + 2} {
			linalg.AddTo(sum, weight/math.Abs(s.times[side]-s.times[i+1]), linalg.Add(s.knots[side], -1, s.knots[i+1]))
		}
	}
	return sum
}

// unbend takes rows at the route's first time, which is within a step. It returns the rows of the
// straight bridge that bend to them, and where those were on average when the step began.
func (r *route) unbend(rows []float64) (straight, origins []float64, err error) {
	// Each round corrects by a share of the miss, since whole corrections can overshoot for ever.
	const rounds, share = 8, 0.6
	c := r.chain
	straight, origins = slices.Clone(rows), make([]float64, len(rows))
	ends := make([]float64, len(rows))
	for round := 0; ; round++ {
		if err := r.back.Mean(origins, straight, 1); err != nil || round == rounds || c.Bend == 0 {
			return straight, origins, err
		}
		if err := r.onward.Mean(ends, straight, 1); err != nil {
			return nil, nil, err
		}
		s, err := c.newCurve(r.first, origins, ends)
		if err != nil {
			return nil, nil, err
		}
		bent := linalg.Add(straight, 1, s.departure(c.fraction(r.first, r.from)))
		linalg.AddTo(straight, share, linalg.Add(rows, -1, bent))
	}
}
