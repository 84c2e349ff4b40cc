package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/chart"
	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/cmd/internal/journey"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/table"
)

// A course is a picture of snapshots and, if there is a chain, of paths through them.
type course struct {
	*picture
	chain     *potential.Chain
	snapshots []snapshot // in order of time
	labels    []string   // of -by
}

// A snapshot is the rows of one time that are drawn.
type snapshot struct {
	time   float64
	rows   []float64
	labels []int // with -by
}

const (
	coursePoints = 6000 // in all the snapshots, unless -n is given
	coursePaths  = 10
)

// drawCourse draws the snapshots of a table, or else draws of the chain at its own times.
func (p *picture) drawCourse(w io.Writer, chain *potential.Chain, tables []*preview, clock, by string, coloring coloring) (err error) {
	c := &course{picture: p, chain: chain}
	if p.model != nil {
		p.reading = flow.LikeModel(p.reading, p.model)
		p.reading.Columns = nil // they pick among the model's
	}
	switch {
	case p.images || p.given["each"] || p.given["below"]:
		return wrongCall("a time course is drawn as one SVG chart, with no -each or -below")
	case len(tables) > 1 || (len(tables) == 1) != (clock != ""):
		return wrongCall("a time course takes at most one table, together with -time to name its column of times")
	case chain == nil && (p.model != nil || coloring == byFate || coloring == byGrowth):
		return wrongCall("this picture needs the model of a time course, from fit -time")
	case by != "" && (tables == nil || tables[0].path == "-"):
		return wrongCall("-by needs a table in a file")
	case tables == nil:
		err = c.sample()
	default:
		err = c.readSnapshots(tables[0], clock, by)
	}
	if err != nil {
		return err
	}
	picks, err := p.pickedColumns()
	if err != nil {
		return err
	}
	v := view{width: p.reading.Width}
	for i, j := range picks[:min(2, len(picks))] {
		v.picks, v.axes = append(v.picks, j), append(v.axes, chart.Axis{Label: p.label(picks, i)})
	}
	if len(picks) > 2 {
		p.note("drawing the first 2 of %d columns; -columns A,B chooses others", len(picks))
	}
	colors, err := c.colors(coloring)
	if err != nil {
		return err
	}
	return c.write(w, v, colors)
}

func (c *course) pointsOfEach(snapshots int) int {
	return c.asked("n", c.n, min(chart.MaxPoints, coursePoints/snapshots+1))
}

func (c *course) sample() error {
	for k, time := range c.chain.Times() {
		s := snapshot{time: time, rows: make([]float64, c.pointsOfEach(len(c.chain.Times()))*c.chain.Width())}
		if err := c.chain.Sample(s.rows, time, c.stream.Fork(uint64(k))); err != nil {
			return err
		}
		c.snapshots = append(c.snapshots, s)
	}
	return nil
}

// readSnapshots keeps some rows of each time, in random order. It reads the table once more for its labels.
func (c *course) readSnapshots(file *preview, clock, by string) error {
	grouped := func(group, other string) table.Options {
		options := c.reading
		if options.Group = group; other != "" && options.Columns == nil {
			options.Ignore = append(slices.Clone(options.Ignore), other)
		}
		return options
	}
	t, err := file.read(grouped(clock, by))
	if err == nil {
		err = checkTimes(t)
	}
	if err != nil {
		return err
	}
	var labels []int
	if by != "" {
		labelled, err := c.readTable(file.path, grouped(by, clock))
		if err != nil {
			return err
		}
		if !slices.Equal(labelled.Values, t.Values) {
			return fmt.Errorf("%s: every row that is drawn needs both a time and a label", t.Name)
		}
		if c.labels, labels, err = journey.Labels(labelled.Groups, labelled.GroupLevels); err != nil {
			return fmt.Errorf("%s: -by %s: %w", t.Name, by, err)
		}
	}
	c.lead(t.Names, t.Width)
	times := slices.Compact(slices.Sorted(slices.Values(t.Groups)))
	if len(times) > fit.MaxSnapshots {
		return fmt.Errorf("%s: there are %d different times, and a course has at most %d", t.Name, len(times), fit.MaxSnapshots)
	}
	c.snapshots = make([]snapshot, len(times))
	for _, i := range c.stream.Rand().Perm(t.Rows) {
		k, _ := slices.BinarySearch(times, t.Groups[i])
		s := &c.snapshots[k]
		if s.time = times[k]; len(s.rows) >= c.pointsOfEach(len(times))*t.Width {
			continue
		}
		if s.rows = append(s.rows, t.Values[i*t.Width:][:t.Width]...); labels != nil {
			s.labels = append(s.labels, labels[i])
		}
	}
	return nil
}

// write draws the snapshots, and paths from the first rows of the first one. A single column is drawn against time.
func (c *course) write(w io.Writer, v view, colors *colors) error {
	plot := chart.Chart{Width: 640, Height: 560, Notes: []string{colors.meaning}, Equal: len(v.picks) == 2}
	if len(v.picks) == 1 {
		v = v.overTime(0)
		v.axes[0] = chart.Axis{Label: "time"}
	}
	plot.X, plot.Y = v.axes[0], v.axes[1]
	points := make([]chart.Points, len(colors.names))
	for k, s := range c.snapshots {
		for i, class := range colors.ofRows[k] {
			x, row := s.time, s.rows[i*v.width:]
			if v.picks[0] != timeColumn {
				x = row[v.picks[0]]
			}
			points[class].X, points[class].Y = append(points[class].X, x), append(points[class].Y, row[v.picks[1]])
		}
	}
	for class, layer := range points {
		if layer.Name, layer.Color, layer.Diameter = colors.names[class], colors.colors[class], 3.5; layer.X != nil {
			plot.Layers = append(plot.Layers, layer)
		}
	}
	paths, err := c.follow()
	if err != nil {
		return err
	}
	for i, path := range paths {
		layer := v.paths(series{paths: []trajectory{path}}, chart.Ink)
		if layer.Bold = true; colors.onPaths {
			layer.Color = colors.colors[colors.ofRows[0][i]]
		}
		plot.Layers = append(plot.Layers, layer)
	}
	return chart.Figure{Title: c.title, Charts: []chart.Chart{plot}}.WriteSVG(w)
}

// follow returns paths from the first snapshot to the last.
func (c *course) follow() (paths []trajectory, err error) {
	first, width := c.snapshots[0], c.reading.Width
	starts := first.rows[:min(len(first.rows), c.asked("paths", c.paths, coursePaths)*width)]
	if c.chain == nil || len(starts) == 0 {
		return nil, nil
	}
	// Few times a step show the course of a path, where many would show its noise.
	times := journey.Journey{From: first.time, To: c.snapshots[len(c.snapshots)-1].time}.Times(4*len(c.chain.Steps()) + 1)
	rows := make([]float64, len(starts)*len(times))
	for path := range slices.Chunk(rows, width*len(times)) {
		paths = append(paths, trajectory{path, times})
	}
	return paths, c.chain.Simulate(rows, starts, first.time, times, c.stream)
}
