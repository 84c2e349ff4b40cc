// Package expect holds the checks that the tests of the numeric packages share.
package expect

import (
	"math"
	"testing"
)

// Near fails the test unless got and want have one length and differ by at most tolerance in every entry.
func Near(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d entries, want %d", what, len(got), len(want))
	}
	for i, v := range want {
		if !(math.Abs(got[i]-v) <= tolerance) {
			t.Errorf("%s: entry %d is %.15g, want %.15g ± %.2g", what, i, got[i], v, tolerance)
			return
		}
	}
}

// Value is Near for one number.
func Value(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.15g, want %.15g ± %.2g", what, got, want, tolerance)
	}
}

// Mean fails the test unless the mean of f(0), …, f(n−1), which are independent draws,
// is within 4.5 standard errors of want.
func Mean(t testing.TB, what string, n int, f func(i int) float64, want float64) {
	t.Helper()
	var sum, squares float64
	for i := range n {
		v := f(i) - want
		sum, squares = sum+v, squares+v*v
	}
	Value(t, what, want+sum/float64(n), want, 4.5*math.Sqrt(squares)/float64(n))
}

// Moments applies Mean to the first and second moments of some rows. The covariance is given in full.
func Moments(t testing.TB, what string, rows, mean, covariance []float64) {
	t.Helper()
	d := len(mean)
	for a := range d {
		Mean(t, what+": a mean", len(rows)/d, func(i int) float64 { return rows[i*d+a] }, mean[a])
		for b := range a + 1 {
			product := func(i int) float64 { return (rows[i*d+a] - mean[a]) * (rows[i*d+b] - mean[b]) }
			Mean(t, what+": a covariance", len(rows)/d, product, covariance[a*d+b])
		}
	}
}

// Panic fails the test unless f panics.
func Panic(t testing.TB, what string, f func()) {
	t.Helper()
	defer func() {
		if recover() == nil {
			t.Errorf("%s did not panic", what)
		}
	}()
	f()
}

// Long skips a test under -short, which is how the tests run on emulated processors.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}
