package sde_test

import (
	"fmt"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
	"github.com/sbridge/sbridge/sde"
)

// Paths of dX = −X dt + 2 dW settle at the variance 2.
func Example() {
	paths := sde.Paths{X: linalg.New(1, 4000), Root: linalg.Scalar(1, 2), Stream: rng.New(1)}
	paths.Euler(func(dst, x linalg.Matrix, _ float64) {
		linalg.Scalar(1, -1).Apply(dst, x)
	}, sde.Grid{T: 4, Offset: 1}.Times(0, 4, 200))
	ends := paths.X.Row(0)
	fmt.Printf("%.1f\n", linalg.Dot(ends, ends)/4000)
	// Output: 2.0
}
