package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/framing"
	"github.com/sbridge/sbridge/internal/rowset"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/potential/distance"
)

// viaRows is how many rows of each table an energy distance is taken on.
const viaRows = 2000

// tune chooses ε and b, unless given, by Nelder–Mead on the energy distance between the
// table to pass through and the source carried to its time. Every trial refits the
// bridge from the same clusters and draws the same noise, so the distance is smooth.
func (f *fitter) tune(found *structure) error {
	survey, err := framing.Take(rowset.New(linalg.View(f.Via.Rows, f.Via.Width), f.Via.Weights))
	if err != nil {
		return fmt.Errorf("the table to pass through: %w", err)
	}
	wanted, starts := f.frame.Encode(resample(survey.Rows)), resample(f.source.raw)
	source, target := f.source.sample.AtMost(4*viaRows, 0), f.target.sample.AtMost(4*viaRows, 0)
	layout, moved := found.clusters.Layout, make([]float64, len(starts))

	// The free parameters are log(ε/0.1) and bT. The pinned process is the same for b and −b.
	var setters []func(float64)
	if f.Eps == 0 && f.Sigma.N == 0 {
		setters = append(setters, func(x float64) { f.Eps = 0.1 * math.Exp(x) })
	}
	if f.B == nil {
		horizon := cmp.Or(f.T, 1)
		setters = append(setters, func(x float64) { f.B = new(math.Abs(x) / horizon) })
	}
	trial := func(_, x []float64) float64 {
		for i, set := range setters {
			if set(x[i]); math.Abs(x[i]) > 8 {
				return math.Inf(1)
			}
		}
		process, err := f.processFor(found.clusters)
		if err != nil {
			return math.Inf(1)
		}
		found.theta = f.solve(f.newProblem(found.clusters, process, source, target), found.clusters)
		model, err := f.newModel(process, layout, found.theta, f.meanTilt(process))
		if err != nil || model.TransportAt(moved, starts, f.At, f.stream) != nil {
			return math.Inf(1)
		}
		return distance.Energy(f.frame.Encode(moved), wanted, layout.Dim)
	}

	origin := make([]float64, len(setters))
	first := trial(nil, origin)
	result, err := opt.NelderMead(f.ctx, opt.Problem{Func: trial}, origin, opt.Settings{
		Tolerance: 0.005*math.Abs(first) + 1e-5, MaxIterations: 40,
		Progress: func(_ int, value float64) { f.report("tuning", len(found.clusters.Clusters), value) },
	})
	if err != nil {
		return err
	}
	if f.result.ViaDistance = trial(nil, result.X); !linalg.Finite(f.result.ViaDistance) {
		return errors.New("the distance to the table to pass through is not finite; each table needs at least two rows")
	}
	if result.Stop != opt.Converged {
		f.note("The choice of the process stopped before it converged (%s).", result.Stop)
	}
	found.heldOut = nil // its loss was for another process
	return nil
}

// resample returns at most viaRows rows of equal weight that stand for the set.
func resample(rows rowset.Set) (all []float64) {
	stride := rows.Mass / float64(min(viaRows, rows.Count()))
	for i, due := 0, stride/2; i < rows.Len(); i++ {
		for due -= rows.Unit * rows.Weight(i); due < 0; due += stride {
			all = append(all, rows.Table.Row(rows.Row(i))...)
		}
	}
	return all
}
