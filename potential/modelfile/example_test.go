package modelfile_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/sbridge/sbridge/potential/modelfile"
)

// This bridge is Brownian motion with its end point tilted towards 5.
func Example() {
	model, err := modelfile.Read(strings.NewReader(`{
		"format": "sbridge", "version": 1,
		"frame":   {"center": [0], "scale": [1]},
		"process": {"b": 0, "m": [0], "sigma": [0.1], "T": 1},
		"source":  "sample",
		"mixture": {"log_weights": [0], "means": [[5]], "variances": [[0.1]]}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	ends := make([]float64, 3)
	if err := model.Mean(ends, []float64{-1, 0, 1}, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", ends)

	var saved strings.Builder
	if err := modelfile.Write(&saved, model); err != nil {
		log.Fatal(err)
	}
	_, err = modelfile.Read(strings.NewReader(strings.Replace(saved.String(), "[5]", "[5, 6]", 1)))
	fmt.Println(err)
	// Output:
	// [4.00 5.00 6.00]
	// mixture.means[0]: has 2 entries, not 1
}
