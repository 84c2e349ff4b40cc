package main

import (
	"fmt"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/modelfile"
	"github.com/sbridge/sbridge/rng"
)

// loadAny reads a model file that may hold a time course. The model is then the chain's first
// step, which serves to describe its columns.
func (c *call) loadAny(path string) (*potential.Model, *potential.Chain, error) {
	src, _, err := c.open(path)
	if err != nil {
		return nil, nil, err
	}
	model, chain, err := modelfile.ReadAny(src)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", nameOf(path), err)
	}
	if chain != nil {
		model = chain.Steps()[0]
		model.Missing = chain.Missing
	}
	return model, chain, nil
}

// A period is the part of a course that -start and -time choose.
type period struct{ from, to *float64 }

func (o *options) periodFlags() period {
	return period{
		o.number("start", 0, anyNumber, "in a time course, start at `TIME` (default: its first)"),
		o.number("time", 0, anyNumber, "in a time course, stop at `TIME`, which may be before -start (default: its last)"),
	}
}

// resolve returns the two times, once it has checked that they lie within the chain.
// Without a chain, it checks that neither is given.
func (p period) resolve(c *call, chain *potential.Chain, path string) (from, to float64, err error) {
	if chain == nil {
		return 0, 0, c.refuseFlags(path, "is for the model of a time course, from fit -time", "start", "time")
	}
	times := chain.Times()
	if from, to = times[0], times[len(times)-1]; c.given["start"] {
		from = *p.from
	}
	if c.given["time"] {
		to = *p.to
	}
	if err := chain.Transport(nil, nil, from, to, rng.New(0)); err != nil {
		return 0, 0, fmt.Errorf("%s: %w", nameOf(path), err)
	}
	return from, to, nil
}

// refuseFlags returns an error if one of some flags is given, which do not suit the model at path.
func (c *call) refuseFlags(path, why string, names ...string) error {
	for _, name := range names {
		if c.given[name] {
			return fmt.Errorf("%s: -%s %s", nameOf(path), name, why)
		}
	}
	return nil
}
