package modelfile

import (
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/linalg"
)

// A checker checks the sizes and signs of arrays. It keeps only the first error, since
// later ones may be its consequences, so a caller looks once, at the end.
type checker struct{ err error }

func (c *checker) fail(path, format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("%s: %s", path, fmt.Sprintf(format, args...))
	}
}

func (c *checker) length(path string, got, want int) {
	if got != want {
		c.fail(path, "has %d entries, not %d", got, want)
	}
}

// positive returns values, which must be n numbers above zero.
func (c *checker) positive(path string, values []float64, n int) []float64 {
	c.length(path, len(values), n)
	if i := slices.IndexFunc(values, func(x float64) bool { return x <= 0 }); i >= 0 {
		c.fail(path, "entry %d is %g; it must be positive", i+1, values[i])
	}
	return values
}

// matrix joins rows, which must each have n numbers.
func (c *checker) matrix(path string, rows [][]float64, n int) linalg.Matrix {
	for i, row := range rows {
		c.length(fmt.Sprintf("%s[%d]", path, i), len(row), n)
	}
	if c.err != nil || rows == nil {
		return linalg.Matrix{}
	}
	return linalg.View(slices.Concat(rows...), n)
}

// symmetric joins rows, which must make a symmetric n×n matrix.
func (c *checker) symmetric(path string, rows [][]float64, n int) linalg.Square {
	c.length(path, len(rows), n)
	s := linalg.Square{N: n, Data: c.matrix(path, rows, n).Data}
	if c.err == nil && !s.IsSymmetric() {
		c.fail(path, "is not symmetric")
	}
	return s
}
