package potential

import (
	"errors"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// A route is the way through a chain from one time to some others. It always runs forwards:
// to go back, it takes the reversed chain, whose times have the opposite sign.
type route struct {
	chain *Chain
	from  float64
	times []float64
	first int // the step in which it begins

	// onward and back lead from the first time to the two ends of its step. At a snapshot, back is nil.
	onward, back *Model

	endsInMean bool // the last step gives means, in place of draws
}

func (c *Chain) newRoute(from float64, times ...float64) (r *route, err error) {
	for _, t := range append([]float64{from}, times...) {
		if err := c.checkTime(t); err != nil {
			return nil, err
		}
	}
	if len(times) > 0 && times[len(times)-1] < from {
		c, from, times = c.reversed(), -from, linalg.Scale(-1, times)
	}
	if len(times) == 0 || times[0] < from || !slices.IsSorted(times) {
		return nil, errors.New("a path needs one or more times, which lead away from its start in order")
	}
	r = &route{chain: c, from: from, times: times, first: segment(c.times, from)}
	r.onward = c.steps[r.first]
	if done := c.fraction(r.first, from); done > 0 {
		if r.onward, err = r.onward.remainder(done); err == nil {
			r.back, err = c.backward[r.first].remainder(1 - done)
		}
	}
	return r, err
}

func (c *Chain) reversed() *Chain {
	r := &Chain{Bend: c.Bend, times: linalg.Scale(-1, c.times), steps: slices.Clone(c.backward), backward: slices.Clone(c.steps)}
	slices.Reverse(r.times)
	slices.Reverse(r.steps)
	slices.Reverse(r.backward)
	return r
}

// follow fills dst as Chain.Simulate does.
func (r *route) follow(dst, starts []float64, stream rng.Stream) error {
	c, w, kept := r.chain, r.chain.Width(), 0
	keep := func(rows []float64) {
		for i := range len(rows) / w {
			copy(dst[(i*len(r.times)+kept)*w:][:w], rows[i*w:])
		}
		kept++
	}
	for k, now := r.first, r.from; ; k, now = k+1, c.times[k+1] {
		for kept < len(r.times) && r.times[kept] == now {
			keep(starts)
		}
		if kept == len(r.times) {
			return nil
		}
		l, err := r.newLeg(k, starts, stream.Fork(pathFork).Fork(uint64(k)))
		if err != nil {
			return err
		}
		for kept < len(r.times) && r.times[kept] < c.times[k+1] {
			rows, err := l.advance(c.fraction(k, r.times[kept]))
			if err != nil {
				return err
			}
			keep(rows)
		}
		starts = l.ends
	}
}

// A leg holds some paths on their way through one step.
type leg struct {
	chain  *Chain
	step   int
	stream rng.Stream
	noisy  bool

	origins, ends []float64 // the rows at the two snapshots
	straight      []float64 // the rows of the bridge itself, before they are bent
	done          float64   // the fraction of the step that straight has reached
	curve         *curve    // made by its first user

	// A path that begins within the step is shifted onto its start, by less and less until the end.
	// This is that shift, over the fraction that was then left.
	shift []float64
}

// newLeg draws where paths from the starts end step k.
func (r *route) newLeg(k int, starts []float64, stream rng.Stream) (l *leg, err error) {
	c, model := r.chain, r.chain.steps[k]
	l = &leg{chain: c, step: k, stream: stream, origins: starts, straight: starts, ends: make([]float64, len(starts))}
	l.noisy = !r.endsInMean || r.times[len(r.times)-1] > c.times[k+1]
	within := k == r.first && r.back != nil
	if within {
		model, l.done = r.onward, c.fraction(k, r.from)
		if l.straight, l.origins, err = r.unbend(starts); err != nil {
			return nil, err
		}
	}
	if l.noisy {
		err = model.Transport(l.ends, l.straight, stream)
	} else {
		err = model.Mean(l.ends, l.straight, 1)
	}
	if err == nil && within && r.times[0] < c.times[k+1] {
		var bent []float64
		if bent, err = l.advance(l.done); err == nil {
			l.shift = linalg.Scale(1/max(1-l.done, leastLeft), linalg.Add(starts, -1, bent))
		}
	}
	return l, err
}

// advance moves the paths on to a fraction of the step, and returns their rows.
func (l *leg) advance(fraction float64) (rows []float64, err error) {
	if m := l.chain.steps[l.step]; fraction > l.done {
		j := job{n: m.count(l.ends), dst: make([]float64, len(l.ends)), from: l.straight, ends: l.ends, stream: l.stream.Fork(math.Float64bits(fraction))}
		err = m.run(&j, 0, func(m *Model, j job, arena *block.Arena) { m.pinnedStep(j, l.done, fraction, l.noisy, arena) })
		l.straight, l.done = j.dst, fraction
	}
	if err == nil && l.curve == nil {
		l.curve, err = l.chain.newCurve(l.step, l.origins, l.ends)
	}
	if err != nil {
		return nil, err
	}
	rows = linalg.Add(l.straight, 1, l.curve.departure(fraction))
	if l.shift != nil {
		linalg.AddTo(rows, 1-fraction, l.shift)
	}
	return rows, nil
}

// pinnedStep moves the job's starts from one fraction of the horizon to a later one, given their end points.
func (m *Model) pinnedStep(j job, from, to float64, noisy bool, arena *block.Arena) {
	var c pathBlock
	m.begin(&c, &j, arena)
	paths, process, dst := m.paths(&c, &j), m.bridge.process, m.rows(j.dst)
	if !noisy {
		paths.Root = linalg.Scalar(process.Dim(), 0)
	}
	paths.Time = from * process.T
	kept, _, _ := process.Pinned(paths.Time, to*process.T)
	paths.Pinned(process, m.frame.load(m.rows(j.ends), arena), to*process.T)
	m.frame.store(&dst, &c.x, m.frame.Center, &c.off, kept, arena)
}
