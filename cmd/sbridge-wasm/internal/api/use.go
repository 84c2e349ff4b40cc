package api

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// A use holds the arguments of a method of a model, which takes N or Rows.
type use[Options any] struct {
	Model   int
	N       *uint32        `json:"n"`
	Rows    *tableArgument `json:"rows"`
	Options Options        `json:"options"`
}

// open returns the model, and the rows if there are any, with their number.
func (a use[_]) open(e *Engine) (model *potential.Model, t *fit.Table, n int64, err error) {
	if model, err = e.model(a.Model); err != nil {
		return nil, nil, 0, err
	}
	if a.N != nil {
		return model, &fit.Table{Width: model.Width()}, int64(*a.N), nil
	}
	if t, err = e.table("rows", a.Rows, layoutOf(model)); err != nil {
		return nil, nil, 0, err
	}
	return model, t, int64(len(t.Rows) / t.Width), nil
}

// fill returns the rows that compute writes: one for each that was given or asked for.
func (a use[_]) fill(e *Engine, compute func(m *potential.Model, dst, rows []float64) error) (written, error) {
	model, t, n, err := a.open(e)
	if err != nil {
		return written{}, err
	}
	dst, err := allocate(n, int64(model.Width()))
	if err != nil {
		return written{}, err
	}
	if err := compute(model, dst, t.Rows); err != nil {
		return written{}, err
	}
	return e.array(dst), nil
}

type timeOptions struct {
	At *float64 `json:"at"`
}

type streamOptions struct {
	Seed *uint64 `json:"seed"`
	Skip uint64  `json:"skip"`
}

func (o streamOptions) stream() rng.Stream { return rng.New(or(o.Seed, defaultSeed)).Skip(o.Skip) }

type drawOptions struct {
	timeOptions
	streamOptions
}

type sampleOptions struct {
	drawOptions
	Where map[string]any `json:"where"`
}

func (e *Engine) sample(a use[sampleOptions]) (any, error) {
	m, _, n, err := a.open(e)
	if err != nil {
		return nil, err
	}
	at := or(a.Options.At, 1)
	if len(a.Options.Where) == 0 {
		return e.drawn(n, m.Width(), a.Options.stream(), func(dst []float64, stream rng.Stream) error { return m.SampleAt(dst, at, stream) })
	}
	if at != 1 {
		return nil, errors.New("where is for end points, and does not go with at")
	}
	law, err := conditionOn(m, a.Options.Where)
	if err != nil {
		return nil, fmt.Errorf("where: %w", err)
	}
	return e.drawn(n, m.Width(), a.Options.stream(), law.Sample)
}

func (e *Engine) transport(a use[struct {
	drawOptions
	periodOptions
}]) (any, error) {
	way, err := e.journey(a.Model, a.Options.At, a.Options.periodOptions)
	if err != nil {
		return nil, err
	}
	return a.fill(e, func(_ *potential.Model, dst, rows []float64) error {
		return way.Transport(dst, rows, a.Options.stream())
	})
}

func (e *Engine) mean(a use[struct {
	timeOptions
	periodOptions
}]) (any, error) {
	way, err := e.journey(a.Model, a.Options.At, a.Options.periodOptions)
	if err != nil {
		return nil, err
	}
	return a.fill(e, func(_ *potential.Model, dst, rows []float64) error { return way.Mean(dst, rows) })
}

func (e *Engine) drift(a use[timeOptions]) (any, error) {
	return a.fill(e, func(m *potential.Model, dst, rows []float64) error { return m.Drift(dst, rows, or(a.Options.At, 0)) })
}

func (e *Engine) growth(a use[periodOptions]) (any, error) {
	way, err := e.journey(a.Model, nil, a.Options)
	if err != nil {
		return nil, err
	}
	_, t, n, err := a.open(e)
	if err != nil {
		return nil, err
	}
	growth := make([]float64, n)
	if err := way.Growth(growth, t.Rows); err != nil {
		return nil, err
	}
	return e.array(growth), nil
}

type simulateOptions struct {
	streamOptions
	Keep   *uint32 `json:"keep"`
	Steps  uint32  `json:"steps"`
	Method string  `json:"method"`
}

func (e *Engine) simulate(a use[simulateOptions]) (any, error) {
	method, err := choose("method", a.Options.Method, option.Methods)
	if err != nil {
		return nil, err
	}
	simulation := potential.Simulation{Keep: int(or(a.Options.Keep, 10)), Steps: int(a.Options.Steps), Exact: method == option.Exact}
	if simulation.Keep < 1 || simulation.Keep > potential.MaxSteps {
		return nil, fmt.Errorf("keep must be from 1 to %d", potential.MaxSteps)
	}
	model, t, n, err := a.open(e)
	if err != nil {
		return nil, err
	}
	walker, starts, notes := model, t.Rows, []string{}
	if model.Latent() {
		if !slices.ContainsFunc(model.Kinds(), func(k potential.Kind) bool { return k.HasCoordinate() }) {
			return nil, errors.New("no column of the model moves along a path, since a category has no drift; use sample")
		}
		if starts, err = model.Encode(starts, a.Options.stream()); err != nil {
			return nil, err
		}
		walker = model.Inner()
		notes = append(notes, "the paths are in the model's coordinates, not the data's units, and leave out its categories; for paths in the data's units, fit with the option plain")
	}
	paths, err := allocate(n, int64(simulation.Keep)*int64(walker.Width()))
	if err != nil {
		return nil, err
	}
	if err := walker.Simulate(paths, starts, simulation, a.Options.stream()); err != nil {
		return nil, err
	}
	return object{"paths": e.array(paths), "times": e.array(walker.Times(simulation)), "width": walker.Width(), "columns": walker.Columns, "notes": notes}, nil
}

type scoreOptions struct {
	Given *tableArgument `json:"given"`
}

func (e *Engine) score(a use[scoreOptions]) (any, error) {
	model, t, n, err := a.open(e)
	if err != nil {
		return nil, err
	}
	scores := make([]potential.Score, n)
	if a.Options.Given == nil {
		err = model.Score(scores, t.Rows)
	} else {
		err = e.scoreGiven(scores, model, t.Rows, a.Options.Given)
	}
	if err != nil {
		return nil, err
	}
	logDensity, errs, tail := make([]float64, n), make([]float64, n), make([]float64, n)
	for i, score := range scores {
		logDensity[i], errs[i], tail[i] = score.LogDensity, score.Error, score.Tail
	}
	result := object{"logDensity": e.array(logDensity), "error": e.array(errs)}
	if model.HasTail() && a.Options.Given == nil {
		result["tail"] = e.array(tail)
	}
	return result, nil
}

func (e *Engine) explain(a use[struct{}]) (any, error) {
	model, t, n, err := a.open(e)
	if err != nil {
		return nil, err
	}
	explanations, shares := make([]potential.Explanation, n), make([]float64, len(t.Rows))
	if err := model.Explain(explanations, shares, t.Rows); err != nil {
		return nil, err
	}
	suspect, expected := make([]float64, n), make([]float64, n)
	for i, explanation := range explanations {
		suspect[i], expected[i] = float64(explanation.Suspect), explanation.Expected
	}
	return object{"suspect": e.array(suspect), "expected": e.array(expected), "shares": e.array(shares)}, nil
}

func (e *Engine) scoreGiven(dst []potential.Score, model *potential.Model, rows []float64, given *tableArgument) error {
	starts, err := e.table("given", given, layoutOf(model))
	if err != nil {
		return err
	}
	if len(starts.Rows) != len(rows) {
		return fmt.Errorf("there are %d rows and %d given starts; they must pair up", len(dst), len(starts.Rows)/starts.Width)
	}
	return model.ScoreGiven(dst, rows, starts.Rows)
}
