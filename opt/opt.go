// Package opt minimises functions of many variables: [LBFGS] for a smooth function with
// a gradient, and [NelderMead] for a function of a few variables without one.
//
// A function marks a point as outside its domain by returning +Inf or NaN. A result
// says why the search stopped, and is never converged unless its value is finite.
package opt

import "context"

// A Problem is a function to minimise. Func is all that NelderMead needs.
type Problem struct {
	// Func returns the value at x and, unless gradient is nil, stores the gradient there.
	Func func(gradient, x []float64) float64

	// Precondition, if set, returns an approximation to the inverse Hessian at x, as a
	// function that multiplies a vector in place. LBFGS calls it after each step, when x
	// is the last point given to Func.
	Precondition func(x []float64) func(v []float64)

	// MaxStep, if set, returns the largest multiple, at most 1, of direction that may be added to x.
	MaxStep func(x, direction []float64) float64
}

// Settings control a search. The zero value is recommended.
type Settings struct {
	// Tolerance is the fall in value that is not worth more steps. The default is 1e-12.
	Tolerance float64
	// MaxIterations bounds the steps. The default is 1,000 for LBFGS, and 1,000 for each variable for NelderMead.
	MaxIterations int
	// Step is the edge of NelderMead's first simplex. The default is 1.
	Step float64
	// Progress, if set, is called after each step.
	Progress func(iteration int, value float64)
}

func (s Settings) withDefaults(iterations int) Settings {
	if s.Tolerance == 0 {
		s.Tolerance = 1e-12
	}
	if s.MaxIterations == 0 {
		s.MaxIterations = iterations
	}
	if s.Step == 0 {
		s.Step = 1
	}
	if s.Progress == nil {
		s.Progress = func(int, float64) {}
	}
	return s
}

// A Stop is the reason that a search ended.
type Stop int

const (
	running        Stop = iota
	Converged           // further steps would gain less than the tolerance
	IterationLimit      // the steps ran out first
	Stalled             // no lower point was found, though the gradient promised one
	NotFinite           // the value or the gradient at the start was not finite
	Canceled            // the context ended
)

func (s Stop) String() string {
	return [...]string{"running", "converged", "iteration limit", "stalled", "not finite", "canceled"}[s]
}

// A Result is the best point that a search found.
type Result struct {
	X                       []float64
	Value                   float64
	Iterations, Evaluations int
	Stop                    Stop
}

// proceed reports whether another step is due, and if not, records why.
func (r *Result) proceed(ctx context.Context, s Settings) bool {
	switch {
	case r.Stop != running:
	case ctx.Err() != nil:
		r.Stop = Canceled
	case r.Iterations >= s.MaxIterations:
		r.Stop = IterationLimit
	}
	return r.Stop == running
}
