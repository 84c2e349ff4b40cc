package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/potential"
)

// CourseOptions adjust the fit of a time course. The zero value is recommended.
type CourseOptions struct {
	// Options go to each step, and may not have From, Via or Init. T is the horizon of a step
	// of the median length, and the others have theirs in proportion.
	Options

	Bend *float64 // from 0 to potential.MaxBend; nil chooses it by leaving snapshots out
}

// A CourseResult is a fitted chain, and what else a user should know of the fit.
type CourseResult struct {
	Chain *potential.Chain

	// Steps has the fit from each snapshot to the next. Its Model has the rows and the components.
	// Its wild rows are numbered as in the whole table.
	Steps []*Result

	LeftOut []LeftOut        // for each inner snapshot
	Notes   []potential.Note // on the whole course
}

// A course holds the snapshots of a table, and the options that all their fits share.
type course struct {
	ctx       context.Context
	options   Options // with the frame
	times     []float64
	snapshots []snapshot
	usualStep float64 // the median time between snapshots
}

// LearnCourse fits a chain through the snapshots of a table, which are its rows of equal time.
// times has an entry for each row, in any order.
func LearnCourse(ctx context.Context, table Table, times []float64, options CourseOptions) (*CourseResult, error) {
	if err := options.validate(&table, times); err != nil {
		return nil, err
	}
	c, result := &course{ctx: ctx, options: options.Options}, new(CourseResult)
	var err error
	if c.times, c.snapshots, err = splitByTime(&table, times); err != nil {
		return nil, err
	}
	if result.Notes, err = c.resolve(); err != nil {
		return nil, err
	}
	n := len(c.times)
	steps, backward, laws := make([]*potential.Model, n-1), make([]*potential.Model, n-1), make([]*potential.Model, n)
	result.Steps = make([]*Result, n-1)
	if err := c.each(n, func(k int) (err error) {
		laws[k], err = c.learnSnapshot(k)
		return err
	}); err != nil {
		return nil, err
	}
	if err := c.each(n-1, func(k int) (err error) {
		result.Steps[k], err = c.learnStep(k)
		return err
	}); err != nil {
		return nil, err
	}
	if err := c.each(n-1, func(k int) (err error) {
		steps[k] = result.Steps[k].Model
		backward[k], err = c.learnBackward(k, steps[k], laws[k])
		return err
	}); err != nil {
		return nil, err
	}
	// A snapshot's draws keep the bounds and whole numbers that the step into it found.
	for k, into := range slices.Concat(backward[:1], steps) {
		if into.Kinds() == nil {
			continue
		}
		if laws[k], err = laws[k].WithKinds(into.Kinds()); err != nil {
			return nil, err
		}
	}
	if result.Chain, err = potential.NewChain(c.times, steps, backward, laws); err != nil {
		return nil, err
	}
	result.Chain.Columns = table.Columns
	if result.Chain.Bend, result.LeftOut, err = c.chooseBend(result.Chain, options.Bend); err != nil {
		return nil, err
	}
	return result, nil
}

func (o *CourseOptions) validate(table *Table, times []float64) error {
	if err := table.validate(); err != nil {
		return fmt.Errorf("the table %w", err)
	}
	switch {
	case o.From != nil || o.Via != nil || o.Init != nil:
		return errors.New("a time course is one table, and takes no source, no table to pass through and no model to start from")
	case o.Bend != nil && !(*o.Bend >= 0 && *o.Bend <= potential.MaxBend):
		return fmt.Errorf("the bend is %g; it must lie between 0 and %d", *o.Bend, potential.MaxBend)
	case len(times) != len(table.Rows)/table.Width:
		return fmt.Errorf("there are %d times for %d rows", len(times), len(table.Rows)/table.Width)
	}
	step := o.Options
	step.From = table
	return step.validate(table)
}

// resolve chooses the frame and the usual step, and lets fits that run side by side share Progress.
func (c *course) resolve() ([]potential.Note, error) {
	o := &c.options
	frame, err := c.chooseFrame()
	o.Plain, o.Frame, o.PCA = !(&Options{From: new(Table), Plain: o.Plain, Scaling: o.Scaling, PCA: o.PCA}).FindsKinds(), &frame.Frame, 0
	var lengths []float64
	for k, t := range c.times[1:] {
		lengths = append(lengths, t-c.times[k])
	}
	slices.Sort(lengths)
	c.usualStep = lengths[len(lengths)/2]
	if report := o.Progress; report != nil {
		var guard sync.Mutex
		o.Progress = func(p Progress) {
			guard.Lock()
			defer guard.Unlock()
			report(p)
		}
	}
	return frame.Notes, err
}

// each does n fits side by side, and returns the first of their errors.
func (c *course) each(n int, do func(i int) error) error {
	faults := make([]error, n)
	parallel.For(n, func(i int) {
		if c.ctx.Err() == nil {
			faults[i] = do(i)
		}
	})
	return cmp.Or(c.ctx.Err(), cmp.Or(faults...))
}

// horizon returns T for a bridge between two snapshots. The variance of a diffusion grows with its
// time, so T follows the length of the step. It does so only within a factor of the usual one:
// less noise makes the fit stiff, and more would make the end point forget its start.
func (c *course) horizon(from, to int) float64 {
	const factor = 4
	return cmp.Or(c.options.T, 1) * min(factor, max(1.0/factor, (c.times[to]-c.times[from])/c.usualStep))
}

// learnStep fits the bridge from snapshot k to the next.
func (c *course) learnStep(k int) (*Result, error) {
	o, source, target := c.options, &c.snapshots[k], &c.snapshots[k+1]
	o.From, o.T = &source.Table, c.horizon(k, k+1)
	forward, err := learnPlain(c.ctx, &target.Table, o)
	if err != nil {
		return nil, fmt.Errorf("from time %g to %g: %w", c.times[k], c.times[k+1], err)
	}
	forward.Model.Columns = target.Columns
	forward.Wild, forward.WildSource = target.inTable(forward.Wild), source.inTable(forward.WildSource)
	return forward, nil
}

// learnBackward fits the bridge that undoes step k. The same process, and the same relaxed
// snapshot, give the same pairs of rows. It takes its size from the law of the
// snapshot that it leads to, which spares a search.
func (c *course) learnBackward(k int, step, law *potential.Model) (*potential.Model, error) {
	o, process := c.options, step.Bridge().Process()
	o.From, o.Eps, o.Sigma, o.T = &c.snapshots[k+1].Table, 0, process.Sigma, process.T
	if o.Components == 0 {
		o.Components, o.Covariance = len(law.Bridge().Mixture()), Full
		if step.Bridge().Mixture().IsDiagonal() && law.Bridge().Mixture().IsDiagonal() {
			o.Covariance = Diagonal
		}
	}
	o.Relax = map[Relax]Relax{RelaxSource: RelaxTarget, RelaxTarget: RelaxSource}[o.Relax]
	back, err := learnPlain(c.ctx, &c.snapshots[k].Table, o)
	if err != nil {
		return nil, fmt.Errorf("from time %g back to %g: %w", c.times[k+1], c.times[k], err)
	}
	return back.Model, nil
}

// learnSnapshot fits a plain mixture to snapshot k.
func (c *course) learnSnapshot(k int) (*potential.Model, error) {
	o := &c.options
	t, err := newTask(c.ctx, &c.snapshots[k].Table, Options{Frame: o.Frame, Covariance: o.Covariance, Seed: o.Seed, Progress: o.Progress}, nil)
	if err != nil {
		return nil, fmt.Errorf("at time %g: %w", c.times[k], err)
	}
	return t.plainModel(t.search().clustering.Refine(c.ctx, t.target.sample))
}
