package table

import (
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/parallel"
)

const benchRows, benchWidth = 100_000, 10

func benchValues() []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, benchRows*benchWidth)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

func reportPerValue(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/(benchRows*benchWidth), "ns/value")
}

func BenchmarkRead(b *testing.B) {
	values := benchValues()
	narrow, short := make([]float32, len(values)), make([]float64, len(values))
	for i, x := range values {
		narrow[i], short[i] = float32(x), math.Round(1e4*x)/1e3
	}
	for _, c := range []struct{ name, file string }{
		{"csv", encode(b, Layout{Width: benchWidth}, values)},
		{"short", encode(b, Layout{Width: benchWidth}, short)},
		{"float64", encode(b, Layout{Format: NPY, Width: benchWidth}, values)},
		{"float32", npyFile("<f4", "False", "100000, 10", narrow)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				r, err := Open(strings.NewReader(c.file), "f", Options{Size: int64(len(c.file))})
				if err == nil {
					err = parallel.Pipeline(func(c *Chunk) (bool, error) { return r.Cut(c, 0) }, r.Parse, func(*Chunk) error { return nil })
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			reportPerValue(b)
		})
	}
}

func BenchmarkEncodeCSV(b *testing.B) {
	values := benchValues()
	w, _ := NewWriter(io.Discard, Layout{Width: benchWidth})
	var block Block
	for b.Loop() {
		w.Encode(&block, 0, values, nil)
	}
	reportPerValue(b)
}
