package main

import (
	"fmt"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
)

var scoreCommand = &command{
	name:    "score",
	usage:   "MODEL ROWS [-given STARTS] [flags]",
	summary: "say how likely each row is",
	about: `
The columns are log_density, in the data's units; error, an estimate of its numerical
error; and tail, the share of rows like the fitted ones that would score lower. Only a
fit that chose its own size knows the tail, and there is none with -given. From CSV to
CSV, columns that the model does not use are carried through. -below writes only the
unusual rows, each after its number in ROWS, which counts from 0. A row with gaps gets
the density of the cells that are there.`,
	examples: []string{"model.json today.csv -o scores.csv", "model.json today.csv -below 0.01", "bridge.json after.csv -given before.csv"},
	run:      runScore,
}

func runScore(c *call) error {
	given := c.file("given", "score each row as the end point from the same row of `STARTS`")
	below := c.number("below", 0, openFraction, "write only the rows whose tail is below `P`")
	reading, to := c.tableFlags(blankIncomplete), c.destinationFlags()
	c.conflict("below", "given", "a score from a given start has no tail")
	files, err := c.parse("MODEL", "ROWS")
	if err != nil {
		return err
	}
	model, err := c.loadModel(files[0])
	if err != nil {
		return err
	}
	if *below > 0 && !model.HasTail() {
		return fmt.Errorf("%s: the model has no tail probabilities for -below; only a fit of one table that chose its own size, without -k, has them", nameOf(files[0]))
	}
	if *given != "" && model.Latent() {
		return fmt.Errorf("%s: %w; leave out -given, or fit with -plain", nameOf(files[0]), potential.ErrLatent)
	}
	reading.Gaps = *given == "" && (model.Latent() || model.Bridge().Forgets())
	f, names := flow{model: model}, []string{"log_density", "error"}
	if *given == "" {
		err = needLaw(model, files[0], "give them with -given")
	} else {
		f.paired = new(pairing)
		f.paired.Reader, err = c.openTable(*given, likeModel(*reading, model))
	}
	if err != nil {
		return err
	}
	options := likeModel(*reading, model)
	if options.Names == nil && f.paired != nil {
		options.Names = f.paired.Names
	}
	if f.rows, err = c.openTable(files[1], options); err != nil {
		return err
	}
	if model.HasTail() && f.paired == nil {
		names = append(names, "tail")
	}
	f.layout = table.Layout{Width: len(names), Names: names}
	if *below > 0 {
		f.layout.Keep = func(results []float64) bool { return results[2] < *below }
		f.layout.Leading = []table.Leading{rowNumber("row")}
	}
	f.compute = func(b *batch) (err error) {
		if b.scores = resize(b.scores, b.n); f.paired == nil {
			err = model.Score(b.scores, b.rows.Values)
		} else {
			err = model.ScoreGiven(b.scores, b.rows.Values, b.pairs)
		}
		for i, s := range b.scores {
			row := b.results[i*len(names):][:len(names)]
			if row[0], row[1] = s.LogDensity, s.Error; len(row) > 2 {
				row[2] = s.Tail
			}
		}
		return err
	}
	return c.stream(f, *to)
}
