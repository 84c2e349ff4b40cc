package potential

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// A Chain is a model of a time course: a bridge from each snapshot to the next, all in one frame.
// Its methods take times in the course's own units, and go backwards where to is before from.
// As with a Model, row i of a draw depends only on its start and on the stream's row i.
type Chain struct {
	Columns []string // the names of the columns, if they have any
	Missing []string // the codes that stood for gaps in the fitted table

	// Bend is how far paths curve between snapshots: 0 is straight, and 1 follows a cubic spline.
	// It does not change where a path is at a snapshot.
	Bend float64

	times                      []float64
	steps, backward, snapshots []*Model
}

// MaxBend is the largest Bend that a fit or a model file takes.
const MaxBend = 2

// NewChain returns the chain through snapshots at ascending times, and keeps its arguments.
// steps[k] leads from snapshot k to the next, and backward[k] leads back again. snapshots[k]
// has a normal start, and the law of snapshot k. Only Sample needs those, so they may be nil.
func NewChain(times []float64, steps, backward, snapshots []*Model) (*Chain, error) {
	n := len(times)
	if n < 2 || !ascends(times) || !linalg.Finite(times[n-1]-times[0]) {
		return nil, errors.New("times: there must be two or more, finite and ascending")
	}
	if len(steps) != n-1 || len(backward) != n-1 || snapshots != nil && len(snapshots) != n {
		return nil, fmt.Errorf("times: %d times need %d steps each way and %d snapshots, not %d, %d and %d", n, n-1, n, len(steps), len(backward), len(snapshots))
	}
	for i, m := range slices.Concat(steps, backward, snapshots) {
		if m.latent || !reflect.DeepEqual(m.Frame(), steps[0].Frame()) {
			return nil, errors.New("the models of a chain must share one frame, and have no categories or mapped columns")
		}
		if (m.source == NormalStart) != (i >= 2*len(steps)) {
			return nil, errors.New("a step must have a sampled start, and a snapshot a normal one")
		}
	}
	return &Chain{times: times, steps: steps, backward: backward, snapshots: snapshots}, nil
}

// Width returns the number of columns in a row.
func (c *Chain) Width() int { return c.steps[0].Width() }

// Frame returns the frame of all the models, whose slices must not be changed.
func (c *Chain) Frame() Frame { return c.steps[0].Frame() }

// Times returns the times of the snapshots, which must not be changed.
func (c *Chain) Times() []float64 { return c.times }

// Steps returns the bridge from each snapshot to the next. The slice must not be changed.
func (c *Chain) Steps() []*Model { return c.steps }

// Backward returns the bridge that undoes each step. The slice must not be changed.
func (c *Chain) Backward() []*Model { return c.backward }

// Snapshots returns the model of each snapshot alone, or nil. The slice must not be changed.
func (c *Chain) Snapshots() []*Model { return c.snapshots }

// Transport sets each row of dst to a draw of where that row of starts, seen at the time from,
// is at the time to. With one stream, a row passes the same points at the snapshots, whatever to is.
func (c *Chain) Transport(dst, starts []float64, from, to float64, stream rng.Stream) error {
	checkLength(len(dst), len(starts))
	return c.Simulate(dst, starts, from, []float64{to}, stream)
}

// Simulate follows one path from each row of starts, or from a draw of the population at the time
// from if starts is empty. The times must lead away from that time in order, and may begin with
// it. dst gets a row for each time of the first path, then of the second, and so on.
func (c *Chain) Simulate(dst, starts []float64, from float64, times []float64, stream rng.Stream) error {
	r, err := c.newRoute(from, times...)
	if err != nil {
		return err
	}
	if len(starts) == 0 {
		starts = make([]float64, len(dst)/len(times))
		if err := c.Sample(starts, from, stream); err != nil {
			return err
		}
	}
	checkLength(len(dst), len(starts)*len(times))
	return r.follow(dst, starts, stream)
}

// Mean sets each row of dst to the mean of what Transport draws. Across a snapshot that has no
// closed form, and is the average over a fixed set of paths, which depends on the row alone.
func (c *Chain) Mean(dst, starts []float64, from, to float64) error {
	checkLength(len(dst), len(starts))
	r, err := c.newRoute(from, to)
	if err != nil {
		return err
	}
	if r.endsInMean = true; r.times[0] <= r.chain.times[r.first+1] {
		return r.follow(dst, starts, rng.New(0))
	}
	return c.steps[0].averagePaths(dst, starts, func(sum, copies []float64, stream rng.Stream) error {
		ends := linalg.New(averagedPaths, len(sum))
		err := r.follow(ends.Data, copies, stream)
		for i := range ends.Rows {
			linalg.AddTo(sum, 1, ends.Row(i))
		}
		return err
	})
}

// Sample fills dst with draws of the population at a time. Between two snapshots a row comes from
// either, and more often from the nearer, so that proportions which differ change evenly.
func (c *Chain) Sample(dst []float64, time float64, stream rng.Stream) error {
	if err := c.checkTime(time); err != nil {
		return err
	}
	if c.snapshots == nil {
		return ErrNoLaw
	}
	next, atSnapshot := slices.BinarySearch(c.times, time)
	if atSnapshot {
		return c.snapshots[next].Sample(dst, stream)
	}
	starts, later := make([]float64, len(dst)), make([]float64, len(dst))
	for side, moved := range [][]float64{dst, later} {
		k := next - 1 + side
		if err := c.snapshots[k].Sample(starts, stream); err != nil {
			return err
		}
		if err := c.Transport(moved, starts, c.times[k], time, stream.Fork(startFork)); err != nil {
			return err
		}
	}
	levels, w := make([]float64, len(dst)/c.Width()), c.Width()
	stream.Fork(startFork).Uniforms(levels)
	for i, level := range levels {
		if level < c.fraction(next-1, time) {
			copy(dst[i*w:][:w], later[i*w:])
		}
	}
	return nil
}

func (c *Chain) checkTime(t float64) error {
	if first, last := c.times[0], c.times[len(c.times)-1]; !(t >= first && t <= last) {
		return fmt.Errorf("the time %g is outside the course, which runs from %g to %g", t, first, last)
	}
	return nil
}

// fraction returns how much of step k is done at time t.
func (c *Chain) fraction(k int, t float64) float64 {
	return min(1, max(0, (t-c.times[k])/(c.times[k+1]-c.times[k])))
}
