package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/sbridge/sbridge/cmd/internal/shapes"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/modelfile"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

var demoCommand = &command{
	name:    "demo",
	usage:   "[-o DIR] [flags]",
	summary: "fit 25 Gaussians, and write a model, samples and a picture",
	about: `
It draws a table from a 5 × 5 grid of Gaussians and fits it with the default options
for plain real numbers. It writes target.csv, model.json, samples.csv and demo.svg, on
which the other commands can be tried.`,
	examples: []string{"", "-o /tmp/demo -seed 2"},
	run:      runDemo,
}

const demoRows = 5000

var demoColumns = []string{"x", "y"}

func runDemo(c *call) error {
	dir := declare(&c.options, "o", "sbridge-demo", "write the files into `DIR` (default sbridge-demo)", nonEmpty)
	seed := c.seed()
	if _, err := c.parse(); err != nil {
		return err
	}
	if err := os.MkdirAll(*dir, 0o777); err != nil {
		return err
	}
	shape, err := shapes.Named("standard", *seed)
	if err != nil {
		return err
	}
	stream := rng.New(*seed)
	target, samples := shape.Sample(demoRows, stream.Fork(0)), make([]float64, demoRows*shapes.Width)
	result, err := fit.Learn(c.ctx, fit.Table{Rows: target, Width: shapes.Width, Columns: demoColumns}, fit.Options{Plain: true, Seed: *seed, Progress: c.fitProgress})
	if err != nil {
		return err
	}
	model := result.Model
	if err := model.Sample(samples, stream); err != nil {
		return err
	}
	figure, err := demoFigure(model, target, samples, stream)
	if err != nil {
		return err
	}
	var written lines
	for _, file := range []struct {
		name, about string
		write       func(io.Writer) error
	}{
		{"target.csv", counted(demoRows, "row") + " from " + shape.Title, demoTable(target)},
		{"model.json", "the bridge that was fitted to them, with " + counted(len(model.Bridge().Mixture()), "component"),
			func(w io.Writer) error { return modelfile.Write(w, model) }},
		{"samples.csv", counted(demoRows, "new row") + " from the model", demoTable(samples)},
		{"demo.svg", "a picture of both, and of some paths", figure.WriteSVG},
	} {
		path := filepath.Join(*dir, file.name)
		if err := c.writeFile(path, file.write); err != nil {
			return err
		}
		written.add(path, "%s", file.about)
	}
	return c.report(nil, fmt.Sprintf("%s\nNext, try: sbridge compare %s %s\n", written.format(""), written[0][0], written[2][0]))
}

func demoTable(rows []float64) func(io.Writer) error {
	return func(w io.Writer) error {
		writer, err := table.NewWriter(w, table.Layout{Width: shapes.Width, Names: demoColumns, Rows: demoRows})
		if err != nil {
			return err
		}
		var block table.Block
		writer.Encode(&block, 0, rows, nil)
		if err := writer.Write(&block); err != nil {
			return err
		}
		return writer.Finish()
	}
}
