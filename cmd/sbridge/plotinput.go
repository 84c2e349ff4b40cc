package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sbridge/sbridge/cmd/internal/chart"
	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/table"
)

// A series is rows or paths, in the picture's columns.
type series struct {
	name  string
	rows  []float64
	paths []trajectory
}

type trajectory struct {
	rows  []float64
	times []float64 // as fractions of T
}

// pathColumns lead a CSV that simulate wrote.
var pathColumns = []string{"path", "t"}

// read reads the tables, to match the model if there is one.
func (p *picture) read(model string, tables []string, previews []*preview) error {
	if p.model != nil {
		p.reading = flow.LikeModel(p.reading, p.model)
		p.reading.Columns = nil // they pick among the model's
		if p.shape == nil {
			p.shape = p.model.Shape
		}
	} else if shape, err := chart.ParseShape(p.shape); err == nil {
		p.reading.Width = shape.Size()
	}
	p.reading.Gaps, p.reading.Categories = !p.images, !p.images
	for i, path := range tables {
		s, err := p.readSeries(previews[i], previews[i+1:])
		if err != nil {
			return err
		}
		s.name = filepath.Base(nameOf(path))
		if slices.ContainsFunc(tables, func(other string) bool { return other != path && filepath.Base(other) == s.name }) {
			s.name = path
		}
		p.series = append(p.series, s)
	}
	if p.carrier() && !p.hasRows() && (tables == nil || !p.images && p.n+p.paths > 0) {
		return needLaw(p.model, model, "give a table of them after the model")
	}
	return nil
}

func (p *picture) hasRows() bool {
	return slices.ContainsFunc(p.series, func(s series) bool { return s.paths == nil })
}

// readSeries reads a table as rows or as paths. Its categories must be in the later tables too.
func (p *picture) readSeries(file *preview, later []*preview) (series, error) {
	seen, read := file.seen, file.read
	values := slices.DeleteFunc(slices.Clone(seen.Names), func(name string) bool { return slices.Contains(pathColumns, name) })
	isPathTable := len(values) > 0 && len(values) == len(seen.Names)-2 && !slices.Contains(p.reading.Names, "path")
	switch {
	case (isPathTable || p.holdsPaths(seen)) && (p.reading.Levels != nil || p.model != nil && p.model.Latent()):
		return series{}, fmt.Errorf("%s: paths are in a model's own coordinates, which have no categories or mapped columns; plot them alone", seen.Name)
	case isPathTable:
		return p.readPathTable(read, values)
	case p.holdsPaths(seen):
		return p.readPathArray(read)
	}
	t, err := read(p.reading)
	if err != nil {
		return series{}, err
	}
	if p.shape == nil {
		p.shape = t.Shape
	}
	if p.reading.Width == 0 {
		p.dropUnsharedCategories(t, later)
		p.reading.Levels = t.Levels
	}
	p.lead(t.Names, t.Width)
	return series{rows: t.Values}, nil
}

// holdsPaths reports whether a .npy is paths × times × columns, and not images.
func (p *picture) holdsPaths(r *table.Reader) bool {
	_, notImage := chart.ParseShape(r.Shape)
	switch {
	case r.Shape == nil:
		return false
	case p.model != nil || p.images && p.reading.Width > 0:
		return r.Width == r.Shape[0]*p.reading.Width
	}
	return notImage != nil || len(r.Shape) == 2 && !p.images
}

// lead sets the columns that later tables must have, unless something earlier has.
func (p *picture) lead(names []string, width int) {
	if p.reading.Width = width; p.reading.Names == nil {
		p.reading.Names = names
	}
}

// readPathTable reads a CSV that has the pathColumns and the named values.
func (p *picture) readPathTable(read func(table.Options) (*table.Table, error), values []string) (s series, err error) {
	options := p.reading
	options.Gaps, options.Categories = false, false
	if options.Columns != nil {
		options.Columns = slices.Concat(pathColumns, options.Columns)
	} else if options.Names == nil {
		options.Names = values
	}
	if options.Names != nil {
		options.Names = slices.Concat(pathColumns, options.Names)
	}
	if options.Width > 0 {
		options.Width += 2
	}
	t, err := read(options)
	if err != nil {
		return s, err
	}
	p.lead(t.Names[2:], t.Width-2)
	times, places := slices.Compact(slices.Sorted(slices.Values(chart.Column(t.Values, t.Width, 1)))), make(map[float64]int)
	// The paths of a bridge begin one step after the time 0, and those of a course at its own first time.
	begin, end := times[0], times[len(times)-1]
	if len(times) == 1 || math.Abs(times[1]-2*begin) < 1e-6*end {
		begin = 0
	}
	for row := range slices.Chunk(t.Values, t.Width) {
		if _, known := places[row[0]]; !known {
			places[row[0]], s.paths = len(s.paths), append(s.paths, trajectory{})
		}
		path := &s.paths[places[row[0]]]
		path.rows, path.times = append(path.rows, row[2:]...), append(path.times, (row[1]-begin)/(end-begin))
	}
	return s, nil
}

// readPathArray reads a .npy of paths × times × columns.
func (p *picture) readPathArray(read func(table.Options) (*table.Table, error)) (s series, err error) {
	t, err := read(table.Options{SkipIncomplete: p.reading.SkipIncomplete})
	if err != nil {
		return s, err
	}
	steps := t.Shape[0]
	rows := linalg.View(t.Values, t.Width/steps)
	if p.shape == nil && len(t.Shape) > 2 {
		p.shape = t.Shape[1:]
	}
	if p.model == nil && p.shape == nil && rows.Cols > 3 {
		p.note("%s: read as %s of %s; if its rows are images, write a .png", t.Name, counted(t.Rows, "path"), counted(steps, "time"))
	}
	if p.reading.Columns != nil {
		picks, err := pickColumns(p.reading.Columns, nil, rows.Cols, t.Name)
		if err != nil {
			return s, err
		}
		rows = linalg.View(keepColumns(rows.Data, rows.Cols, picks), len(picks))
	}
	if p.reading.Width > 0 && rows.Cols != p.reading.Width {
		return s, fmt.Errorf("%s: its paths have %s, where %d are wanted", t.Name, counted(rows.Cols, "column"), p.reading.Width)
	}
	p.lead(nil, rows.Cols)
	times := evenTimes(1, steps)
	for path := range slices.Chunk(rows.Data, steps*rows.Cols) {
		s.paths = append(s.paths, trajectory{path, times})
	}
	return s, nil
}

// pickColumns finds columns by name, or by number from 1, among those of a model or an array.
func pickColumns(keys, names []string, width int, owner string) (picks []int, err error) {
	for _, key := range keys {
		j := slices.Index(names, key)
		if number, err := strconv.Atoi(key); j < 0 && err == nil && number >= 1 && number <= width {
			j = number - 1
		} else if j < 0 {
			choices := fmt.Sprintf("a number from 1 to %d", width)
			if names != nil {
				choices = "one of " + someOf("%.40q", names) + ", or " + choices
			}
			return nil, fmt.Errorf("%s has no column %q; give %s", owner, key, choices)
		}
		picks = append(picks, j)
	}
	return picks, nil
}
