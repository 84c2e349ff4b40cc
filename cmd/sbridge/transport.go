package main

import (
	"fmt"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

var transportCommand = &command{
	name:    "transport",
	usage:   "MODEL ROWS [flags]",
	summary: "carry each row across the bridge",
	about: `
Each row gives one exact draw of its end point. From CSV to CSV, columns that the model
does not use are carried through. With -draws, a .npy has the shape (rows, N, columns),
and a CSV has the columns row and draw.`,
	examples: []string{"bridge.json new.csv -mean -o moved.csv", "bridge.json new.csv -at 0.5 -draws 10 -o halfway.npy"},
	run:      runTransport,
}

func runTransport(c *call) error {
	mean := c.toggle("mean", "give the mean of the draws, which has no noise")
	draws := c.integer("draws", 0, 1, maxRowValues, "give `N` draws for each row")
	at := c.number("at", 1, fraction, "stop at the fraction `F` of the way, from 0 to 1 (default 1)")
	growth := c.toggle("growth", "give the factor by which the population at each row grows, after fit -relax source")
	reading, to, seed := c.tableFlags(blankIncomplete), c.destinationFlags(), c.seed()
	c.conflict("mean", "draws", "a row has only one mean")
	c.conflict("mean", "seed", "a mean is not random")
	for _, name := range []string{"mean", "draws", "at", "seed"} {
		c.conflict("growth", name, "growth is one exact number for the whole way")
	}
	files, err := c.parse("MODEL", "ROWS")
	if err != nil {
		return err
	}
	model, err := c.loadModel(files[0])
	if err != nil {
		return err
	}
	if model.Latent() && (*mean || *at < 1) {
		return fmt.Errorf("%s: %w; leave out -mean and -at, or fit with -plain", nameOf(files[0]), potential.ErrLatent)
	}
	if *growth {
		if err := model.Growth(nil, nil); err != nil { // before anything is written
			return fmt.Errorf("%s: %w; fit with -relax source", nameOf(files[0]), err)
		}
	}
	rows, err := c.openTable(files[1], likeModel(*reading, model))
	if err != nil {
		return err
	}
	c.noteForgetting(model)
	f := flow{model: model, rows: rows, layout: rowLayout(model, rows, *draws)}
	draw := func(dst, starts []float64, stream rng.Stream) error {
		return model.TransportAt(dst, starts, *at, stream)
	}
	switch stream := rng.New(*seed); {
	case *growth:
		f.compute = func(b *batch) error { return model.Growth(b.results, b.rows.Values) }
		f.layout = table.Layout{Width: 1, Names: []string{"growth"}, Shape: []int{}}
	case *mean:
		f.compute = func(b *batch) error { return model.Mean(b.results, b.rows.Values, *at) }
	case *draws == 0:
		f.compute = func(b *batch) error { return draw(b.results, b.rows.Values, stream.Skip(uint64(b.first))) }
	default:
		f.compute = func(b *batch) error { return drawRepeatedly(b, *draws, stream, draw) }
		f.layout.Leading = rowAndDraw
	}
	return c.stream(f, *to)
}

// noteForgetting says so if the end point hardly depends on the start.
func (c *call) noteForgetting(model *potential.Model) {
	if !model.Bridge().Forgets() {
		return
	}
	advice := "a smaller -eps or -T"
	if model.Source() == potential.NormalStart {
		advice = "-from"
	}
	c.note("this model's end point has all but forgotten its start, so the rows hardly affect where they end; to carry rows across, fit with %s", advice)
}
