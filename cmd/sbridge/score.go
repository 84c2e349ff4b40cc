package main

import (
	"fmt"
	"math"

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
	if *explain {
		if err := model.Explain(nil, nil, nil); err != nil { // before anything is written
			return fmt.Errorf("%s: cannot explain: %w", nameOf(files[0]), err)
		}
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
	if *explain {
		addExplanations(&f)
	}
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
			row := b.results[i*f.layout.Width:][:len(names)]
			if row[0], row[1] = s.LogDensity, s.Error; len(row) > 2 {
				row[2] = s.Tail
			}
		}
		if err == nil && *explain {
			err = explainBatch(b, model, f.layout.Width)
		}
		return err
	}
	return c.stream(f, *to)
}

// addExplanations gives the layout of scores the columns suspect and expected.
func addExplanations(f *flow) {
	rows := rowLayout(f.model, f.rows, 0)
	for j := len(rows.Names); j < rows.Width; j++ {
		rows.Names = append(rows.Names, fmt.Sprint("x", j+1))
	}
	f.layout.Levels = append(make([][]string, f.layout.Width), rows.Names, nil)
	f.layout.Names = append(f.layout.Names, "suspect", "expected")
	f.layout.Width, f.layout.AnyColumn = len(f.layout.Names), rows.Levels
}

// explainBatch fills the last two of each row's results.
func explainBatch(b *batch, model *potential.Model, width int) error {
	b.explanations = resize(b.explanations, b.n)
	err := model.Explain(b.explanations, nil, b.rows.Values)
	for i, e := range b.explanations {
		last := b.results[(i+1)*width-2:]
		if last[0], last[1] = float64(e.Suspect), e.Expected; e.Suspect < 0 {
			last[0] = math.NaN()
		}
	}
	return err
}
