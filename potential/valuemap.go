package potential

import (
	"errors"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
)

// A Map is an increasing function from the values of a column to scores that are roughly
// standard normal. It is linear between its knots. Beyond them it goes on at the slope of the
// last segment, so that a far value stays far; towards a bound it bends into a logarithm, so
// that no score passes the bound.
type Map struct {
	Values []float64 // ascending
	Scores []float64 // never descending; a flat segment holds values that are never drawn
}

func (m *Map) validate(low, high float64) error {
	v, s, n := m.Values, m.Scores, len(m.Values)
	if n < 2 || len(s) != n || !ascends(v) || !linalg.Finite(s...) || !slices.IsSorted(s) || s[0] == s[1] || s[n-2] == s[n-1] || v[0] <= low || v[n-1] >= high {
		return errors.New("a map needs two or more knots inside the bounds, whose values ascend, and whose scores never descend and are not flat at either end")
	}
	return nil
}

// segment returns the knot that starts the segment which serves x.
func segment(knots []float64, x float64) int {
	at := 0
	for n := len(knots) - 1; n > 1; n -= n / 2 {
		passed := 0
		if knots[at+n/2] <= x { // as a factor, this compiles to no branch
			passed = 1
		}
		at += passed * (n / 2)
	}
	return at
}

// bend returns the outer knot that x lies beyond, and the bound on that side, if it has one.
func bend(knots []float64, x, low, high float64) (knot int, bound float64, ok bool) {
	if x < knots[0] {
		return 0, low, !math.IsInf(low, 0)
	}
	return len(knots) - 1, high, x > knots[len(knots)-1] && !math.IsInf(high, 0)
}

// score returns the score of a value that is strictly within the bounds, and the slope there.
func (m *Map) score(x, low, high float64) (score, slope float64) {
	i := segment(m.Values, x)
	slope = (m.Scores[i+1] - m.Scores[i]) / (m.Values[i+1] - m.Values[i])
	if knot, bound, ok := bend(m.Values, x, low, high); ok {
		room := m.Values[knot] - bound
		left := max((x-bound)/room, 1e-300)
		return m.Scores[knot] + slope*room*math.Log(left), slope / left
	}
	return m.Scores[i] + slope*(x-m.Values[i]), slope
}

// isStraight reports whether all from lo to hi lies between two neighbouring knots.
func (m *Map) isStraight(lo, hi float64) bool {
	i := segment(m.Values, lo)
	return m.Values[i] <= lo && hi <= m.Values[i+1]
}

// value is the inverse of score.
func (m *Map) value(score, low, high float64) float64 {
	i := segment(m.Scores, score)
	slope := (m.Values[i+1] - m.Values[i]) / (m.Scores[i+1] - m.Scores[i])
	if knot, bound, ok := bend(m.Scores, score, low, high); ok {
		room := m.Values[knot] - bound
		return bound + room*math.Exp(slope*(score-m.Scores[knot])/room)
	}
	return m.Values[i] + slope*(score-m.Scores[i])
}
