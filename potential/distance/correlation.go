package distance

import (
	"math"
)

// correlationError returns half the difference between the correlations of u and v before and
// after the index split. A row in standard units moves a correlation r in proportion to
// uv − r(u² + v²)/2, so the variance of that over the pooled rows gives the floor.
func correlationError(u, v []float64, split int) Estimate {
	first, second, pooled := newMoments(u[:split], v[:split]), newMoments(u[split:], v[split:]), newMoments(u, v)
	if first.n < 2 || second.n < 2 {
		return unmeasured
	}
	variance := 0.0
	for i := range u {
		if x, y := (u[i]-pooled.meanU)*pooled.scaleU, (v[i]-pooled.meanV)*pooled.scaleV; !math.IsNaN(x + y) {
			influence := x*y - pooled.correlation*(x*x+y*y)/2
			variance += influence * influence
		}
	}
	variance *= (1/first.n + 1/second.n) / pooled.n
	e := Estimate{math.Abs(first.correlation - second.correlation), math.Sqrt(2 / math.Pi * variance), [2]int{int(first.n), int(second.n)}}
	if e.Value < correlationRounding && e.Floor < correlationRounding {
		e.Value, e.Floor = 0, 0
	}
	return e.times(0.5)
}

// correlationRounding is more than rounding leaves of the error and its floor, when one column is a multiple of the other.
const correlationRounding = 1e-10

// moments describe the rows in which two columns both have a value.
type moments struct {
	n, meanU, meanV float64
	scaleU, scaleV  float64 // one over the standard deviation, or 0 for a constant
	correlation     float64 // 0 with a constant
}

func newMoments(u, v []float64) (m moments) {
	for i := range u {
		if !math.IsNaN(u[i] + v[i]) {
			m.n, m.meanU, m.meanV = m.n+1, m.meanU+u[i], m.meanV+v[i]
		}
	}
	m.meanU, m.meanV = m.meanU/m.n, m.meanV/m.n
	var uu, uv, vv float64
	for i := range u {
		if x, y := u[i]-m.meanU, v[i]-m.meanV; !math.IsNaN(x + y) {
			uu, uv, vv = uu+x*x, uv+x*y, vv+y*y
		}
	}
	scale := func(squares, mean float64) float64 {
		if deviation := math.Sqrt(squares / m.n); deviation > m.n*rounding*mean {
			return 1 / deviation
		}
		return 0
	}
	m.scaleU, m.scaleV = scale(uu, m.meanU), scale(vv, m.meanV)
	m.correlation = uv / m.n * m.scaleU * m.scaleV
	return m
}
