package main

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/chart"
	"github.com/sbridge/sbridge/cmd/internal/shapes"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
	"github.com/sbridge/sbridge/sde"
)

// demoFigure shows paths on the left, running into the rows of modes on the right. The
// modes form at the very end, so the axis is the logarithm of the time left.
func demoFigure(model *potential.Model, target, samples []float64, stream rng.Stream) (chart.Figure, error) {
	const (
		points, paths, perRow = 2500 * shapes.Width, 250, 16
		steps, perDecade      = 165, 45
		side                  = 450
	)
	left := make([]float64, steps+1)
	for k := range left {
		left[k] = math.Pow(10, -1-float64(k)/perDecade)
	}
	x, y, err := demoPaths(model, paths, left, stream)
	if err != nil {
		return chart.Figure{}, err
	}
	// A path has the colour of the row in which it ends. One of each row, and of each
	// column, is also drawn in the plane, from where a fiftieth of the time is left.
	late := slices.IndexFunc(left, func(share float64) bool { return share <= 0.02 })
	place := func(path []float64) int { return int(math.Round(path[steps]/3)) + 2 }
	few := chart.Paths{Name: "last 2% of some paths", Color: chart.Ink}
	var bundles []chart.Layer
	for row, color := range []chart.Color{chart.Purple, chart.Blue, chart.Green, chart.Gold, chart.Red} {
		bundle, wanted := chart.Paths{Color: color, Bare: true}, (2*row+3)%5
		for i := range paths {
			if place(y[i]) == row && len(bundle.X) < perRow {
				bundle.X, bundle.Y = append(bundle.X, left), append(bundle.Y, y[i])
			}
			if place(y[i]) == row && place(x[i]) == wanted {
				few.X, few.Y, wanted = append(few.X, x[i][late:]), append(few.Y, y[i][late:]), -1
			}
		}
		if row == 1 {
			bundle.Name = "paths, coloured by where they end"
		}
		bundles = append(bundles, bundle)
	}
	plane := view{width: shapes.Width, picks: []int{0, 1}}
	given := plane.points(series{name: "target", rows: target[:points]}, chart.Sky)
	drawn := plane.points(series{name: "samples", rows: samples[:points]}, chart.Orange)
	given.Diameter, drawn.Diameter = 4.6, 2.8
	axis := func(j int) chart.Axis { return chart.Axis{Label: demoColumns[j], Min: -9, Max: 9} }
	return chart.Figure{Charts: []chart.Chart{{
		Title: "The bridge steers paths out of noise…", Width: side, Height: side, Layers: bundles,
		X: chart.Axis{Label: "time left, 1 − t / T", Log: true, Min: left[0], Max: left[steps]}, Y: axis(1),
	}, {
		Title: "…and into the 25 modes that it learned", Width: side, Height: side, Layers: []chart.Layer{given, drawn, few},
		X: axis(0), Y: axis(1),
	}}}, nil
}

// demoPaths returns the two coordinates of n exact paths, at the times when the given
// shares of the horizon are left. Model.Simulate keeps only evenly spaced times.
func demoPaths(model *potential.Model, n int, left []float64, stream rng.Stream) (x, y [][]float64, err error) {
	starts, ends := make([]float64, n*shapes.Width), make([]float64, n*shapes.Width)
	if err := model.SampleAt(starts, 0, stream.Fork(1)); err != nil {
		return nil, nil, err
	}
	if err := model.Transport(ends, starts, stream.Fork(2)); err != nil {
		return nil, nil, err
	}
	frame, process := model.Frame(), model.Bridge().Process()
	root, err := process.Sigma.Root()
	if err != nil {
		return nil, nil, err
	}
	columns := func(rows []float64) linalg.Matrix { return linalg.View(frame.Encode(rows), shapes.Width).T() }
	paths, pins := sde.Paths{X: columns(starts), Root: root, Stream: stream.Fork(3)}, columns(ends)
	x, y = make([][]float64, n), make([][]float64, n)
	for _, share := range left {
		paths.Pinned(process, pins, (1-share)*process.T)
		for j, coordinate := range [][][]float64{x, y} {
			for i, z := range paths.X.Row(j) {
				coordinate[i] = append(coordinate[i], frame.Center[j]+frame.Scale[j]*z)
			}
		}
	}
	return x, y, nil
}
