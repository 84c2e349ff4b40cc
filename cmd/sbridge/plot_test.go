package main

import (
	"image"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/cmd/internal/chart"
	"github.com/sbridge/sbridge/rng"
)

func newPlotShell(t *testing.T) *shell {
	s := newShell(t)
	s.ok("sample model.json -n 50 -o rows.csv")
	s.ok("simulate model.json -n 3 -keep 5 -method exact -o paths.csv")
	s.ok("simulate model.json -n 3 -keep 5 -method exact -o paths.npy")
	s.ok("sample images.json -n 12 -o pixels.csv")
	s.ok("simulate images.json -n 3 -keep 4 -method exact -o strips.npy")
	s.ok("simulate images.json -n 3 -keep 25 -method exact -o strips.csv")
	return s
}

func TestPlotCharts(t *testing.T) {
	s := newPlotShell(t)
	s.write("odd.csv", "\"<b>&\",two,three\n1,2,3\n4,5,7\n")
	for line, words := range map[string][]string{
		"rows.csv -title Rows":                   {"Rows", "rows.csv", "x", "y"},
		"odd.csv -columns three,1":               {"three", "&lt;b&gt;&amp;"},
		"rows.csv -columns y":                    {"y", "density"},
		"model.json rows.csv -n 10 -paths 2":     {"model", "rows.csv", "samples", "paths"},
		"-model model.json paths.npy -columns y": {"model", "paths.npy", "time, t / T", "density"},
		"images.json -columns 4,2":               {"model", "column 4", "column 2"},
		"bridge.json rows.csv":                   {"rows.csv, transported", "paths"},
	} {
		svg := s.out("plot " + line)
		for _, word := range words {
			s.contains(svg, ">"+word+"<")
		}
	}
	_, notes := s.ok("plot odd.csv")
	s.contains(notes, "the first 2 of 3 columns")
}

// marks returns what a chart draws within its axes.
func (s *shell) marks(line string) string {
	_, marks, _ := strings.Cut(s.out("plot "+line), `<g fill="none"`)
	s.contains(marks, "<path")
	return marks
}

func TestPlotDrawsOneThingAlikeFromEveryForm(t *testing.T) {
	s := newPlotShell(t)
	s.write("swapped.csv", "y,x\n1,2\n3,5\n")
	s.write("straight.csv", "x,y\n2,1\n5,3\n")
	s.write("sorted.csv", "path,t,x\n1,1,5\n1,2,6\n2,1,7\n2,2,9\n")
	s.write("mixed.csv", "x,t,path\n5,1,1\n7,1,2\n6,2,1\n9,2,2\n")
	s.stdin = s.read("paths.csv")
	for one, other := range map[string]string{
		"paths.csv":              "paths.npy",
		"-":                      "paths.npy",
		"paths.csv -columns y":   "paths.npy -columns 2",
		"paths.csv -columns y,x": "paths.npy -columns 2,1",
		"model.json paths.csv":   "model.json paths.npy",
		"model.json swapped.csv": "model.json straight.csv",
		"sorted.csv":             "mixed.csv",
	} {
		if s.marks(one) != s.marks(other) {
			t.Errorf("%s and %s differ", one, other)
		}
	}
}

// The two routes to a model's density must agree, with the axes either way round.
func TestPlotDensityMatchesDraws(t *testing.T) {
	s := newShell(t)
	model := s.model("model.json")
	draws := make([]float64, 2*100_000)
	s.check(model.Sample(draws, rng.New(1)))
	for _, picks := range [][]int{{0, 1}, {1, 0}} {
		v := view{width: 2, picks: picks}
		x, y := v.column(draws, 0), v.column(draws, 1)
		drawn := chart.Density{X: chart.Grid(x, 60), Y: chart.Grid(y, 50)}
		drawn.Estimate(x, y)
		exact := v.exactDensity(model, drawn.X, drawn.Y)
		if exact == nil {
			t.Fatal("there is no exact density")
		}
		top, drawnTop := slices.Max(exact), slices.Max(drawn.Values)
		for i := range exact {
			if math.Abs(exact[i]/top-drawn.Values[i]/drawnTop) > 0.1 {
				t.Fatalf("columns %v: node %d has %.2f of the peak, and %.2f by draws", picks, i, exact[i]/top, drawn.Values[i]/drawnTop)
			}
		}
	}
}

func TestPlotGalleries(t *testing.T) {
	s := newPlotShell(t)
	s.write("carrier.json", strings.Replace(s.read("images.json"), `"normal"`, `"sample"`, 1))
	for line, want := range map[string]image.Point{
		"images.json":                      {10, 4},
		"images.json -paths 2":             {10, 2},
		"images.json pixels.csv":           {10, 2},
		"pixels.csv -shape 2x2 -n 3":       {3, 1},
		"strips.npy -shape 2x2":            {4, 3},
		"images.json strips.npy -paths 2":  {4, 2},
		"images.json strips.csv":           {10, 3},
		"carrier.json pixels.csv":          {10, 6},
		"carrier.json pixels.csv -n 5":     {5, 1},
		"carrier.json strips.npy -paths 1": {4, 1},
	} {
		s.ok("plot -o g.png " + line)
		sheet, err := png.DecodeConfig(strings.NewReader(s.read("g.png")))
		s.check(err)
		if got := image.Pt(sheet.Width, sheet.Height).Div(100); got != want {
			t.Errorf("%s gives %v images, want %v", line, got, want)
		}
	}
}

func TestPlotRefusals(t *testing.T) {
	s := newPlotShell(t)
	for line, message := range map[string]string{
		"":                             "a table or a model",
		"rows.csv -o p.pdf":            "must end in .svg",
		"rows.csv -n 5":                "none is given",
		"model.json -ignore x":         "none is given",
		"rows.csv -shape 1x2":          "-shape is for images",
		"paths.csv -each":              "one or two",
		"rows.csv -below 0.1":          "that score wrote",
		"model.json bridge.json":       "one model",
		"images.json -n 0 -o g.png":    "nothing to show",
		"rows.csv -title T -o g.png":   "no -title",
		"rows.csv -shape 5 -o g.png":   "not an image",
		"rows.csv -columns x -o g.png": "all its columns",
	} {
		s.fails("plot "+line, exitWrongCall, message)
	}
	for line, message := range map[string]string{
		"bridge.json":                    "needs starting rows",
		"model.json -columns z":          `no column "z"; give one of "x", "y"`,
		"paths.npy -columns 3":           "a number from 1 to 2",
		"pixels.csv paths.npy":           "2 columns, where 4 are wanted",
		"rows.csv -o g.png":              "-shape HxW",
		"paths.npy -o g.png":             "look like paths",
		"rows.csv -shape 3x3 -o g.png":   "the width is 2 where 9 is wanted",
		"model.json -shape 3x3 -o g.png": "a row has 2",
	} {
		s.fails("plot "+line, exitFailure, message)
	}
}
