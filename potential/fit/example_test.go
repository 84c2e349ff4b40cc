package fit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// Learn the law of a table with two clusters, and score a row in one and a row between them.
func ExampleLearn() {
	rows := linalg.New(4000, 2)
	rng.New(1).Normals(rows)
	for i := 0; i < rows.Rows; i += 2 {
		rows.Row(i)[0] += 10
	}
	result, err := fit.Learn(context.Background(), fit.Table{Rows: rows.Data, Width: 2}, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	scores := make([]potential.Score, 2)
	if err := result.Model.Score(scores, []float64{10, 0, 5, 0}); err != nil {
		log.Fatal(err)
	}
	fmt.Println("components:", len(result.Model.Bridge().Mixture()))
	fmt.Println("unusual:", scores[0].Tail < 0.01, scores[1].Tail < 0.01)
	// Output:
	// components: 2
	// unusual: false true
}

// Learn to undo a sensor's gain and offset, from two unpaired sets of readings.
func ExampleLearn_twoTables() {
	healthy, drifted := make([]float64, 5000), make([]float64, 5000)
	rng.New(1).Normals(linalg.View(healthy, 1))
	rng.New(2).Normals(linalg.View(drifted, 1))
	for i, v := range drifted {
		drifted[i] = 2*v + 20
	}
	options := fit.Options{From: &fit.Table{Rows: drifted, Width: 1}, Eps: 0.01}
	result, err := fit.Learn(context.Background(), fit.Table{Rows: healthy, Width: 1}, options)
	if err != nil {
		log.Fatal(err)
	}
	corrected := make([]float64, 2)
	if err := result.Model.Mean(corrected, []float64{18, 22}, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", corrected)
	// Output: [-1.0 1.0]
}
