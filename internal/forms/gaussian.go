package forms

import (
	"math"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// Spread returns the mean and the covariance of the points that were summed.
func (s Sums) Spread() (mean []float64, covariance linalg.Square) {
	mean = linalg.Scale(1/s.Mass, s.First)
	return mean, s.Second.Scale(1/s.Mass).AddOuter(-1, mean, mean)
}

// Add returns the sums of s plus c times those of t.
func (s Sums) Add(c float64, t Sums) Sums {
	sum := Sums{Mass: s.Mass + c*t.Mass, First: linalg.Add(s.First, c, t.First), Second: s.Second.Add(c, t.Second)}
	if len(s.Counts) > 0 {
		sum.Counts = linalg.Add(s.Counts, c, t.Counts)
	}
	return sum
}

// Add returns the form q + r.
func (q Quadratic) Add(r Quadratic) Quadratic {
	return Quadratic{q.Const + r.Const, linalg.Add(q.Linear, 1, r.Linear), q.Square.Add(1, r.Square)}
}

// LogPeak returns the logarithm of the height of a Gaussian density in d dimensions,
// given that of the determinant of its covariance.
func LogPeak(d int, logDet float64) float64 { return -(float64(d)*math.Log(2*math.Pi) + logDet) / 2 }

// Table returns the coefficients of some forms, one in each row.
func (l Layout) Table(rows int, form func(k int) Quadratic) linalg.Matrix {
	coef := linalg.New(rows, l.Size())
	l.Each(rows, func(k int) { l.Pack(coef.Row(k), form(k)) })
	return coef
}

// Each calls task for each of k forms, on every processor if they are large enough to repay that.
func (l Layout) Each(k int, task func(k int)) {
	parallel.Ranges(k, 1+4096/(l.Size()+32), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			task(i)
		}
	})
}

// Cumulant returns the logarithm of the mass that a weighted Gaussian has once it is
// multiplied by e^(u·y), as a form in u.
func Cumulant(logWeight float64, mean []float64, covariance linalg.Square) Quadratic {
	return Quadratic{logWeight, mean, covariance}
}
