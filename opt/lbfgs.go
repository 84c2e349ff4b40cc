package opt

import (
	"context"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
)

const (
	memory = 12 // the steps from which LBFGS learns the curvature
	window = 5  // the steps over which it measures its progress
)

// LBFGS minimises a smooth function from the point start, by limited-memory BFGS with a
// line search that backtracks, or without MaxStep also reaches further. It converges when
// its last few steps together gained less than the tolerance, or when the next promises
// a hundredth of that.
func LBFGS(ctx context.Context, p Problem, start []float64, s Settings) Result {
	s = s.withDefaults(1000)
	r := Result{X: slices.Clone(start), Evaluations: 1}
	gradient := make([]float64, len(start))
	if r.Value = p.Func(gradient, r.X); !linalg.Finite(r.Value) || !linalg.Finite(gradient...) {
		r.Stop = NotFinite
	}
	var past history
	var initial func([]float64)
	values := []float64{r.Value}
	for moved := true; r.proceed(ctx, s); {
		if moved && p.Precondition != nil {
			initial = p.Precondition(r.X)
		}
		direction := past.direction(gradient, initial)
		promise := -linalg.Dot(gradient, direction)
		if promise >= 0 && promise < s.Tolerance/100 {
			r.Stop = Converged
			break
		}
		x, value, next := r.search(p, direction, promise)
		if moved = x != nil; !moved {
			switch {
			case len(past) > 0: // the history may mislead, so try without it
				past = nil
			case promise >= 0 && promise < max(s.Tolerance, 0x1p-46*math.Abs(r.Value)): // or lost in rounding
				r.Stop = Converged
			default:
				r.Stop = Stalled
			}
			continue
		}
		past.add(linalg.Add(x, -1, r.X), linalg.Add(next, -1, gradient))
		r.X, r.Value, gradient = x, value, next
		r.Iterations++
		s.Progress(r.Iterations, value)
		values = append(values, value)
		if r.Iterations >= window && values[r.Iterations-window]-value < s.Tolerance && promise < 10*s.Tolerance {
			r.Stop = Converged
		}
	}
	return r
}

// search looks along direction, whose slope is −promise, for a point that is enough
// lower than r.X. It returns a nil x if there is none.
func (r *Result) search(p Problem, direction []float64, promise float64) (x []float64, value float64, gradient []float64) {
	if !(promise > 0) || !linalg.Finite(promise) {
		return nil, 0, nil
	}
	step := 1.0
	if p.MaxStep != nil {
		step = p.MaxStep(r.X, direction)
	}
	gradient = make([]float64, len(direction))
	grown, mayGrow := false, p.MaxStep == nil
	for try := range 40 {
		x = linalg.Add(r.X, step, direction)
		value = p.Func(gradient, x)
		r.Evaluations++
		finite := linalg.Finite(value, linalg.Dot(gradient, gradient))
		lower := finite && value < r.Value-1e-4*step*promise
		switch {
		case lower && mayGrow && try < 20 && linalg.Dot(gradient, direction) < -0.9*promise:
			step, grown = 4*step, true // the slope has hardly eased
			continue
		case lower:
			return x, value, gradient
		case grown || !finite:
			step /= 4
		case step*promise < 0x1p-53*math.Abs(r.Value): // no shorter step could show a gain
			return nil, 0, nil
		default: // go to the minimum of the parabola through what is known, within limits
			step *= min(max(step*promise/(2*(value-r.Value+step*promise)), 0.1), 0.5)
		}
		mayGrow = false
	}
	return nil, 0, nil
}

// A history holds recent steps with the change that each made to the gradient, oldest first.
type history []secant

type secant struct {
	step, change []float64
	curvature    float64 // step·change
}

// add remembers a step, unless the function was not convex along it.
func (h *history) add(step, change []float64) {
	if curvature := linalg.Dot(step, change); curvature > 0 {
		*h = append((*h)[max(0, len(*h)-memory+1):], secant{step, change, curvature})
	} else {
		*h = nil
	}
}

// direction returns the quasi-Newton step, by the two-loop recursion. The initial
// matrix, the identity if nil, is scaled to agree with the last step.
func (h history) direction(gradient []float64, initial func([]float64)) []float64 {
	v, alpha := linalg.Scale(-1, gradient), make([]float64, len(h))
	for i, s := range slices.Backward(h) {
		alpha[i] = linalg.Dot(s.step, v) / s.curvature
		linalg.AddTo(v, -alpha[i], s.change)
	}
	if initial == nil {
		initial = func([]float64) {}
		if len(h) == 0 { // nothing is known of the scale, so step at most a unit length
			v = linalg.Scale(1/max(1, math.Sqrt(linalg.Dot(v, v))), v)
		}
	}
	initial(v)
	if len(h) > 0 {
		last := h[len(h)-1]
		image := slices.Clone(last.change)
		initial(image)
		v = linalg.Scale(last.curvature/linalg.Dot(last.change, image), v)
	}
	for i, s := range h {
		linalg.AddTo(v, alpha[i]-linalg.Dot(s.change, v)/s.curvature, s.step)
	}
	return v
}
