package main

import (
	"fmt"

	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
)

var scoreCommand = &command{
	name:    "score",
	usage:   "MODEL ROWS [-given STARTS] [flags]",
	summary: "say how likely each row is",
	about: `
The columns are log_density, in the data's units; error, an estimate of its numerical
error; and tail, the share of rows like the fitted ones that would score lower. A fit
with both -k and -cov knows the tail only with -tail, and -given has none. From CSV to
CSV, columns that the model does not use are carried through. -below writes only the
unusual rows, each after its number in ROWS, which counts from 0. A row with gaps gets
the density of the cells that are there. -explain adds suspect, the column that fits the
rest of its row worst, and expected, its median or likeliest level given the rest.`,
	examples: []string{"model.json today.csv -o scores.csv", "model.json today.csv -below 0.01 -explain", "bridge.json after.csv -given before.csv"},
	run:      runScore,
}

func runScore(c *call) error {
	given := c.file("given", "score each row as the end point from the same row of `STARTS`")
	below := c.number("below", 0, openFraction, "write only the rows whose tail is below `P`")
	explain := c.toggle("explain", "add the column that is most to blame, and the value expected there")
	reading, to := c.tableFlags(blankIncomplete), c.destinationFlags()
	c.conflict("below", "given", "a score from a given start has no tail")
	c.conflict("explain", "given", "blame is for the law of a whole table")
	files, err := c.parse("MODEL", "ROWS")
	if err != nil {
		return err
	}
	model, err := c.loadModel(files[0])
	if err != nil {
		return err
	}
	if *below > 0 && !model.HasTail() {
		return fmt.Errorf("%s: the model has no tail probabilities for -below; fit one table, and add -tail if -k and -cov are both given", nameOf(files[0]))
	}
	if *given != "" && model.Latent() {
		return fmt.Errorf("%s: %w; leave out -given, or fit with -plain", nameOf(files[0]), potential.ErrLatent)
	}
	reading.Gaps = *given == "" && flow.ScoresGaps(model)
	var starts *table.Reader
	if *given == "" {
		err = needLaw(model, files[0], "give them with -given")
	} else {
		starts, err = c.openTable(*given, flow.LikeModel(*reading, model))
	}
	if err != nil {
		return err
	}
	if *explain {
		if err := model.Explain(nil, nil, nil); err != nil { // before anything is written
			return fmt.Errorf("%s: cannot explain: %w", nameOf(files[0]), err)
		}
	}
	options := flow.LikeModel(*reading, model)
	if options.Names == nil && starts != nil {
		options.Names = starts.Names
	}
	rows, err := c.openTable(files[1], options)
	if err != nil {
		return err
	}
	return c.stream(flow.Score(model, rows, flow.ScoreOptions{Starts: starts, Below: *below, Explain: *explain}), *to)
}
