package main

import (
	"errors"
	"fmt"

	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

var imputeCommand = &command{
	name:    "impute",
	usage:   "MODEL ROWS [flags]",
	summary: "fill the gaps in each row",
	about: `
A gap gets its best single value given the rest of its row: the median of a number, or
the likeliest level of a category. From CSV to CSV, every other cell stays as it is, in
the file's own order. With -draws, a .npy has the shape (rows, N, columns), and a CSV has
the columns row and draw.`,
	examples: []string{"model.json holes.csv -o filled.csv", "model.json holes.csv -draws 20 -missing -999"},
	run:      runImpute,
}

func runImpute(c *call) error {
	draws := c.integer("draws", 0, 1, flow.MaxRowValues, "give each row `N` times, with its gaps drawn from their law")
	reading, to, seed := c.tableFlags(""), c.destinationFlags(), c.seed()
	c.needs("seed", "draws")
	files, err := c.parse("MODEL", "ROWS")
	if err != nil {
		return err
	}
	model, err := c.loadModel(files[0])
	if err != nil {
		return err
	}
	if err := needLaw(model, files[0], "to fill gaps, fit a model to one table"); err != nil {
		return err
	}
	if err := model.Impute(nil, nil); err != nil { // before anything is written
		return fmt.Errorf("%s: %w", nameOf(files[0]), err)
	}
	reading.Gaps = true
	rows, err := c.openTable(files[1], flow.LikeModel(*reading, model))
	if err != nil {
		return err
	}
	f, gaps := flow.Impute(model, rows, *draws, rng.New(*seed))
	if err := c.stream(f, *to); errors.Is(err, table.ErrIncomplete) {
		return errors.New(err.Error()) // without the advice of -skip-incomplete, which this command lacks
	} else if err != nil {
		return err
	}
	c.note("filled %s", counted(gaps.Load(), "gap"))
	return nil
}
