package main

import (
	"io"
	"math"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/chart"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

// A view is the one or two columns that a chart shows, out of rows of some width.
type view struct {
	width int
	picks []int
	axes  []chart.Axis
}

// timeColumn stands for the time of a path among the picks of a view.
const timeColumn = -1

var timeAxis = chart.Axis{Label: "time, t / T", Min: -0.02, Max: 1.02}

func (v view) column(rows []float64, axis int) []float64 {
	return chart.Column(rows, v.width, v.picks[axis])
}

func (v view) rowsWithGaps(rows []float64) (count int) {
	for row := range slices.Chunk(rows, v.width) {
		if slices.ContainsFunc(v.picks, func(j int) bool { return math.IsNaN(row[j]) }) {
			count++
		}
	}
	return count
}

func (v view) points(s series, color chart.Color) chart.Points {
	return chart.Points{Name: s.name, Color: color, X: v.column(s.rows, 0), Y: v.column(s.rows, 1)}
}

func (v view) paths(s series, color chart.Color) chart.Paths {
	layer := chart.Paths{Name: s.name, Color: color}
	for _, path := range s.paths {
		x := path.times
		if v.picks[0] != timeColumn {
			x = v.column(path.rows, 0)
		}
		layer.X, layer.Y = append(layer.X, x), append(layer.Y, v.column(path.rows, 1))
	}
	return layer
}

// overTime returns the view of one of v's columns against time.
func (v view) overTime(axis int) view {
	return view{v.width, []int{timeColumn, v.picks[axis]}, []chart.Axis{timeAxis, v.axes[axis]}}
}

// view returns the first two of the picked columns that hold numbers.
func (p *picture) view(picks []int) view {
	v := view{width: p.reading.Width}
	for i, j := range picks {
		if p.levels(j) == nil && len(v.picks) < 2 {
			v.picks, v.axes = append(v.picks, j), append(v.axes, chart.Axis{Label: p.label(picks, i)})
		}
	}
	if len(picks) > len(v.picks) {
		except := ""
		if p.reading.Levels != nil {
			except = ", passing over categories"
		}
		p.note("drawing the first %d of %d columns%s; -columns A,B chooses others, and -each draws them all", len(v.picks), len(picks), except)
	}
	return v
}

func (p *picture) drawChart(w io.Writer, v view) error {
	var points, paths []chart.Layer
	if p.model != nil && !p.carrier() {
		density, err := v.density(p.model, p.stream)
		if err != nil {
			return err
		}
		points = append(points, density)
	}
	first := len(points) // the density has the first colour
	if err := p.addModelSeries(); err != nil {
		return err
	}
	line := len(v.picks) == 1
	for i, s := range p.series {
		color := chart.Palette(first + i)
		if gaps := v.rowsWithGaps(s.rows); gaps > 0 {
			p.note("%s: left out %s with a gap in a column that is drawn", s.name, counted(gaps, "row"))
		}
		switch {
		case s.paths != nil && line:
			paths = append(paths, v.overTime(0).paths(s, color))
		case s.paths != nil:
			if len(points) > 0 && len(paths) == 0 {
				color = chart.Ink
			}
			paths = append(paths, v.paths(s, color))
		case line:
			histogram := chart.Histogram(s.name, v.column(s.rows, 0))
			histogram.Color = color
			points = append(points, histogram)
		default:
			points = append(points, v.points(s, color))
		}
	}
	figure := chart.Figure{Title: p.title}
	if !line {
		figure.Charts = []chart.Chart{{X: v.axes[0], Y: v.axes[1], Width: 560, Height: 520, Equal: true, Layers: slices.Concat(points, paths)}}
	}
	if line && paths != nil {
		figure.Charts = append(figure.Charts, chart.Chart{X: timeAxis, Y: v.axes[0], Layers: paths})
	}
	if line && points != nil {
		figure.Charts = append(figure.Charts, chart.Chart{X: v.axes[0], Y: chart.Axis{Label: "density"}, Layers: points})
	}
	return figure.WriteSVG(w)
}

// addModelSeries adds the end points and paths that were asked for. A bridge between two
// tables has no density to show, so it has some by default.
func (p *picture) addModelSeries() error {
	n, paths := p.n, p.paths
	if p.carrier() && p.hasRows() {
		n, paths = p.asked("n", n, chart.MaxPoints), p.asked("paths", paths, 12)
	}
	drawn, err := p.fromModel(n, paths, 100)
	p.series = append(p.series, drawn...)
	return err
}

// density returns the law of a model's end point in the view. It is exact where the view
// has all the model's columns and the grid resolves it, and otherwise comes from draws.
func (v view) density(model *potential.Model, stream rng.Stream) (chart.Layer, error) {
	const name, cells = "model", 150
	draws := make([]float64, v.width*min(max(4_000_000/v.width, 100), 200_000))
	if err := model.Sample(draws, stream); err != nil {
		return nil, err
	}
	x := v.column(draws, 0)
	if len(v.picks) == 1 {
		grid := chart.Grid(x, 4*cells)
		if values := v.exactDensity(model, grid); values != nil {
			return chart.Line{Name: name, Color: chart.Blue, X: grid, Y: values}, nil
		}
		return chart.Histogram(name, x), nil
	}
	y := v.column(draws, 1)
	layer := chart.Density{Name: name, Color: chart.Blue, X: chart.Grid(x, cells), Y: chart.Grid(y, cells)}
	if layer.Values = v.exactDensity(model, layer.X, layer.Y); layer.Values == nil {
		layer.Estimate(x, y)
	}
	return layer, nil
}

// exactDensity returns the density on a grid, with the first axis running fastest. It
// returns nil if the model has other or discrete columns, or a part so thin that the grid misses its mass.
func (v view) exactDensity(model *potential.Model, grids ...[]float64) []float64 {
	if len(grids) != v.width || slices.ContainsFunc(model.Kinds(), isDiscrete) {
		return nil
	}
	nodes, cell := 1, 1.0
	for _, grid := range grids {
		nodes, cell = nodes*len(grid), cell*(grid[1]-grid[0])
	}
	rows, scores := make([]float64, nodes*v.width), make([]potential.Score, nodes)
	for i := range nodes {
		at := i
		for axis, grid := range grids {
			rows[i*v.width+v.picks[axis]], at = grid[at%len(grid)], at/len(grid)
		}
	}
	if model.Score(scores, rows) != nil {
		return nil
	}
	values := make([]float64, nodes)
	for i, score := range scores {
		values[i] = math.Exp(score.LogDensity)
	}
	if !(math.Abs(kernel.Sum(values)*cell-1) < 0.02) {
		return nil
	}
	return values
}

// isDiscrete reports whether some cells of a column have a probability, and not a density.
func isDiscrete(k potential.Kind) bool { return k.Step > 0 || len(k.Values) > 0 || k.Relation != nil }
