package potential

import (
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
	"github.com/sbridge/sbridge/sde"
)

// Sample fills dst with exact end points of paths from the normal start. Row i depends
// only on the model and the stream's row i, so stream.Skip continues a draw or splits it.
func (m *Model) Sample(dst []float64, stream rng.Stream) error {
	return m.SampleAt(dst, 1, stream)
}

// SampleAt is Sample for the time fraction·T. At 0 it gives the starts themselves.
func (m *Model) SampleAt(dst []float64, fraction float64, stream rng.Stream) error {
	if m.source != NormalStart {
		return ErrNoLaw
	}
	return m.drawAt(&job{n: m.count(dst), dst: dst, stream: stream}, fraction)
}

// Transport sets each row of dst to an exact draw of the end point from that row of starts.
// Its noise depends on the model, the start and the stream's row, so draws that differ in any
// of the three are independent.
func (m *Model) Transport(dst, starts []float64, stream rng.Stream) error {
	return m.TransportAt(dst, starts, 1, stream)
}

// TransportAt is Transport for the time fraction·T, where 0 ≤ fraction ≤ 1. With one
// stream, a row heads for the same end point at every fraction. What a start has off
// the frame's basis fades away by the end.
func (m *Model) TransportAt(dst, starts []float64, fraction float64, stream rng.Stream) error {
	checkLength(len(dst), len(starts))
	return m.drawAt(&job{n: m.count(dst), dst: dst, from: starts, stream: stream}, fraction)
}

// Mean sets each row of dst to the mean of what TransportAt draws.
func (m *Model) Mean(dst, starts []float64, fraction float64) error {
	checkLength(len(dst), len(starts))
	return m.runAt(&job{n: m.count(dst), dst: dst, from: starts}, fraction, (*Model).meanStep)
}

// Drift sets each row of dst to the controlled drift at that row at the time
// fraction·T, in the data's units per unit of the process's time.
func (m *Model) Drift(dst, rows []float64, fraction float64) error {
	checkLength(len(dst), len(rows))
	return m.runAt(&job{n: m.count(dst), dst: dst, from: rows}, fraction, (*Model).driftStep)
}

// ControlCost estimates the effort ½E∫‖Σ^½∇log 𝒯_{T−t}[e^ψ]‖²dt of the paths from the
// given starts, which no other drift with the same end law can undercut. It equals the
// mean of ψ(X_T) − log 𝒯_T[e^ψ](X₀), so it takes one end point for each start and no paths.
func (m *Model) ControlCost(starts []float64, stream rng.Stream) (cost, standardError float64, err error) {
	n := m.count(starts)
	if m.latent {
		return 0, 0, ErrLatent
	}
	if n < 2 {
		return 0, 0, errors.New("the control cost needs at least two starts")
	}
	ends, gain, loss := make([]float64, len(starts)), make([]float64, n), make([]float64, n)
	if err := m.Inner().Transport(ends, starts, stream); err != nil {
		return 0, 0, err
	}
	m.bridge.Psi(gain, m.frame.Encode(ends))
	m.bridge.LogSemigroup(loss, m.frame.Encode(starts), m.bridge.process.T)
	linalg.AddTo(gain, -1, loss)
	cost = kernel.Sum(gain) / float64(n)
	linalg.AddTo(gain, -1, linalg.Scalar(n, cost).Data)
	return cost, math.Sqrt(linalg.Dot(gain, gain) / float64(n) / float64(n-1)), nil
}

// drawAt draws the states at a time. The start of a latent model only picks the noise.
func (m *Model) drawAt(j *job, fraction float64) error {
	if m.latent && fraction == 1 {
		law, _ := m.law() // WithKinds has checked it
		return m.run(j, 0, law.unconditional(m).step)
	}
	return m.runAt(j, fraction, (*Model).drawStep)
}

func (m *Model) runAt(j *job, fraction float64, do step) error {
	if m.latent {
		return ErrLatent
	}
	if !(fraction >= 0 && fraction <= 1) {
		return fmt.Errorf("the time %g is outside [0, 1]", fraction)
	}
	j.time = fraction * m.bridge.process.T
	return m.run(j, 0, do)
}

// A pathBlock holds the states of a job's paths in a block, and the part of their starts that is off the basis.
type pathBlock struct{ x, off linalg.Matrix }

// begin puts c at time 0, and gives the job its own noise.
func (m *Model) begin(c *pathBlock, j *job, arena *block.Arena) {
	arena.Place(&c.x, m.bridge.Dim(), kernel.Pad(j.n))
	if j.stream = m.noise(j.stream, j.from, arena); len(j.from) == 0 {
		j.stream.Fork(startFork).NormalColumns(c.x)
		return
	}
	m.frame.inverse.Load(c.x, m.rows(j.from), nil, arena)
	if m.frame.drops() {
		c.off = m.frame.offBasis(m.rows(j.from), c.x, arena)
	}
}

// paths returns what moves the states of c on from time 0.
func (m *Model) paths(c *pathBlock, j *job) sde.Paths {
	return sde.Paths{X: c.x, Root: m.bridge.noise.L, Stream: j.stream.Fork(pathFork)}
}

// finish writes the states z at time t to dst, with what is left of the part off the basis.
func (m *Model) finish(dst linalg.Matrix, z *linalg.Matrix, c *pathBlock, t float64, arena *block.Arena) {
	kept := 0.0
	if c.off.Rows > 0 {
		kept, _, _ = m.bridge.process.Pinned(0, t)
	}
	m.frame.store(&dst, z, m.frame.Center, &c.off, kept, arena)
}

// finishDraw is finish for states that were drawn, which at the end take the kinds of their columns.
func (m *Model) finishDraw(dst linalg.Matrix, z *linalg.Matrix, c *pathBlock, t float64, arena *block.Arena) {
	if m.finish(dst, z, c, t, arena); t == m.bridge.process.T {
		m.snap(dst)
	}
}

// stays reports whether the job asks for given starts at time 0, and if so copies them.
func (j *job) stays() bool { return j.time == 0 && copy(j.dst, j.from) > 0 }

func (m *Model) drawStep(j job, arena *block.Arena) {
	if j.stays() {
		return
	}
	var c pathBlock
	m.begin(&c, &j, arena)
	z := arena.Matrix(c.x.Rows, c.x.Cols)
	m.bridge.drawEnd(&z, &c.x, j.n, j.stream, arena)
	if j.time < m.bridge.process.T {
		paths := m.paths(&c, &j)
		paths.Pinned(m.bridge.process, z, j.time)
		z = c.x
	}
	m.finishDraw(m.rows(j.dst), &z, &c, j.time, arena)
}

func (m *Model) meanStep(j job, arena *block.Arena) {
	if j.stays() {
		return
	}
	var c pathBlock
	m.begin(&c, &j, arena)
	z := arena.Matrix(c.x.Rows, c.x.Cols)
	m.bridge.meanEnd(z, c.x, arena)
	if process := m.bridge.process; j.time < process.T {
		start, end, _ := process.Pinned(0, j.time)
		kernel.Affine(z, z, process.M, nil, nil)
		kernel.Affine(c.x, c.x, process.M, nil, nil)
		kernel.Combine(z, end, z, start, c.x, 0, z)
		kernel.Affine(z, z, nil, nil, process.M)
	}
	if m.finish(m.rows(j.dst), &z, &c, j.time, arena); j.time == m.bridge.process.T {
		m.clamp(m.rows(j.dst))
	}
}

func (m *Model) driftStep(j job, arena *block.Arena) {
	x := m.frame.load(m.rows(j.from), arena)
	velocity := arena.Matrix(x.Rows, x.Cols)
	m.bridge.drift(velocity, x, j.time)
	dst := m.rows(j.dst)
	m.frame.store(&dst, &velocity, nil, nil, 0, arena)
}
