package fit

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// peak returns the multiply-adds a second that all processors can do together.
func peak() float64 {
	done, start := make([]float64, runtime.GOMAXPROCS(0)), time.Now()
	parallel.For(len(done), func(i int) { done[i] = kernel.Peak(10_000_000) })
	return kernel.Sum(done) / time.Since(start).Seconds()
}

// BenchmarkPass times the fit's pass over a table, as a share of the multiply-add peak.
func BenchmarkPass(b *testing.B) {
	for _, c := range []struct {
		d, k int
		kind forms.Kind
	}{
		{2, 25, forms.Diagonal}, {7, 16, forms.Diagonal}, {8, 16, forms.Diagonal}, {50, 16, forms.Diagonal}, {50, 17, forms.Diagonal},
		{200, 16, forms.Diagonal}, {512, 50, forms.Diagonal}, {16, 16, forms.Full}, {17, 16, forms.Full}, {50, 16, forms.Full},
	} {
		layout, table := forms.Layout{Dim: c.d, Kind: c.kind}, linalg.New(20_000, c.d)
		coef := linalg.New(c.k, layout.Size())
		rng.New(1).Normals(table)
		rng.New(2).Normals(coef)
		rows := rowset.New(table, nil)
		b.Run(fmt.Sprintf("d=%d/K=%d/features=%d", c.d, c.k, layout.Size()), func(b *testing.B) {
			for b.Loop() {
				rows.Sweep(layout, coef, false)
			}
			rate := 2 * float64(table.Rows) * float64(len(coef.Data)) * float64(b.N) / b.Elapsed().Seconds()
			b.ReportMetric(100*rate/peak(), "%peak")
		})
	}
}

func BenchmarkLearn(b *testing.B) {
	for _, d := range []int{2, 17, 200} {
		table := linalg.New(20_000, d)
		rng.New(1).Normals(table)
		for i := range table.Rows {
			table.Row(i)[i%10%d] += float64(6 * (1 + i%10/d)) // ten clusters
		}
		b.Run(fmt.Sprintf("d=%d", d), func(b *testing.B) {
			for b.Loop() {
				if _, err := Learn(b.Context(), Table{Rows: table.Data, Width: d}, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
