package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/sbridge/sbridge/cmd/internal/journey"
	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/modelfile"
)

// fitCourse fits a chain through the snapshots of a table, whose groups are its times.
func (e *Engine) fitCourse(ctx context.Context, t *fit.Table, given *tableArgument, options fit.CourseOptions) (any, error) {
	if given.GroupLevels != nil {
		return nil, errors.New("the table's groups are text; write each time as a number")
	}
	times, err := e.readFloats("the table's groups, which are its times,", given.Groups)
	if err != nil {
		return nil, err
	}
	result, err := fit.LearnCourse(ctx, *t, times, options)
	if err != nil {
		return nil, err
	}
	result.Chain.Missing = given.Missing
	kept, err := e.keepChain(result.Chain)
	if err != nil {
		return nil, err
	}
	steps, leftOut, notes := []object{}, []object{}, option.CourseNotes(result)
	for _, step := range result.Steps {
		steps = append(steps, report(step))
	}
	for _, left := range result.LeftOut {
		leftOut = append(leftOut, object{"time": left.Time, "distance": left.Distance, "straight": left.Straight, "unmoved": left.Unmoved})
	}
	kept["report"] = object{"steps": steps, "leftOut": leftOut, "notes": adviser.Notes(notes), "noteKinds": option.NoteKinds(notes)}
	return kept, nil
}

// keepChain is keep for a chain. Its first step stands for it among the models, to describe its columns.
func (e *Engine) keepChain(chain *potential.Chain) (object, error) {
	var file bytes.Buffer
	if err := modelfile.WriteChain(&file, chain); err != nil {
		return nil, err
	}
	e.issued++
	e.models[e.issued], e.chains[e.issued] = chain.Steps()[0], chain
	e.models[e.issued].Missing = chain.Missing
	about := object{"width": chain.Width(), "columns": chain.Columns, "missing": chain.Missing, "times": chain.Times(), "bend": chain.Bend}
	return object{"handle": e.issued, "file": e.text(file.Bytes()), "about": about}, nil
}

// periodOptions are the PeriodOptions of sbridge.d.ts.
type periodOptions struct {
	Start *float64 `json:"start"`
	Time  *float64 `json:"time"`
}

// journey returns the way across a model up to the fraction at, or through a chain in some period.
func (e *Engine) journey(handle int, at *float64, p periodOptions) (journey.Journey, error) {
	way := journey.Journey{Model: e.models[handle], At: or(at, 1), Chain: e.chains[handle]}
	switch {
	case way.Chain == nil && p != periodOptions{}:
		return way, errors.New("start and time are for a time course, from fitCourse")
	case way.Chain != nil && at != nil:
		return way, errors.New("a time course has its own times, so give time in place of at")
	case way.Chain != nil:
		times := way.Chain.Times()
		way.From, way.To = or(p.Start, times[0]), or(p.Time, times[len(times)-1])
	}
	return way, nil
}

func (e *Engine) sampleCourse(a use[struct {
	streamOptions
	Time *float64 `json:"time"`
}]) (any, error) {
	if a.Options.Time == nil {
		return nil, errors.New("time is missing, to say when in the course to draw")
	}
	return a.fill(e, func(_ *potential.Model, dst, _ []float64) error {
		return e.chains[a.Model].Sample(dst, *a.Options.Time, a.Options.stream())
	})
}

func (e *Engine) simulateCourse(a use[struct {
	streamOptions
	periodOptions
	Keep *uint32 `json:"keep"`
}]) (any, error) {
	model, t, n, err := a.open(e)
	if err != nil {
		return nil, err
	}
	way, _ := e.journey(a.Model, nil, a.Options.periodOptions) // a chain takes any period
	keep := or(a.Options.Keep, uint32(way.UsualTimes()))
	if keep < 2 || keep > potential.MaxSteps {
		return nil, fmt.Errorf("keep must be from 2 to %d", potential.MaxSteps)
	}
	paths, err := allocate(n, int64(keep)*int64(t.Width))
	if err != nil {
		return nil, err
	}
	times := way.Times(int(keep))
	if err := way.Chain.Simulate(paths, t.Rows, way.From, times, a.Options.stream()); err != nil {
		return nil, err
	}
	return object{"paths": e.array(paths), "times": e.array(times), "width": t.Width, "columns": model.Columns, "notes": []string{}}, nil
}

func (e *Engine) fates(a use[struct {
	periodOptions
	Ends *tableArgument `json:"ends"`
}]) (any, error) {
	model, t, n, err := a.open(e)
	if err != nil {
		return nil, err
	}
	way, err := e.journey(a.Model, nil, a.Options.periodOptions)
	if err != nil {
		return nil, err
	}
	ends, err := e.table("ends", a.Options.Ends, layoutOf(model))
	if err != nil {
		return nil, err
	}
	cells, err := e.readFloats("the groups of ends, which are its labels,", a.Options.Ends.Groups)
	if err != nil {
		return nil, err
	}
	if rows := len(ends.Rows) / ends.Width; len(cells) != rows {
		return nil, fmt.Errorf("ends: there are %d labels for %d rows", len(cells), rows)
	}
	names, labels, err := journey.Labels(cells, a.Options.Ends.GroupLevels)
	if err != nil {
		return nil, fmt.Errorf("ends: %w", err)
	}
	fates, err := way.Fates(ends.Rows, labels)
	if err != nil {
		return nil, err
	}
	dst, err := allocate(n, int64(len(names)))
	if err != nil {
		return nil, err
	}
	if err := fates.Probabilities(dst, t.Rows); err != nil {
		return nil, err
	}
	return object{"rows": e.array(dst), "width": len(names), "columns": names}, nil
}
