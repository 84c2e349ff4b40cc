package fit_test

import (
	"testing"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
)

// suite is the evidence for the rules and constants of the fit. A bridge is given its
// noise, since its loss is comparable only under one process.
var suite = []struct {
	name           string
	rows           int
	target, source law
	fresh          law // the law of new rows, if the target's rows depend on each other
	options        fit.Options
}{
	{name: "grid", rows: 50_000, target: drawsOf(gaussians25(false, false))},
	{name: "irregular", rows: 20_000, target: drawsOf(gaussians25(true, false))},
	{name: "anisotropic", rows: 8000, target: drawsOf(gaussians25(false, true))},
	{name: "spiral", rows: 5000, target: spiral},
	{name: "rings-small", rows: 300, target: rings},
	{name: "clusters-16", rows: 30_000, target: clusters(16, 12, 12)},
	{name: "clusters-100", rows: 10_000, target: clusters(100, 20, 0)},
	{name: "clusters-alike", rows: 1500, target: clusters(16, 6, 1)},
	{name: "clusters-told", rows: 30_000, target: clusters(10, 20, 20), options: fit.Options{Components: 20, Covariance: fit.Full}},
	{name: "clusters-sorted", rows: 5000, target: sorted(clusters(4, 12, 0))},
	{name: "factors-small", rows: 150, target: factors(13, 3, 0)},
	{name: "factors-wide", rows: 100, target: factors(300, 5, 0)},
	{name: "curved", rows: 10_000, target: factors(8, 2, 1)},
	{name: "heavy-tails", rows: 4000, target: heavyTailed(6)},
	{name: "skewed", rows: 20_000, target: logNormal(10)},
	{name: "slow-log", rows: 5000, target: slowLog(4, 0.99), fresh: gaussian(4)},
	{name: "repeats", rows: 2000, target: repeated(4, 10), fresh: gaussian(4)},
	{name: "bridge-eight", rows: 5000, target: eight, source: gaussian(2), options: fit.Options{Eps: 0.1}},
	{name: "bridge-rings", rows: 1000, target: rings, source: eight, options: fit.Options{Eps: 0.1}},
	{name: "bridge-roll", rows: 6000, target: roll, source: gaussian(2), options: fit.Options{Eps: 0.01}},
	{name: "bridge-clusters", rows: 10_000, target: clusters(16, 5, 1), source: gaussian(16), options: fit.Options{Eps: 0.5}},
	{name: "bridge-curved", rows: 6000, target: factors(20, 3, 1), source: factors(20, 3, 0), options: fit.Options{Eps: 0.1}},
	{name: "bridge-small", rows: 200, target: factors(10, 2, 1), source: factors(10, 2, 0), options: fit.Options{Eps: 0.05}},
}

// BenchmarkSuite fits each table on several seeds, and reports the mean loss on new rows
// in thousandths of a nat, the mean number of components, and the seconds for one fit.
func BenchmarkSuite(b *testing.B) {
	const seeds, freshRows, freshSeed = 8, 20_000, 99
	for _, c := range suite {
		b.Run(c.name, func(b *testing.B) {
			if c.fresh == nil {
				c.fresh = c.target
			}
			loss, size := 0.0, 0.0
			for i := range uint64(b.N * seeds) {
				b.StopTimer()
				target, options, starts := c.target(c.rows, i%seeds), c.options, fit.Table{}
				if options.Seed = i % seeds; c.source != nil {
					options.From, starts = new(c.source(c.rows, 50+i%seeds)), c.source(freshRows, freshSeed+1)
				}
				b.StartTimer()
				result, err := fit.Learn(b.Context(), target, options)
				b.StopTimer()
				check(b, err)
				loss += freshLoss(b, result.Model, starts.Rows, c.fresh(freshRows, freshSeed).Rows)
				size += float64(components(result))
			}
			fits := float64(b.N * seeds)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()/fits, "s/fit")
			b.ReportMetric(1000*loss/fits, "millinats")
			b.ReportMetric(size/fits, "components")
		})
	}
}

// freshLoss is minus the mean score of the ends or, with starts, the coupling loss.
func freshLoss(t testing.TB, model *potential.Model, starts, ends []float64) float64 {
	if starts == nil {
		return -meanScore(t, model, ends)
	}
	bridge, frame := model.Bridge(), model.Frame()
	gain, cost := make([]float64, len(ends)/model.Width()), make([]float64, len(starts)/model.Width())
	bridge.Psi(gain, frame.Encode(ends))
	bridge.LogSemigroup(cost, frame.Encode(starts), bridge.Process().T)
	return kernel.Sum(cost)/float64(len(cost)) - kernel.Sum(gain)/float64(len(gain))
}
