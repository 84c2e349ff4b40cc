package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/cmd/internal/chart"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

var plotCommand = &command{
	name:    "plot",
	usage:   "[MODEL.json] [TABLE...] [-o PICTURE] [flags]",
	summary: "draw tables, paths, scores and models as SVG, or images as PNG",
	about: `
An SVG shows two columns as points, or one as a histogram, the output of simulate as
paths, and a model as its density. A bridge between two tables is shown carrying the
first table that is given. Two tables with a category or more than two columns are shown
column by column. The output of score is shown over time, with its alarms. A PNG shows
each row as an image, and each path as a strip. A time course is shown as its snapshots,
with paths over them: give its model, its table with -time, or both.`,
	examples: []string{
		"model.json data.csv -o fit.svg", "real.csv new.csv -o columns.svg", "real.csv new.csv -columns age,income -o both.svg",
		"scores.csv -below 0.001 -o alarms.svg", "course.json cells.csv -time day -color fate -by type -o fates.svg",
		"bridge.json before.csv after.csv -o bridge.svg", "faces.npy -o gallery.png", "faces.json paths.npy -o strips.png",
	},
	run: runPlot,
}

// A picture is what a call of plot is to draw.
type picture struct {
	*call
	images   bool // it is a PNG
	title    string
	columns  []string // from -columns
	shape    []int    // of an image
	n, paths int
	stream   rng.Stream

	model   *potential.Model
	reading table.Options // whose Names and Width are those of the model, or else of the first table
	series  []series
}

func runPlot(c *call) error {
	var (
		to      = c.text("o", "write to `PICTURE`, a .svg or a .png (default: SVG on standard output)")
		model   = c.file("model", "draw `MODEL`, where its name does not end in .json")
		n       = c.integer("n", 0, 0, chart.MaxPoints, "draw `N` end points of the model, N rows of each snapshot, or N images of each table")
		paths   = c.integer("paths", 0, 0, chart.MaxPaths, "draw `N` paths of the model, or show N strips of each table")
		shape   = declare(&c.options, "shape", nil, "read each row as an image of `HxW` or HxWx3 pixels", imageDimensions)
		title   = c.text("title", "put `TEXT` above an SVG")
		each    = c.toggle("each", "draw the distribution of each column, in a chart of its own")
		below   = c.number("below", defaultAlarmRate, openFraction, "in the output of score, mark the rows whose tail is below `P` (default 0.01)")
		clock   = c.text("time", "take the times of a course, or of the output of score, from `COLUMN`")
		color   = choice(&c.options, "color", colorings, "colour a course by `C`: time, label, fate or growth (default time, or label with -by)")
		by      = c.text("by", "take the labels of a course from `COLUMN`")
		reading = c.tableFlags(leaveOutIncomplete)
		seed    = c.seed()
	)
	images := func() bool { return extension(*to) == "png" }
	c.rule(func() bool { return !slices.Contains([]string{"svg", "png", ""}, extension(*to)) }, "-o must end in .svg, or in .png for rows that are images")
	c.rule(func() bool { return *shape != nil && !images() }, "-shape is for images, which need an -o that ends in .png")
	c.rule(func() bool { return *title != "" && images() }, "a PNG has no -title")
	c.rule(func() bool { return *each && images() }, "-each draws charts, which need an -o that ends in .svg")
	c.rule(func() bool { return reading.Columns != nil && images() }, "an image needs all its columns; leave out others with -ignore")
	c.rule(func() bool { return c.given["color"] && (*color == byLabel || *color == byFate) != (*by != "") }, "-color label and -color fate need -by, and the others take none")
	files, err := c.parse("[FILE...]")
	if err != nil {
		return err
	}
	var tables []string
	for _, path := range files {
		if extension(path) != "json" {
			tables = append(tables, path)
		} else if *model != "" {
			return wrongCallf("a picture has one model, and %s and %s are two", *model, path)
		} else {
			*model = path
		}
	}
	switch {
	case *model == "" && tables == nil:
		return wrongCall("a table or a model is needed")
	case *model == "" && (c.given["seed"] || !images() && (c.given["n"] && *clock == "" || c.given["paths"])):
		return wrongCall("-n, -paths and -seed say what to draw from a model, and none is given")
	case tables == nil && (c.given["ignore"] || c.given["skip-incomplete"]):
		return wrongCall("-ignore and -skip-incomplete say how to read a table, and none is given")
	}
	out, err := c.create(*to)
	if err != nil {
		return err
	}
	defer holdTables()()
	p := &picture{call: c, images: images(), title: *title, columns: reading.Columns, shape: *shape,
		n: *n, paths: *paths, stream: rng.New(*seed), reading: *reading}
	var chain *potential.Chain
	if *model != "" {
		if p.model, chain, err = c.loadAny(*model); err != nil {
			return err
		}
	}
	if *by != "" && !c.given["color"] {
		*color = byLabel
	}
	previews, err := c.previews(tables, *reading)
	if err != nil {
		return err
	}
	switch {
	case *model == "" && len(tables) == 1 && previews[0].holdsScores() && !p.images && !*each && p.columns == nil && !c.given["color"] && *by == "":
		err = p.drawScores(out, previews[0], *clock, *below)
	case chain != nil || c.given["time"] || c.given["color"] || *by != "":
		err = p.drawCourse(out, chain, previews, *clock, *by, *color)
	case c.given["below"]:
		err = wrongCall("-below is for one CSV that score wrote, with no model, -columns or -each")
	default:
		if err = p.read(*model, tables, previews); err == nil {
			err = p.draw(out)
		}
	}
	if err != nil {
		return err
	}
	return out.Commit()
}

// draw chooses the kind of picture for what has been read.
func (p *picture) draw(w io.Writer) error {
	if p.images {
		return p.drawGallery(w)
	}
	picks, err := p.pickedColumns()
	if err != nil {
		return err
	}
	if p.drawsEachColumn(picks) {
		return p.drawColumns(w, picks)
	}
	return p.drawChart(w, p.view(picks))
}

func imageDimensions(text string) ([]int, error) {
	shape, err := listOf(wholeNumber(1, 1<<14))(strings.ReplaceAll(text, "x", ","))
	if err == nil {
		_, err = chart.ParseShape(shape)
	}
	return shape, err
}

// asked returns the value of -n or -paths, or a default if it is not given.
func (p *picture) asked(flag string, value, standard int) int {
	if p.given[flag] {
		return value
	}
	return standard
}

// carrier reports whether the model is a bridge between two tables.
func (p *picture) carrier() bool { return p.model != nil && p.model.Source() == potential.SampledStart }

// starts returns at most n random complete rows of the first table that is not of paths.
func (p *picture) starts(n int) (rows []float64, from string) {
	width := p.model.Width()
	for _, s := range p.series {
		if s.paths == nil {
			for _, i := range p.stream.Rand().Perm(len(s.rows) / width) {
				if row := s.rows[i*width:][:width]; len(rows) < n*width && linalg.Finite(row...) {
					rows = append(rows, row...)
				}
			}
			return rows, s.name
		}
	}
	return nil, ""
}

// fromModel returns n end points and so many paths of the model, without a series that would be empty.
func (p *picture) fromModel(n, paths, steps int) (drawn []series, err error) {
	if n > 0 {
		s, err := p.modelRows(n)
		if err != nil {
			return nil, err
		}
		drawn = append(drawn, s)
	}
	if paths > 0 {
		s, err := p.modelPaths(paths, steps)
		return append(drawn, s), err
	}
	return drawn, nil
}

// modelRows returns n end points of the model.
func (p *picture) modelRows(n int) (series, error) {
	if p.carrier() {
		starts, from := p.starts(n)
		s := series{name: from + ", transported", rows: make([]float64, len(starts))}
		return s, p.model.Transport(s.rows, starts, p.stream)
	}
	s := series{name: "samples", rows: make([]float64, n*p.model.Width())}
	return s, p.model.Sample(s.rows, p.stream)
}

// modelPaths returns n exact paths of the model, each of which is its start and so many rows more.
func (p *picture) modelPaths(n, steps int) (series, error) {
	s, width := series{name: "paths"}, p.model.Width()
	if p.model.Latent() {
		return s, fmt.Errorf("-paths: %w; simulate gives paths in the model's own coordinates, which plot can draw alone", potential.ErrLatent)
	}
	starts := make([]float64, n*width)
	if p.carrier() {
		starts, _ = p.starts(n)
	} else if err := p.model.SampleAt(starts, 0, p.stream.Fork(1)); err != nil {
		return s, err
	}
	later := make([]float64, steps*len(starts))
	if err := p.model.Simulate(later, starts, potential.Simulation{Keep: steps, Exact: true}, p.stream.Fork(2)); err != nil {
		return s, err
	}
	for i := 0; i < len(starts); i += width {
		s.paths = append(s.paths, trajectory{slices.Concat(starts[i:][:width], later[i*steps:][:steps*width]), evenTimes(0, steps)})
	}
	return s, nil
}

// evenTimes returns first/steps, (first + 1)/steps, …, 1.
func evenTimes(first, steps int) (times []float64) {
	for k := first; k <= steps; k++ {
		times = append(times, float64(k)/float64(steps))
	}
	return times
}
