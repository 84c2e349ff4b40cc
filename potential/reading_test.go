package potential_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

// overReadings visits each call for one reading, on models of 8 columns, 16 components and 64 prototypes.
func overReadings(t testing.TB, visit func(name string, call func() error)) {
	mapped := potential.Kind{Map: skew, Step: 0.01}
	state := potential.Kind{Levels: colour.Levels, Probabilities: slices.Repeat(colour.Probabilities, 6)[:16]}
	for _, full := range []bool{false, true} {
		for _, model := range []*potential.Model{
			lawOf(mixtureOf(8, 16, 1, 0.3, full)),
			must(lawOf(mixtureOf(7, 16, 1, 0.3, full)).WithKinds(append(slices.Repeat([]potential.Kind{mapped}, 7), state))),
		} {
			model.Fit = recordWithDetector(sample(t, model, 64))
			name := fmt.Sprintf("full=%t/mapped=%t/", full, model.Latent())
			score, explanation, spare := make([]potential.Score, 1), make([]potential.Explanation, 1), make([]float64, 8)
			visit(name+"Sample", func() error { return model.Sample(spare, rng.New(1)) })
			for _, gaps := range []int{0, 2} {
				row := sample(t, model, 1)
				copy(row[2:], slices.Repeat(list(gap), gaps))
				visit(fmt.Sprint(name, "gaps=", gaps, "/Score"), func() error { return model.Score(score, row) })
				visit(fmt.Sprint(name, "gaps=", gaps, "/Explain"), func() error { return model.Explain(explanation, spare, row) })
			}
		}
	}
}

// recordWithDetector takes rows of 8 columns as prototypes, but for the last column.
func recordWithDetector(rows []float64) *potential.Record {
	quantiles := potential.Quantiles{Probabilities: list(0.01, 0.5, 0.99), Scores: list(-20, -10, -1)}
	d := &potential.Detector{Center: make([]float64, 8), Scale: list(1, 1, 1, 1, 1, 1, 1, 0), Variance: 1, Closenesses: quantiles, Ranks: []potential.Quantiles{quantiles}}
	for row := range slices.Chunk(rows, 8) {
		d.Prototypes, d.Shares = append(d.Prototypes, row[:7]), append(d.Shares, 8/float64(len(rows)))
	}
	return &potential.Record{HeldOut: &quantiles, Detector: d}
}

func TestOneReadingAllocatesNothing(t *testing.T) {
	overReadings(t, func(name string, call func() error) {
		least := math.Inf(1) // of several calls, since the race detector makes a sync.Pool drop items
		for range 30 {
			least = min(least, testing.AllocsPerRun(1, func() { check(t, call()) }))
		}
		if least > 0 {
			t.Errorf("%s: %v allocations", name, least)
		}
	})
}

func BenchmarkReading(b *testing.B) {
	overReadings(b, func(name string, call func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := call(); err != nil {
					b.Fatal(err)
				}
			}
		})
	})
}
