package main

import (
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/cmd/internal/journey"
	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

var simulateCommand = &command{
	name:    "simulate",
	usage:   "MODEL (-n N | -from ROWS) [flags]",
	summary: "follow paths of the bridge through time",
	about: `
The times that are kept are evenly spaced and end at T. A .npy has the shape
(paths, times, columns), and a CSV has the columns path and t. A model with categories
or mapped columns has paths only in its own coordinates. The paths of a time course
are exact, are in its own time, and begin with their first point.`,
	examples: []string{"model.json -n 20 -keep 100 -o paths.csv", "bridge.json -from new.csv -method exact -o paths.npy", "course.json -n 50 -o paths.csv"},
	run:      runSimulate,
}

func runSimulate(c *call) error {
	n := c.rowCount("n", 1, "follow `N` paths from the normal start, or from the population of a course")
	from := c.file("from", "follow one path from each row of the table `ROWS`")
	keep := c.integer("keep", 10, 1, potential.MaxSteps, "keep `N` times of each path (default 10, or in a course 10 a step and the first)")
	method := choice(&c.options, "method", option.Methods, "use the method `M`: euler, which takes steps, or exact (default euler)")
	steps := c.integer("steps", 0, 1, potential.MaxSteps, "take `N` Euler–Maruyama steps (default: enough to leave no visible bias)")
	period := c.periodFlags()
	reading, to, seed := c.tableFlags(blankIncomplete), c.destinationFlags(), c.seed()
	c.conflict("n", "from", "the table says how many paths there are")
	c.rule(func() bool { return *n == 0 && *from == "" }, "-n or -from is needed, to say where the paths start")
	c.rule(func() bool { return *steps > 0 && *method == option.Exact }, "-steps has no effect with -method exact, which takes no steps")
	c.rule(func() bool { return *steps > 0 && *steps < *keep }, "-steps must be at least -keep, since each time that is kept takes a step; lower -keep")
	for _, name := range []string{"columns", "ignore", "missing", "skip-incomplete"} {
		c.needs(name, "from")
	}
	files, err := c.parse("MODEL")
	if err != nil {
		return err
	}
	model, chain, err := c.loadAny(files[0])
	if err != nil {
		return err
	}
	way := journey.Journey{Chain: chain}
	if way.From, way.To, err = period.resolve(c, chain, files[0]); err != nil {
		return err
	}
	if chain != nil && (c.given["steps"] || c.given["method"] && *method != option.Exact) {
		return fmt.Errorf("%s: the paths of a time course are always exact, so leave out -method and -steps", nameOf(files[0]))
	}
	var rows *table.Reader
	if *from != "" {
		reading.Gaps = model.Latent() // Encode draws what a gap leaves open
		rows, err = c.openTable(*from, flow.LikeModel(*reading, model))
	} else if chain == nil {
		err = needLaw(model, files[0], "give them with -from")
	}
	if err != nil {
		return err
	}
	if chain != nil {
		if !c.given["keep"] {
			*keep = way.UsualTimes()
		} else if *keep < 2 {
			return wrongCall("-keep must be at least 2 for a time course, whose paths have their first point and their last")
		}
		times := way.Times(*keep)
		return c.stream(flow.Flow{Model: model, Rows: rows, Layout: pathLayout(flow.RowLayout(model, rows, *keep), *n, times), Compute: func(b *flow.Batch) error {
			return chain.Simulate(b.Results, b.Rows.Values, way.From, times, rng.New(*seed).Skip(uint64(b.First)))
		}}, *to)
	}
	walker, layout := model, flow.RowLayout(model, rows, *keep)
	if model.Latent() {
		if !slices.ContainsFunc(model.Kinds(), func(k potential.Kind) bool { return k.HasCoordinate() }) {
			return fmt.Errorf("%s: no column of the model moves along a path, since a category has no drift; use 'sbridge sample'", nameOf(files[0]))
		}
		walker = model.Inner()
		layout = flow.RowLayout(walker, nil, *keep)
		c.note("the paths are in the model's coordinates, not the data's units, and leave out its categories; for paths in the data's units, fit with -plain")
	}
	simulation := potential.Simulation{Keep: *keep, Steps: *steps, Exact: *method == option.Exact}
	if !simulation.Exact && simulation.Steps == 0 {
		simulation.Steps = walker.DefaultSteps()
	}
	f := flow.Flow{Model: model, Rows: rows, Layout: pathLayout(layout, *n, walker.Times(simulation)), Wide: !simulation.Exact, Compute: func(b *flow.Batch) error {
		stream := rng.New(*seed).Skip(uint64(b.First))
		starts, err := model.Encode(b.Rows.Values, stream)
		if err != nil {
			return err
		}
		return walker.Simulate(b.Results, starts, simulation, stream)
	}}
	return c.stream(f, *to)
}

// pathLayout returns a layout of rows as one of n paths, which have a row for each time.
func pathLayout(layout table.Layout, n int64, times []float64) table.Layout {
	layout.Rows = n
	layout.Leading = []table.Leading{flow.RowNumber("path"), {Name: "t", Value: func(_ int64, k int) float64 { return times[k] }}}
	return layout
}
