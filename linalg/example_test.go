package linalg_test

import (
	"fmt"
	"log"

	"github.com/sbridge/sbridge/linalg"
)

func Example() {
	a := linalg.Square{N: 2, Data: []float64{5, 2, 2, 2}}
	factor, err := a.Cholesky()
	if err != nil {
		log.Fatal(err)
	}
	values, _ := a.Eigen()
	fmt.Printf("solution %.2f, eigenvalues %.2f\n", factor.Solve([]float64{9, 6}), values)
	// Output: solution [1.00 2.00], eigenvalues [6.00 1.00]
}
