// Package sde advances many paths of a stochastic differential equation
//
//	dX = f(X, t) dt + R dW
//
// at once: by Euler–Maruyama for any drift f, and exactly for an Ornstein–Uhlenbeck
// process that is pinned at its end.
//
// The state is a matrix with one row for each coordinate and one column for each path,
// which is the layout that vector instructions want. The noise of path j comes from
// row j of a random stream, so it does not depend on how paths are grouped.
package sde

import (
	"math"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/rng"
)

// A Drift sets each column of dst to f(x, t) at the same column of x.
type Drift func(dst, x linalg.Matrix, t float64)

// Paths is a group of paths at one time. Its methods move them on.
type Paths struct {
	X      linalg.Matrix // one column for each path
	Time   float64
	Root   linalg.Square // R, where R·Rᵀ is the covariance of the noise per unit of time
	Stream rng.Stream    // replaced at each step by a fork of itself
}

// Euler takes one Euler–Maruyama step to each of the times, which ascend.
func (p *Paths) Euler(drift Drift, times []float64) {
	arena := block.Borrow()
	defer arena.Return()
	velocity := arena.Matrix(p.X.Rows, p.X.Cols)
	for _, t := range times {
		drift(velocity, p.X, p.Time)
		p.step(t, 1, t-p.Time, velocity, nil, t-p.Time, arena)
	}
}

// Pinned moves the paths to time t by an exact draw from the process, given that each
// ends at time T in its column of ends. Root must be a root of the process's Σ.
func (p *Paths) Pinned(process ou.Process, ends linalg.Matrix, t float64) {
	if t == p.Time {
		return
	}
	arena := block.Borrow()
	defer arena.Return()
	start, end, spread := process.Pinned(p.Time, t)
	level := arena.Zeros(process.Dim())
	linalg.AddTo(level, 1-start-end, process.M)
	p.step(t, start, end, ends, level, spread, arena)
}

// step sets X to a·X + b·y + level plus noise of covariance spread·R·Rᵀ, and the time to t.
func (p *Paths) step(t, a, b float64, y linalg.Matrix, level []float64, spread float64, arena *block.Arena) {
	defer arena.Rewind(arena.Mark())
	white := arena.Matrix(p.X.Rows, p.X.Cols)
	p.Time, p.Stream = t, p.Stream.Fork(0)
	p.Stream.NormalColumns(white)
	noise, scale := block.Factor(p.Root, white, arena)
	kernel.CombineRows(p.X, a, p.X, b, y, math.Sqrt(spread), noise, scale, level)
}
