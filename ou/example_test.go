package ou_test

import (
	"fmt"

	"github.com/sbridge/sbridge/ou"
)

func Example() {
	process := ou.Isotropic(1, 1, 0, 2, 5) // dX = −X dt + √2 dW, up to time 5
	for _, t := range []float64{0.1, 1, 5} {
		mean, covariance := process.Transition([]float64{3}, t)
		fmt.Printf("t = %g: mean %.3f, variance %.3f\n", t, mean[0], covariance.At(0, 0))
	}
	// Output:
	// t = 0.1: mean 2.715, variance 0.181
	// t = 1: mean 1.104, variance 0.865
	// t = 5: mean 0.020, variance 1.000
}
