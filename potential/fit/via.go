package fit

import (
	"errors"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/opt"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
)

const (
	viaRows       = 2000 // of each table, on which an energy distance is taken
	viaParameters = 4000 // above which the trials of a full mixture use its diagonal
)

// viaProcess returns the process at a point x of the search for it, whose entries set the
// parameters that are not given. Zeros give the defaults. The pinned process is the same for b
// and −b. The level that b pulls towards slides along the line between the two means, so that
// the bridge can linger near either, and so that it does not matter which table is the source.
func (t *task) viaProcess(x [3]float64) ou.Process {
	p := t.rule.process
	p.Sigma = p.Sigma.Scale(math.Exp(x[0]))
	if t.options.B == nil {
		if p.B = math.Abs(x[1]) / p.T; t.options.M == nil {
			p.M = linalg.Add(t.source.mean, 0.5+x[2], linalg.Add(t.target.mean, -1, t.source.mean))
		}
	}
	return p
}

// finishVia chooses the process by Nelder–Mead, and finishes the fit with it. Every trial
// refits the bridge from the same clusters.
func (t *task) finishVia(clustering *cluster.Clustering) (*Result, error) {
	const farthest = 8 // that an entry of x may go
	o, m := &t.options, clustering
	source, target := t.source.sample.AtMost(2*viaRows, 0), t.target.sample.AtMost(2*viaRows, 0)
	if m.Layout.Kind == forms.Full && m.Size() > viaParameters {
		m = m.Diagonal().Refine(t.ctx, target)
	}
	// With common noise the energy distance is smooth in the process.
	starts, wanted := t.source.raw.Resample(min(viaRows, t.source.size)), t.frame.Encode(t.via.Resample(min(viaRows, t.via.Count())))
	miss := func(model *potential.Model) float64 {
		moved := make([]float64, len(starts))
		if model.CommonNoise().TransportAt(moved, starts, o.At, t.stream) != nil {
			return math.Inf(1)
		}
		return distance.Energy(t.frame.Encode(moved), wanted, t.frame.Dim())
	}

	lo, hi := 0, 3 // the entries of x that are free
	if o.Eps != 0 || o.Sigma.N > 0 {
		lo = 1
	}
	if o.B != nil {
		hi = 1
	} else if o.M != nil {
		hi = 2
	}
	processAt := func(free []float64) ou.Process {
		var x [3]float64
		copy(x[lo:], free)
		return t.viaProcess(x)
	}
	trial := func(_, free []float64) float64 {
		if max(slices.Max(free), -slices.Min(free)) > farthest {
			return math.Inf(1)
		}
		process := processAt(free)
		model, err := t.newModel(process, m.Layout, newProblem(m, process, source, target).solve(t.ctx, m), t.meanTilt(process))
		if err != nil {
			return math.Inf(1)
		}
		return miss(model)
	}
	start := make([]float64, hi-lo)
	plain := trial(nil, start)
	if lowest := plain; hi == 3 {
		// At b = 0 the level does nothing, and at the middle level b does little. So look to either side first.
		for _, side := range []float64{-1, 1} {
			free := []float64{0, 1, side}[lo:]
			if value := trial(nil, free); value < lowest {
				start, lowest = free, value
			}
		}
	}
	tuned, err := opt.NelderMead(t.ctx, opt.Problem{Func: trial}, start, opt.Settings{
		Tolerance: 0.003*math.Abs(plain) + 1e-4, MaxIterations: 100,
		Progress: func(_ int, value float64) { t.report("tuning", len(m.Clusters), value) },
	})
	if err != nil {
		return nil, err
	}
	if !linalg.Finite(tuned.Value) {
		return nil, errors.New("no bridge comes within a finite distance of the table to pass through; check that it is on the scale of the other two")
	}

	// The search's potential and held-out loss were for another process.
	result, err := t.finish(processRule{process: processAt(tuned.X)}, structure{clustering: clustering})
	if err != nil {
		return nil, err
	}
	if result.ViaDistance = miss(result.Model); tuned.Stop != opt.Converged {
		result.note(NotConverged, "The choice of the process stopped before it converged (%s).", tuned.Stop)
	}
	return result, nil
}
