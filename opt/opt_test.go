package opt

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
)

// squares returns the problem of the sum of squared residuals, with a gradient by
// central differences, which are exact for residuals that are quadratic in each variable.
func squares(residuals func(x []float64) []float64) Problem {
	return Problem{Func: func(gradient, x []float64) float64 {
		r := residuals(x)
		for i := range gradient {
			up, down := slices.Clone(x), slices.Clone(x)
			up[i], down[i] = x[i]+1, x[i]-1
			gradient[i] = linalg.Dot(r, linalg.Add(residuals(up), -1, residuals(down)))
		}
		return linalg.Dot(r, r)
	}}
}

// curve returns a problem in one variable.
func curve(f func(x float64) (value, slope float64)) Problem {
	return Problem{Func: func(gradient, x []float64) float64 {
		value, slope := f(x[0])
		copy(gradient, []float64{slope})
		return value
	}}
}

var rosenbrock = squares(func(x []float64) (r []float64) {
	for i := 0; i < len(x); i += 2 {
		r = append(r, 10*(x[i+1]-x[i]*x[i]), 1-x[i])
	}
	return r
})

var methods = map[string]func(context.Context, Problem, []float64, Settings) Result{
	"L-BFGS": LBFGS,
	"Nelder–Mead": func(ctx context.Context, p Problem, start []float64, s Settings) Result {
		r, _ := NelderMead(ctx, p, start, s)
		return r
	},
}

func TestStandardProblems(t *testing.T) {
	for name, c := range map[string]struct {
		problem     Problem
		start, want []float64
		tolerance   float64
	}{
		"Rosenbrock":      {rosenbrock, []float64{-1.2, 1}, []float64{1, 1}, 1e-5},
		"Rosenbrock in 6": {rosenbrock, slices.Repeat([]float64{-1.2, 1}, 3), slices.Repeat([]float64{1}, 6), 1e-5},
		"Powell's singular": {squares(func(x []float64) []float64 {
			return []float64{x[0] + 10*x[1], math.Sqrt(5) * (x[2] - x[3]), math.Pow(x[1]-2*x[2], 2), math.Sqrt(10) * math.Pow(x[0]-x[3], 2)}
		}), []float64{3, -1, 0, 1}, make([]float64, 4), 3e-3},
		"Brown's badly scaled": {squares(func(x []float64) []float64 {
			return []float64{x[0] - 1e6, x[1] - 2e-6, x[0]*x[1] - 2}
		}), []float64{1, 1}, []float64{1e6, 2e-6}, 1e-4},
		"level first simplex": {curve(func(x float64) (float64, float64) { return x * x, 2 * x }), []float64{-0.5}, []float64{0}, 1e-5},
		"concave flank": {curve(func(x float64) (float64, float64) {
			return -math.Exp(-x * x), 2 * x * math.Exp(-x*x)
		}), []float64{4.2}, []float64{0}, 1e-5},
		"large constant": {curve(func(x float64) (float64, float64) {
			return 1e9 + math.Cosh(x), math.Sinh(x)
		}), []float64{3.3}, []float64{0}, 1e-2},
		"NaN outside the domain": {curve(func(x float64) (float64, float64) {
			return 100*x - math.Log(x), 100 - 1/x
		}), []float64{7}, []float64{0.01}, 1e-6},
		"+Inf outside the domain": {curve(func(x float64) (float64, float64) {
			return -100*x - math.Log(max(0, 1-x)), 1/(1-x) - 100
		}), []float64{0.3}, []float64{0.99}, 1e-6},
	} {
		for method, minimise := range methods {
			start := slices.Clone(c.start)
			r := minimise(t.Context(), c.problem, start, Settings{})
			if r.Stop != Converged || r.Value != c.problem.Func(nil, r.X) || !slices.Equal(start, c.start) {
				t.Errorf("%s, %s: %+v from %v", name, method, r, start)
			}
			expect.Near(t, name+", "+method, r.X, c.want, c.tolerance)
		}
	}
}

func TestLBFGSNeedsFewEvaluations(t *testing.T) {
	if r := LBFGS(t.Context(), rosenbrock, slices.Repeat([]float64{-1.2, 1}, 25), Settings{}); r.Value > 1e-12 || r.Evaluations > 80 {
		t.Errorf("value %g after %d evaluations", r.Value, r.Evaluations)
	}
}

func TestReasonsToStop(t *testing.T) {
	start := []float64{-1.2, 1}
	for method, minimise := range methods {
		ctx, cancel := context.WithCancel(t.Context())
		for want, r := range map[Stop]Result{
			IterationLimit: minimise(ctx, rosenbrock, start, Settings{MaxIterations: 3}),
			NotFinite:      minimise(ctx, rosenbrock, []float64{math.NaN(), 0}, Settings{}),
			Canceled:       minimise(ctx, rosenbrock, start, Settings{Progress: func(int, float64) { cancel() }}),
		} {
			if r.Stop != want || r.Iterations > 3 {
				t.Errorf("%s: %v after %d steps, want %v", method, r.Stop, r.Iterations, want)
			}
		}
		endless := curve(func(x float64) (float64, float64) { return x, 1 })
		if r := minimise(t.Context(), endless, []float64{0}, Settings{}); r.Stop == Converged {
			t.Errorf("%s converged on a slope without end: %+v", method, r)
		}
	}
	wrong := curve(func(x float64) (float64, float64) { return x * x, -2 * x })
	if r := LBFGS(t.Context(), wrong, []float64{1}, Settings{}); r.Stop != Stalled || r.Value != 1 {
		t.Errorf("with a wrong gradient: %+v", r)
	}
	if _, err := NelderMead(t.Context(), rosenbrock, make([]float64, MaxSimplexDim+2), Settings{}); err == nil {
		t.Error("Nelder–Mead took too many variables")
	}
}

func TestPreconditionerAndStepLimit(t *testing.T) {
	hessian, inverse := linalg.Diagonal([]float64{1e-4, 1, 1e8}), linalg.Diagonal([]float64{1e4, 1, 1e-8})
	var last []float64
	p := Problem{
		Func: func(gradient, x []float64) float64 {
			last = slices.Clone(x)
			copy(gradient, hessian.MulVec(x))
			return hessian.Quad(x) / 2
		},
		Precondition: func(x []float64) func([]float64) {
			expect.Near(t, "the point to precondition", x, last, 0)
			return func(v []float64) { copy(v, inverse.MulVec(v)) }
		},
	}
	if r := LBFGS(t.Context(), p, []float64{1, 1, 1}, Settings{}); r.Stop != Converged || r.Iterations != 1 {
		t.Errorf("with the exact Hessian: %+v", r)
	}
	p.MaxStep = func(_, _ []float64) float64 { return 0.5 }
	r := LBFGS(t.Context(), p, []float64{1, 1, 1}, Settings{MaxIterations: 3})
	expect.Near(t, "three half steps", r.X, []float64{0.125, 0.125, 0.125}, 1e-6)
}
