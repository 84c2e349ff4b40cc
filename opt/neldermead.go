package opt

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
)

// MaxSimplexDim is the most variables that NelderMead accepts. Above it the method
// needs more evaluations than anyone would wait for, and stalls short of the minimum.
const MaxSimplexDim = 40

type vertex struct {
	x     []float64
	value float64
}

// NelderMead minimises a function from the point start, without its gradient. Its
// coefficients adapt to the dimension (Gao and Han, 2012). A simplex can collapse away
// from a minimum, so it converges only once a fresh simplex around its best point gains
// less than the tolerance. The error reports a problem with too many variables.
func NelderMead(ctx context.Context, p Problem, start []float64, s Settings) (Result, error) {
	n := len(start)
	if n > MaxSimplexDim {
		return Result{}, fmt.Errorf("Nelder–Mead takes at most %d parameters, and this problem has %d; use L-BFGS", MaxSimplexDim, n)
	}
	s = s.withDefaults(1000 * max(n, 1))
	var r Result
	at := func(x []float64) *vertex {
		r.Evaluations++
		if value := p.Func(nil, x); linalg.Finite(value) {
			return &vertex{x, value}
		}
		return &vertex{x, math.Inf(1)}
	}
	anchor := at(slices.Clone(start))
	if r.X, r.Value = anchor.x, anchor.value; math.IsInf(r.Value, 1) {
		r.Stop = NotFinite
	}
	var simplex []*vertex
	for r.proceed(ctx, s) {
		if simplex == nil {
			simplex = []*vertex{anchor}
			for i := range n {
				x := slices.Clone(anchor.x)
				x[i] += s.Step
				simplex = append(simplex, at(x))
			}
		} else {
			reshape(simplex, at)
		}
		slices.SortStableFunc(simplex, func(a, b *vertex) int { return cmp.Compare(a.value, b.value) })
		r.X, r.Value = simplex[0].x, simplex[0].value
		r.Iterations++
		s.Progress(r.Iterations, r.Value)
		if simplex[n].value-r.Value < s.Tolerance {
			// Level vertices may yet stand around a hollow.
			if middle := at(centroidOf(simplex)); middle.value < r.Value {
				r.X, r.Value = middle.x, middle.value
			}
			if anchor.value-r.Value < s.Tolerance {
				r.Stop = Converged
			}
			anchor, simplex = &vertex{r.X, r.Value}, nil
		}
	}
	return r, nil
}

func centroidOf(vertices []*vertex) []float64 {
	centroid := make([]float64, len(vertices[0].x))
	for _, v := range vertices {
		linalg.AddTo(centroid, 1/float64(len(vertices)), v.x)
	}
	return centroid
}

// reshape replaces the worst vertex of a sorted simplex, or else shrinks it towards the best.
func reshape(simplex []*vertex, at func([]float64) *vertex) {
	n := len(simplex) - 1
	dim := float64(max(n, 2))
	expand, contract, shrink := 1+2/dim, 0.75-0.5/dim, 1-1/dim

	best, worst, centroid := simplex[0], simplex[n], centroidOf(simplex[:n])
	away := linalg.Add(centroid, -1, worst.x)
	along := func(t float64) *vertex { return at(linalg.Add(centroid, t, away)) }

	reflected := along(1)
	if reflected.value < simplex[n-1].value {
		simplex[n] = reflected
		if reflected.value < best.value {
			if expanded := along(expand); expanded.value < reflected.value {
				simplex[n] = expanded
			}
		}
		return
	}
	if reflected.value >= worst.value {
		contract = -contract
	}
	if contracted := along(contract); contracted.value < min(reflected.value, worst.value) {
		simplex[n] = contracted
		return
	}
	for i := 1; i <= n; i++ {
		simplex[i] = at(linalg.Add(best.x, shrink, linalg.Add(simplex[i].x, -1, best.x)))
	}
}
