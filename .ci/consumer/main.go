// Consumer does the main job through the public packages. .ci/install builds it as a
// module of its own.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/modelfile"
	"github.com/sbridge/sbridge/rng"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	const n, width = 2000, 2
	rows, random := make([]float64, n*width), rng.New(1).Rand()
	for i := range rows {
		rows[i] = 10*float64(random.IntN(2)) + random.NormFloat64()
	}
	result, err := fit.Learn(context.Background(), fit.Table{Rows: rows, Width: width}, fit.Options{})
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := modelfile.Write(&file, result.Model); err != nil {
		return err
	}
	model, err := modelfile.Read(&file)
	if err != nil {
		return err
	}
	drawn, scores := make([]float64, n*width), make([]potential.Score, n)
	if err := model.Sample(drawn, rng.New(2)); err != nil {
		return err
	}
	if err := model.Score(scores, drawn); err != nil {
		return err
	}
	mean, want := 0.0, -math.Log(4*2*math.Pi*math.E) // four Gaussians of unit variance, far apart
	for _, s := range scores {
		mean += s.LogDensity / n
	}
	fmt.Printf("the draws have the mean log-density %.3f, and the law has %.3f\n", mean, want)
	if !(math.Abs(mean-want) <= 0.12) {
		return fmt.Errorf("that is off by %.3f", mean-want)
	}
	return nil
}
