package chart

import (
	"bytes"
	"encoding/xml"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// render returns a chart's SVG, which must be well formed, and the words in it.
func render(t *testing.T, c Chart) (svg string, words []string) {
	t.Helper()
	var out bytes.Buffer
	title := c.Title
	c.Title = ""
	if err := (Figure{Title: title, Charts: []Chart{c}}).WriteSVG(&out); err != nil {
		t.Fatal(err)
	}
	svg = out.String()
	for decoder := xml.NewDecoder(&out); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			words = append(words, string(text))
		}
	}
	for _, fault := range []string{"NaN", "Inf", "%!"} {
		if strings.Contains(svg, fault) {
			t.Errorf("the SVG holds %q", fault)
		}
	}
	return svg, words
}

func normals(n int, seed uint64) []float64 {
	x := linalg.New(n, 1)
	rng.New(seed).Normals(x)
	return x.Data
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		`</text><script>"&amp;]]>`: `</text><script>"&amp;]]>`,
		"caf\xe9\x00\x1b\uffff":    "caf\ufffd\ufffd\ufffd\ufffd",
		"température\n°C %d":       "température °C %d",
	} {
		_, words := render(t, Chart{Title: name, X: Axis{Label: name}, Y: Axis{Label: name}, Layers: []Layer{Points{Name: name}}})
		if got := len(slices.DeleteFunc(words, func(w string) bool { return w != want })); got != 5 {
			t.Errorf("%q appears %d times as %q, want 5", name, got, want)
		}
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis Axis
		want string
	}{
		{Axis{Min: -0.31, Max: 0.31}, "−0.3 −0.2 −0.1 0 0.1 0.2 0.3"},
		{Axis{Min: 0, Max: 3e-9}, "0 5e−10 1e−9 1.5e−9 2e−9 2.5e−9 3e−9"},
		{Axis{Min: 1.7e9 - 3, Max: 1.7e9 + 3}, "1699999998 1700000000 1700000002"},
		{Axis{Min: 100, Max: 3000, Log: true}, "100 200 500 1000 2000"},
		{Axis{Min: 1e-6, Max: 1, Log: true}, "1e−6 1e−5 1e−4 1e−3 1e−2 1e−1 1e0"},
		{Axis{Min: 3, Max: 7, Log: true}, "3 3.5 4 4.5 5 5.5 6 6.5 7"},
	} {
		var got []string
		for _, tick := range newScale(c.axis, nil, 0, 400).ticks() {
			got = append(got, tick.label)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v has ticks %v, want %s", c.axis, got, c.want)
		}
	}
}

func TestAwkwardValuesAreDrawn(t *testing.T) {
	for _, v := range [][]float64{nil, {0}, {5, 5}, {1, 1 + 1e-15}, {1, 1 + 2e-13}, {-1e150, 1e150}, {0, 1e-310}, {math.NaN(), 1, math.Inf(1), -1}} {
		for _, log := range []bool{false, true} {
			_, words := render(t, Chart{X: Axis{Log: log}, Y: Axis{Log: log}, Equal: true, Layers: []Layer{
				Points{X: v, Y: v}, Paths{X: [][]float64{v}, Y: [][]float64{v}}, Paths{}, Histogram("", v),
				Line{X: v, Y: v, Low: v, High: v, Markers: true}, Line{X: v, Y: v, Low: v, High: v, Bars: true, Dashed: true},
			}})
			if len(words) < 2 {
				t.Errorf("%v gave the ticks %v", v, words)
			}
		}
	}
}

func TestLargeLayersStaySmallAndSaySo(t *testing.T) {
	x := normals(200_000, 1)
	x[0] = 1e6
	paths := slices.Collect(slices.Chunk(x, 1000))
	svg, words := render(t, Chart{Layers: []Layer{Points{Name: "a", X: x, Y: x}, Paths{Name: "b", X: paths, Y: paths}}})
	if len(svg) > 300_000 {
		t.Errorf("the SVG has %d bytes", len(svg))
	}
	for _, want := range []string{"a (4000 of 200000)", "b (100 of 200)", "2", "Points beyond the axes"} {
		if !slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, want) }) {
			t.Errorf("%q is not among %q", want, words)
		}
	}
}

func TestHistogramIsADensity(t *testing.T) {
	l, area := Histogram("", normals(5000, 1)), 0.0
	for i := 1; i < len(l.X); i++ {
		area += (l.X[i] - l.X[i-1]) * l.Y[i]
	}
	if math.Abs(area-1) > 1e-9 {
		t.Errorf("the area is %g", area)
	}
}

// Half of a standard normal's mass lies within √(2 log 2) of its centre.
func TestContourOfANormalIsItsCircle(t *testing.T) {
	x, y := normals(200_000, 1), normals(200_000, 2)
	l := Density{X: Grid(x, 90), Y: Grid(y, 70)}
	l.Estimate(x, y)
	loops := 0
	l.contours(l.levels(0.5)[0], func(x, y []float64) {
		loops++
		for i := range x {
			if radius := math.Hypot(x[i], y[i]); math.Abs(radius-math.Sqrt(2*math.Ln2)) > 0.06 {
				t.Fatalf("the contour passes at radius %.3f", radius)
			}
		}
	})
	if svg, _ := render(t, Chart{Layers: []Layer{l}}); loops != 1 || strings.Count(svg, "fill-opacity") != 5 {
		t.Errorf("got %d loops, and %d shades", loops, strings.Count(svg, "fill-opacity"))
	}
}

func TestContoursCloseAtEdgesAndRoundHoles(t *testing.T) {
	grid := []float64{0, 1, 2}
	var lengths []int
	Density{X: grid, Y: grid, Values: []float64{1, 1, 1, 1, 0, 1, 1, 1, 1}}.contours(0.5, func(x, _ []float64) {
		lengths = append(lengths, len(x))
	})
	if !slices.Equal(lengths, []int{12, 4}) {
		t.Errorf("got loops of %v vertices", lengths)
	}
}
