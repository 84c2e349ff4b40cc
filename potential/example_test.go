package potential_test

import (
	"fmt"
	"log"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

// A bridge from N(0, 1) to two modes, written by hand. Package fit learns one from rows.
func Example() {
	bridge, err := potential.NewBridge(ou.Isotropic(1, 0, 0, 0.5, 1), potential.Mixture{
		{Mean: []float64{-2}, Covariance: linalg.Scalar(1, 0.1)},
		{Mean: []float64{2}, Covariance: linalg.Scalar(1, 0.1)},
	})
	if err != nil {
		log.Fatal(err)
	}
	model, err := potential.NewModel(potential.IdentityFrame(1), bridge, potential.NormalStart)
	if err != nil {
		log.Fatal(err)
	}
	ends, scores := make([]float64, 2), make([]potential.Score, 2)
	if err := model.Transport(ends, []float64{-1, 1}, rng.New(1)); err != nil {
		log.Fatal(err)
	}
	if err := model.Score(scores, []float64{2, 0}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("−1 and 1 go to %.2f\n", ends)
	fmt.Printf("log-density %.2f at a mode, %.2f between them\n", scores[0].LogDensity, scores[1].LogDensity)
	// Output:
	// −1 and 1 go to [-1.92 1.79]
	// log-density -0.63 at a mode, -21.02 between them
}
