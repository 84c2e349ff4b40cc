package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

const (
	viaRows       = 2000 // of each table, on which an energy distance is taken
	viaParameters = 4000 // above which the trials of a full mixture use its diagonal
)

// A via measures how near a bridge passes to the table that it should pass through.
type via struct {
	*fitter
	starts, wanted []float64
}

func (f *fitter) newVia() (*via, error) {
	survey, err := framing.Take(rowset.New(linalg.View(f.Via.Rows, f.Via.Width), f.Via.Weights))
	if err != nil {
		return nil, fmt.Errorf("the table to pass through: %w", err)
	}
	if survey.Rows.Count() < 2 {
		return nil, errors.New("the table to pass through needs at least two rows")
	}
	return &via{f, resample(f.source.raw), f.frame.Encode(resample(survey.Rows))}, nil
}

// distance returns the energy distance. Its noise is the same for every model, so it is smooth in them.
func (v *via) distance(model *potential.Model) float64 {
	moved := make([]float64, len(v.starts))
	if model.CommonNoise().TransportAt(moved, v.starts, v.At, v.stream) != nil {
		return math.Inf(1)
	}
	return distance.Energy(v.frame.Encode(moved), v.wanted, v.frame.Dim())
}

// knobs returns a setter for each parameter of the process that is not given, such that
// zeros give the defaults. The pinned process is the same for b and −b. The level that b
// pulls towards slides along the line between the two means, so that the bridge can
// linger near either, and so that it does not matter which table is the source.
func (v *via) knobs() (setters []func(float64)) {
	if v.Eps == 0 && v.Sigma.N == 0 {
		setters = append(setters, func(x float64) { v.Eps = 0.1 * math.Exp(x) })
	}
	if horizon := cmp.Or(v.T, 1); v.B == nil {
		setters = append(setters, func(x float64) { v.B = new(math.Abs(x) / horizon) })
		if v.M == nil {
			setters = append(setters, func(x float64) {
				v.M = linalg.Add(v.source.mean, 0.5+x, linalg.Add(v.target.mean, -1, v.source.mean))
			})
		}
	}
	return setters
}

// tune sets the knobs by Nelder–Mead. Every trial refits the bridge from the same clusters.
func (v *via) tune(clusters *cluster.Mixture) error {
	source, target := v.source.sample.AtMost(2*viaRows, 0), v.target.sample.AtMost(2*viaRows, 0)
	if clusters.Layout.Kind == forms.Full && len(clusters.Clusters)*clusters.Layout.Size() > viaParameters {
		clusters = clusters.Diagonal().Refine(v.ctx, target)
	}
	slides, setters := v.B == nil && v.M == nil, v.knobs()
	trial := func(_, x []float64) float64 {
		for i, set := range setters {
			if set(x[i]); math.Abs(x[i]) > 8 {
				return math.Inf(1)
			}
		}
		process, err := v.processFor(clusters)
		if err != nil {
			return math.Inf(1)
		}
		model, err := v.newModel(process, clusters.Layout, v.solve(v.newProblem(clusters, process, source, target), clusters), v.meanTilt(process))
		if err != nil {
			return math.Inf(1)
		}
		return v.distance(model)
	}
	start := make([]float64, len(setters))
	plain := trial(nil, start)
	if n, lowest := len(start), plain; slides {
		// At b = 0 the level does nothing, and at the middle level b does little. So look to either side first.
		for _, side := range []float64{-1, 1} {
			x := append(make([]float64, n-2), 1, side)
			if value := trial(nil, x); value < lowest {
				start, lowest = x, value
			}
		}
	}
	result, err := opt.NelderMead(v.ctx, opt.Problem{Func: trial}, start, opt.Settings{
		Tolerance: 0.003*math.Abs(plain) + 1e-4, MaxIterations: 100,
		Progress: func(_ int, value float64) { v.report("tuning", len(clusters.Clusters), value) },
	})
	if err != nil {
		return err
	}
	if !linalg.Finite(result.Value) {
		return errors.New("no bridge comes within a finite distance of the table to pass through; check that it is on the scale of the other two")
	}
	for i, set := range setters {
		set(result.X[i])
	}
	if result.Stop != opt.Converged {
		v.note("The choice of the process stopped before it converged (%s).", result.Stop)
	}
	return nil
}

// finish tunes the process, and finishes the fit with it.
func (v *via) finish(found structure) error {
	if err := v.tune(found.clusters); err != nil {
		return err
	}
	// The search's potential and held-out loss were for another process.
	if err := v.fitter.finish(structure{clusters: found.clusters}); err != nil {
		return err
	}
	v.result.ViaDistance = v.distance(v.result.Model)
	return nil
}

// resample returns at most viaRows rows of equal weight that stand for the set.
func resample(rows *rowset.Set) (all []float64) {
	stride := rows.Mass / float64(min(viaRows, rows.Count()))
	for i, due := 0, stride/2; i < rows.Len(); i++ {
		for due -= rows.Unit * rows.Weight(i); due < 0; due += stride {
			all = append(all, rows.Table.Row(rows.Row(i))...)
		}
	}
	return all
}
