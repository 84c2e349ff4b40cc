package main

import (
	"errors"
	"fmt"

	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/cmd/internal/journey"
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
and a CSV has the columns row and draw. In a time course, every row starts at -start.
-fates gives a column for each label, in sorted order; its rows are seen at -time.`,
	examples: []string{
		"bridge.json new.csv -mean -o moved.csv", "bridge.json new.csv -at 0.5 -draws 10 -o halfway.npy",
		"course.json day2.csv -start 2 -time 5.5", "course.json day0.csv -fates last.csv -by type",
	},
	run: runTransport,
}

func runTransport(c *call) error {
	mean := c.toggle("mean", "give the mean of the draws, which has no noise")
	draws := c.integer("draws", 0, 1, flow.MaxRowValues, "give `N` draws for each row")
	at := c.number("at", 1, fraction, "stop at the fraction `F` of the way, from 0 to 1 (default 1)")
	period := c.periodFlags()
	growth := c.toggle("growth", "give the factor by which the population at each row grows, after fit -relax source")
	ends := c.file("fates", "give each row's probability of ending among each label of `TABLE`")
	by := c.text("by", "take the labels of -fates from its `COLUMN`")
	reading, to, seed := c.tableFlags(blankIncomplete), c.destinationFlags(), c.seed()
	c.conflict("mean", "draws", "a row has only one mean")
	c.conflict("mean", "seed", "a mean is not random")
	c.conflict("growth", "fates", "each is a result of its own")
	for _, name := range []string{"mean", "draws", "at", "seed"} {
		c.conflict("growth", name, "growth is one number for all of a row's paths")
		c.conflict("fates", name, "fates count the ends of all of a row's paths")
	}
	c.needs("by", "fates")
	c.rule(func() bool { return *ends != "" && *by == "" }, "-fates needs -by, to name the column of labels")
	files, err := c.parse("MODEL", "ROWS")
	if err != nil {
		return err
	}
	model, chain, err := c.loadAny(files[0])
	if err != nil {
		return err
	}
	way := journey.Journey{Model: model, At: *at, Chain: chain}
	if way.From, way.To, err = period.resolve(c, chain, files[0]); err != nil {
		return err
	}
	switch {
	case chain != nil && c.given["at"]:
		return fmt.Errorf("%s: a time course has its own times, so give -time in place of -at", nameOf(files[0]))
	case model.Latent() && (*mean || *at < 1):
		return fmt.Errorf("%s: %w; leave out -mean and -at, or fit with -plain", nameOf(files[0]), potential.ErrLatent)
	case *growth:
		if err := model.Growth(nil, nil); err != nil { // before anything is written
			return fmt.Errorf("%s: %w; fit with -relax source", nameOf(files[0]), err)
		}
		if err := way.Growth(nil, nil); err != nil {
			return err
		}
	}
	rows, err := c.openTable(files[1], flow.LikeModel(*reading, model))
	if err != nil {
		return err
	}
	if chain == nil {
		c.noteForgetting(model)
	}
	f := flow.Transport(way, rows, *draws, rng.New(*seed))
	switch {
	case *ends != "":
		fates, names, err := c.readFates(way, *ends, *by, *reading)
		if err != nil {
			return err
		}
		f.Compute = func(b *flow.Batch) error { return fates.Probabilities(b.Results, b.Rows.Values) }
		f.Layout = table.Layout{Width: len(names), Names: names}
	case *growth:
		f.Compute = func(b *flow.Batch) error { return way.Growth(b.Results, b.Rows.Values) }
		f.Layout = table.Layout{Width: 1, Names: []string{"growth"}, Shape: []int{}}
	case *mean:
		f.Compute = func(b *flow.Batch) error { return way.Mean(b.Results, b.Rows.Values) }
	}
	return c.stream(f, *to)
}

// readFates reads a table of end points, and returns the fates among the labels in one of its columns.
func (c *call) readFates(way journey.Journey, path, by string, reading table.Options) (*potential.Fates, []string, error) {
	reading.Group = by
	t, err := c.readTable(path, flow.LikeModel(reading, way.Model))
	if err != nil {
		return nil, nil, err
	}
	names, labels, err := journey.Labels(t.Groups, t.GroupLevels)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: -by %s: %w", t.Name, by, err)
	}
	fates, err := way.Fates(t.Values, labels)
	if fault, ok := errors.AsType[*potential.RowError](err); ok {
		err = flow.RowError(&t.Info, t.Line(fault.Row), fault)
	}
	return fates, names, err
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
