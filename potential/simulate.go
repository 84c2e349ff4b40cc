package potential

import (
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
	"github.com/sbridge/sbridge/sde"
)

// A Simulation says how to follow paths. The zero value keeps the end point of
// Euler–Maruyama paths whose steps are fine enough to leave no visible bias.
type Simulation struct {
	Keep  int  // the number of evenly spaced times to keep, of which the last is T; 0 means 1
	Steps int  // the number of steps, or 0 for Model.DefaultSteps; each kept time takes at least one
	Exact bool // draw each end point and the pinned process that leads to it, in place of taking steps
}

// MaxSteps bounds the steps and the kept times of a simulation.
const MaxSteps = 10_000_000

// Times returns the times that a simulation keeps.
func (m *Model) Times(s Simulation) []float64 {
	times := make([]float64, max(1, s.Keep))
	for i := range times {
		times[i] = m.bridge.process.T * (float64(i+1) / float64(len(times)))
	}
	return times
}

// DefaultSteps returns the steps of a simulation that does not give their number. It
// grows with the sharpness of the mixture and with the rate of the process.
func (m *Model) DefaultSteps() int {
	grid, process := m.grid(), m.bridge.process
	steps := grid.Depth(grid.T) * max(150, 12*math.Abs(process.B*process.T))
	// A wide component pushes paths outwards fastest at the start, and needs even steps.
	widest := 0.0
	for _, c := range m.bridge.mixture {
		widest = max(widest, m.bridge.spectrum().precision.Inner(c.Covariance)/m.bridge.spread)
	}
	return int(min(max(steps, 200, min(50*widest/float64(process.Dim()), 20_000)), MaxSteps))
}

// grid shortens the steps as the drift stiffens, which it does until the time left is
// the variance of the thinnest component.
func (m *Model) grid() sde.Grid {
	return sde.Grid{T: m.bridge.process.T, Offset: m.bridge.spectrum().thinnest}
}

// A plan holds the times of a simulation.
type plan struct {
	kept  []float64
	steps [][]float64 // the times of the steps that lead to each kept time; nil for exact paths
}

// Simulate follows one path from each row of starts, or from the normal start if
// starts is empty. dst gets a row for each kept time of the first path, then of the
// second, and so on.
func (m *Model) Simulate(dst, starts []float64, s Simulation, stream rng.Stream) error {
	switch {
	case s.Keep < 0 || s.Steps < 0 || s.Keep > MaxSteps || s.Steps > MaxSteps:
		return fmt.Errorf("the steps and the kept times must number from 1 to %d", MaxSteps)
	case s.Exact && s.Steps > 0:
		return errors.New("exact paths take no steps")
	case m.latent:
		return ErrLatent
	case len(dst) == 0:
		return nil
	case len(starts) == 0 && m.source != NormalStart:
		return ErrNoLaw
	}
	p := &plan{kept: m.Times(s)}
	j := job{n: linalg.View(dst, len(p.kept)*m.Width()).Rows, dst: dst, from: starts, stream: stream, plan: p}
	if len(starts) > 0 {
		checkLength(j.n, m.count(starts))
	}
	if s.Exact {
		return m.run(&j, 0, (*Model).exactStep)
	}
	if s.Steps == 0 {
		s.Steps = m.DefaultSteps()
	}
	grid, from := m.grid(), 0.0
	for _, to := range p.kept {
		p.steps, from = append(p.steps, grid.Times(from, to, s.Steps)), to
	}
	// Each step tabulates the drift anew, so a block must be wide enough to repay that.
	width := min(512, max(128, 1<<14/m.bridge.Dim()&^127))
	if m.bridge.joint.Kind == forms.Full {
		width = 1024
	}
	return m.run(&j, width, (*Model).eulerStep)
}

// keptRows returns the rows of dst for kept time i.
func (m *Model) keptRows(j *job, i int) linalg.Matrix {
	return linalg.View(j.dst, len(j.dst)/j.n).ColRange(i*m.Width(), (i+1)*m.Width())
}

func (m *Model) eulerStep(j job, arena *block.Arena) {
	var c pathBlock
	m.begin(&c, &j, arena)
	paths := m.paths(&c, &j)
	for i, times := range j.plan.steps {
		paths.Euler(m.bridge.drift, times)
		m.finishDraw(m.keptRows(&j, i), &c.x, &c, paths.Time, arena)
	}
}

func (m *Model) exactStep(j job, arena *block.Arena) {
	var c pathBlock
	m.begin(&c, &j, arena)
	paths := m.paths(&c, &j)
	ends := arena.Matrix(paths.X.Rows, paths.X.Cols)
	m.bridge.drawEnd(&ends, &c.x, j.n, j.stream, arena)
	last := len(j.plan.kept) - 1
	for i, t := range j.plan.kept[:last] {
		paths.Pinned(m.bridge.process, ends, t)
		m.finishDraw(m.keptRows(&j, i), &c.x, &c, t, arena)
	}
	m.finishDraw(m.keptRows(&j, last), &ends, &c, m.bridge.process.T, arena)
}
