package rng_test

import (
	"fmt"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// Any row of a draw can be made without the rows before it.
func Example() {
	all, last := linalg.New(1000, 2), linalg.New(1, 2)
	rng.New(1).Normals(all)
	rng.New(1).Skip(999).Normals(last)
	fmt.Printf("%.4f %.4f\n", all.Row(999), last.Row(0))
	// Output: [0.2523 -1.0498] [0.2523 -1.0498]
}
