package potential

import (
	"math"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
)

// A peak is a Gaussian, N(center, root·rootᵀ), that covers the starts which can lead to one end point.
type peak struct {
	center    []float64
	root      linalg.Square
	logVolume float64 // log |det root|
}

// peakOf fits a peak to the integrand of the point y.
//
// The curvature at the mode has a steady part, from the spread of each component, and
// a part from the choice between components. The second fades away from the mode: with
// little noise it is a wall on one side and a long slope on the other. So along each
// axis where it matters, the peak spans the distances at which the integrand has
// fallen as far as a Gaussian does in three standard deviations.
func (in *integrator) peakOf(y []float64, arena *block.Arena) (p peak, ok bool) {
	mode, steady, fading, ok := in.mode(y)
	factor, err := steady.Cholesky()
	if !ok || err != nil {
		return p, false
	}
	bends, axes := factor.Pencil(fading)
	p = peak{center: mode, logVolume: -factor.LogDet() / 2}
	scales := make([]float64, len(bends))
	for i, bend := range bends {
		if scales[i] = 1 / math.Sqrt(1+max(0, bend)); bend > 0.1 {
			axis := axes.Matrix().Row(i)
			back, ahead := in.flank(y, mode, linalg.Scale(-1, axis), scales[i], arena), in.flank(y, mode, axis, scales[i], arena)
			p.center, scales[i] = linalg.Add(p.center, (ahead-back)/2, axis), (ahead+back)/6
		}
		p.logVolume += math.Log(scales[i])
	}
	p.root = linalg.Diagonal(scales).Times(axes).T()
	return p, true
}

// flank returns the multiple of axis, from the mode, at which the logarithm of the
// integrand has fallen by 4.5. It tries multiples from near up to 6, and interpolates.
func (in *integrator) flank(y, mode, axis []float64, near float64, arena *block.Arena) float64 {
	const rungs, fall = 32, 4.5
	defer arena.Rewind(arena.Mark())
	at, logs, offsets := arena.Zeros(rungs), arena.Floats(rungs), arena.Matrix(len(axis), rungs)
	for j, ratio := 1, math.Pow(6/near, 1.0/(rungs-2)); j < rungs; j++ {
		at[j], near = near, near*ratio
	}
	linalg.Mul(offsets, linalg.View(axis, 1), linalg.Repeat(at, 1))
	in.logIntegrand(logs, y, peak{center: mode, root: linalg.Scalar(len(axis), 1)}, offsets, arena)
	for j := 1; j < rungs; j++ {
		if above, below := logs[j-1]-logs[0]+fall, logs[0]-logs[j]-fall; below > 0 {
			return at[j-1] + (at[j]-at[j-1])*above/(above+below)
		}
	}
	return at[rungs-1]
}

// mode finds the start x that maximises −½|x|² + u·y − log c(u), by Newton's method,
// and returns the two parts of the curvature there.
func (in *integrator) mode(y []float64) (x []float64, steady, fading linalg.Square, ok bool) {
	d := in.Dim()
	height := func(x []float64) (float64, Mixture) {
		u := in.tiltOf(x)
		law := in.centred.Tilt(u)
		return linalg.Dot(u, y) - linalg.Dot(x, x)/2 - law.LogMass(), law
	}
	x = make([]float64, d)
	best, law := height(x)
	for steps, moved := 0, true; moved; steps++ {
		within, between := law.scatter(forms.Layout{Dim: d, Kind: forms.Full})
		steady, fading = in.gain.Sandwich(within).Add(1, linalg.Scalar(d, 1)), in.gain.Sandwich(between)
		hessian, err := steady.Add(1, fading).Cholesky()
		if err != nil {
			return x, steady, fading, false
		}
		gradient := linalg.Add(in.gain.MulVec(linalg.Add(y, -1, law.Mean())), -1, x)
		step := hessian.Solve(gradient)
		moved = false
		for length, promise := 1.0, linalg.Dot(step, gradient); !moved && steps < 300 && length*promise > 1e-4 && length > 1e-30; length /= 2 {
			trial := linalg.Add(x, length, step)
			if value, trialLaw := height(trial); value > best+length*promise/4 {
				x, best, law, moved = trial, value, trialLaw, true
			}
		}
	}
	return x, steady, fading, true
}
