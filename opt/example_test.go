package opt_test

import (
	"context"
	"fmt"

	"github.com/sbridge/sbridge/opt"
)

func Example() {
	rosenbrock := opt.Problem{Func: func(gradient, x []float64) float64 {
		along, across := 1-x[0], x[1]-x[0]*x[0]
		if gradient != nil {
			gradient[0], gradient[1] = -2*along-400*x[0]*across, 200*across
		}
		return along*along + 100*across*across
	}}
	result := opt.LBFGS(context.Background(), rosenbrock, []float64{-1.2, 1}, opt.Settings{})
	fmt.Printf("%v at %.4f\n", result.Stop, result.X)
	// Output: converged at [1.0000 1.0000]
}
