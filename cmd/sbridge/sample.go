package main

import (
	"fmt"

	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/rng"
)

var sampleCommand = &command{
	name:    "sample",
	usage:   "MODEL -n N [flags]",
	summary: "draw new rows like those that a model was fitted to",
	about: `
The draws are exact. Each row depends only on the model, the seed and its number, so
-skip can split one draw among machines. -where draws from the law of the rows that have
the given cells, and a rare condition is as fast as a common one.`,
	examples: []string{"model.json -n 1000 -o new.csv", "model.json -n 100 -where sex=Female,age=23", "course.json -n 1000 -time 2.5", "model.json -n 1e6 -skip 3e6 -o part4.npy"},
	run:      runSample,
}

func runSample(c *call) error {
	n := c.rowCount("n", 1, "draw `N` rows")
	skip := c.rowCount("skip", 0, "leave out the first `N` rows of the draw")
	where := c.text("where", "draw only rows that have the cells `A=1,B=text`")
	when := c.number("time", 0, anyNumber, "in a time course, draw the population at `TIME`")
	to, seed := c.destinationFlags(), c.seed()
	c.require("n", "to say how many rows to draw")
	files, err := c.parse("MODEL")
	if err != nil {
		return err
	}
	model, chain, err := c.loadAny(files[0])
	if err != nil {
		return err
	}
	if _, _, err := (period{to: when}).resolve(c, chain, files[0]); err != nil {
		return err
	}
	sample := model.Sample
	switch {
	case chain == nil:
		err = needLaw(model, files[0], "give them to 'sbridge transport'")
	case !c.given["time"]:
		err = fmt.Errorf("%s: -time is needed, to say when in the course to draw; its snapshots are at %s", nameOf(files[0]), someOf("%g", chain.Times()))
	default:
		err = c.refuseFlags(files[0], "is for a model of one table, and this is a time course", "where")
		sample = func(dst []float64, stream rng.Stream) error { return chain.Sample(dst, *when, stream) }
	}
	if err != nil {
		return err
	}
	if *where != "" {
		law, err := conditionOn(model, *where)
		if err != nil {
			return fmt.Errorf("-where: %w", err)
		}
		sample = law.Sample
	}
	f := flow.Flow{Model: model, Layout: flow.RowLayout(model, nil, 0), Compute: func(b *flow.Batch) error {
		return sample(b.Results, rng.New(*seed).Skip(uint64(*skip+b.First)))
	}}
	f.Layout.Rows = *n
	return c.stream(f, *to)
}
