package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
)

func random(rows, cols int) Matrix {
	m, source := New(rows, cols), rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	for i := range m.Data {
		m.Data[i] = source.NormFloat64()
	}
	return m
}

// withSpectrum returns a full matrix with the given eigenvalues, turned by three reflections.
func withSpectrum(values ...float64) Square {
	n, s := len(values), Diagonal(values).Full()
	for i := range 3 {
		v := random(3, n).Row(i)
		s = Scalar(n, 1).Full().AddOuter(-2/Dot(v, v), v, v).Sandwich(s)
	}
	return s
}

func powers(n int, last float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.Pow(last, float64(i)/float64(n-1))
	}
	return values
}

func hilbert(n int) Square {
	s := Scalar(n, 0).Full()
	for i := range s.Data {
		s.Data[i] = 1 / float64(i/n+i%n+1)
	}
	return s
}

var definite = map[string]Square{
	"one entry":       {1, []float64{3}},
	"diagonal":        Diagonal([]float64{2, 1e-9, 5}),
	"ill-conditioned": withSpectrum(powers(40, 1e-13)...),
	"repeated":        withSpectrum(2, 2, 2, 2, 1, 1, 1),
	"Hilbert":         hilbert(10),
	"graded down":     Diagonal(powers(6, 1e-40)).Sandwich(withSpectrum(powers(6, 0.1)...)),
	"graded up":       Diagonal(powers(6, 1e40)).Sandwich(withSpectrum(powers(6, 0.1)...)),
	"huge":            hilbert(4).Scale(1e300),
	"tiny":            hilbert(4).Scale(1e-290),
}

// checkProduct compares l·lᵀ with s in the scale of each entry, so that small rows count as much as large ones.
func checkProduct(t *testing.T, name string, l Matrix, s Square) {
	t.Helper()
	for i := range s.N {
		for j := range s.N {
			expect.Value(t, name, Dot(l.Row(i), l.Row(j)), s.At(i, j), 1e-12*math.Sqrt(s.At(i, i))*math.Sqrt(s.At(j, j)))
		}
	}
}

func TestFactorsOfDefiniteMatrices(t *testing.T) {
	for name, s := range definite {
		c, err := s.Cholesky()
		pivoted, pivotedErr := s.PivotedCholesky(0)
		if err != nil || pivotedErr != nil {
			t.Fatal(name, err, pivotedErr)
		}
		checkProduct(t, name, c.L.Matrix(), s)
		checkProduct(t, name+", pivoted", pivoted, s)
		b := s.MulVec(random(1, s.N).Data)
		for i, v := range s.MulVec(c.Solve(b)) {
			expect.Value(t, name+": solved", v, b[i], 1e-12*math.Sqrt(s.At(i, i))*math.Sqrt(s.Trace()))
		}
		expect.Near(t, name+": whitener", c.Whitener().Times(c.L).Full().Data, Scalar(s.N, 1).Full().Data, 1e-8)
	}
}

func TestInverseAndDeterminantOfHilbert(t *testing.T) {
	c, _ := hilbert(3).Cholesky()
	expect.Near(t, "inverse", c.Inverse().Data, []float64{9, -36, 30, -36, 192, -180, 30, -180, 180}, 1e-10)
	for _, scale := range []float64{1, 1e300, 1e-300} {
		c, _ = hilbert(3).Scale(scale).Cholesky()
		expect.Value(t, "log det", c.LogDet(), 3*math.Log(scale)-math.Log(2160), 1e-11)
	}
}

func TestSingularMatricesHaveRoots(t *testing.T) {
	for _, size := range [][2]int{{2, 1}, {5, 0}, {6, 3}, {30, 29}, {40, 7}} {
		for _, scale := range []float64{1, 1e200, 1e-200} {
			n, rank := size[0], size[1]
			s := Diagonal(powers(n, 1e-12)).Sandwich(Dense(random(n, rank).TimesT(random(n, rank)))).Scale(scale)
			l, err := s.PivotedCholesky(1e-12)
			root, rootErr := s.Root()
			if err != nil || rootErr != nil || l.Cols != rank {
				t.Fatalf("%v at scale %g: rank %d, errors %v and %v", size, scale, l.Cols, err, rootErr)
			}
			checkProduct(t, "pivoted", l, s)
			checkProduct(t, "root", root.Matrix(), s)
		}
	}
}

func TestCholeskyTellsSingularFromIllConditioned(t *testing.T) {
	for _, scale := range []float64{1e-100, 1, 3, 1e100} {
		if _, err := (Square{2, []float64{2, 0.5, 0.5, 0.125}}).Scale(scale).Cholesky(); err != ErrNotPositiveDefinite {
			t.Errorf("a singular matrix times %g: error %v", scale, err)
		}
		if _, err := (Square{2, []float64{1, 1 - 1e-14, 1 - 1e-14, 1}}).Scale(scale).Cholesky(); err != nil {
			t.Errorf("a matrix of condition 2e14 times %g: %v", scale, err)
		}
	}
}

func TestIndefiniteMatricesAreRefused(t *testing.T) {
	for _, data := range [][]float64{
		{1, -1}, {1, math.NaN()}, {1, math.Inf(1)}, {1, 2, 2, 1}, {0, 1, 1, 0}, {1, 1, 1, 0}, {1, 0, 0, -1e-30},
		{1e200, 2e200, 2e200, 1e200}, {1, 0, 0, math.Inf(1)}, {1, math.NaN(), math.NaN(), 1},
	} {
		_, err := Square{2, data}.Cholesky()
		if _, rootErr := (Square{2, data}).Root(); err != ErrNotPositiveDefinite || rootErr != ErrIndefinite {
			t.Errorf("%v: errors %v and %v", data, err, rootErr)
		}
	}
	if (Square{2, []float64{1e200, 1e199, 0, 1e200}}).IsSymmetric() {
		t.Error("a huge triangular matrix counts as symmetric")
	}
}

func TestEigenRebuildsTheMatrix(t *testing.T) {
	for name, s := range definite {
		values, vectors := s.Eigen()
		expect.Near(t, name+": orthonormal", vectors.Times(vectors.T()).Full().Data, Scalar(s.N, 1).Full().Data, 1e-13)
		expect.Near(t, name+": rebuilt", vectors.T().Sandwich(Diagonal(values)).Data, s.Data, 1e-14*s.Trace())
	}
}

func TestEigenFindsKnownValues(t *testing.T) {
	for _, want := range [][]float64{{1, -1}, {0, 0, 0}, {3, 3, 3, 0, 0, -2, -2}, {1 + 1e-12, 1, 1 - 1e-12}, powers(90, 1e-20)} {
		got, _ := withSpectrum(want...).Eigen()
		expect.Near(t, "eigenvalues", got, want, 1e-14)
	}
	got, _ := Square{2, []float64{2e-310, 1e-310, 1e-310, 2e-310}}.Eigen()
	expect.Near(t, "subnormal eigenvalues", got, []float64{3e-310, 1e-310}, 1e-320)
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		if got, _ := (Square{2, []float64{1, bad, bad, 1}}).Eigen(); Finite(got...) {
			t.Errorf("an entry of %g gave the values %v", bad, got)
		}
	}
}

func TestPencilDiagonalisesBoth(t *testing.T) {
	grade := Diagonal(powers(5, 1e-20))
	for _, a := range []Square{Diagonal(powers(5, 9)), withSpectrum(powers(5, 1e-4)...)} {
		for _, b := range []Square{Diagonal(powers(5, 0.1)), withSpectrum(1, 1, 0, 0, -1), a} {
			a, b := grade.Sandwich(a), grade.Sandwich(b)
			c, _ := a.Cholesky()
			values, w := c.Pencil(b)
			expect.Near(t, "WAWᵀ", w.Sandwich(a).Full().Data, Scalar(5, 1).Full().Data, 1e-11)
			expect.Near(t, "WBWᵀ", w.Sandwich(b).Full().Data, Diagonal(values).Full().Data, 1e-11*slices.Max(values))
		}
	}
}

func TestDiagonalAgreesWithFull(t *testing.T) {
	x, other := random(1, 30).Data, withSpectrum(powers(30, 5)...)
	results := func(s Square) []float64 {
		c, _ := s.Cholesky()
		root, _ := s.Root()
		all := slices.Concat(s.MulVec(x), c.Solve(x), []float64{s.Trace(), s.Quad(x), s.Inner(s), s.Inner(other), c.LogDet()})
		for _, r := range []Square{
			root, c.Inverse(), c.Whitener(), s.T(), s.Add(2, s), s.Add(2, other), s.Times(s), s.Times(other),
			other.Times(s), s.Sandwich(other), other.Sandwich(s), s.AddOuter(3, x, x).Diag(),
		} {
			all = append(all, r.Full().Data...)
		}
		return all
	}
	s := Diagonal(powers(30, 0.2))
	expect.Near(t, "results", results(s), results(s.Full()), 1e-12)
}

func TestProductsOfViews(t *testing.T) {
	for _, n := range []int{1, 3, 13, 33} {
		a, b := random(n+2, 50).RowRange(1, n+1).ColRange(2, n+4), random(n+2, 45).ColRange(3, n+8)
		var want []float64
		for i := range a.Rows {
			want = append(want, b.T().MulVec(a.Row(i))...)
		}
		expect.Near(t, "Times", a.Times(b).Data, want, 1e-12)
		expect.Near(t, "TimesT", a.TimesT(b.T()).Data, want, 1e-12)
	}
}

func TestMismatchedSizesPanic(t *testing.T) {
	expect.Panic(t, "Dot", func() { Dot(make([]float64, 2), make([]float64, 3)) })
	expect.Panic(t, "Times", func() { New(2, 3).Times(New(2, 2)) })
	expect.Panic(t, "TimesT", func() { New(2, 2).TimesT(New(2, 3)) })
	expect.Panic(t, "Apply", func() { Scalar(3, 1).Apply(New(2, 2), New(2, 2)) })
	expect.Panic(t, "View", func() { View(make([]float64, 5), 2) })
	expect.Panic(t, "RowRange", func() { New(2, 2).RowRange(1, 3) })
}
