package theory

import (
	"math"

	"github.com/sbridge/sbridge/linalg"
)

// meanOf returns the mean of independent values, and its standard error.
func meanOf(values []float64) (mean, standardError float64) {
	n, squares := float64(len(values)), 0.0
	for _, v := range values {
		mean += v / n
	}
	for _, v := range values {
		squares += square(v - mean)
	}
	return mean, math.Sqrt(squares / (n * (n - 1)))
}

// quantile interpolates between ascending values.
func quantile(sorted []float64, p float64) float64 {
	whole, part := math.Modf(p * float64(len(sorted)-1))
	i := int(whole)
	return sorted[i] + part*(sorted[min(i+1, len(sorted)-1)]-sorted[i])
}

// slopeWeights returns the w for which w·y is the least-squares slope of y against x.
func slopeWeights(x []float64) []float64 {
	mean, _ := meanOf(x)
	w := mapped(x, func(v float64) float64 { return v - mean })
	return linalg.Scale(1/linalg.Dot(w, w), w)
}

func logs[T int | float64](x []T) []float64 {
	return mapped(x, func(v T) float64 { return math.Log(float64(v)) })
}

func mapped[T any](x []T, f func(T) float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = f(v)
	}
	return y
}
