package chart

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func values(n int, value func(i float64) float64) (all []float64) {
	for i := range n {
		all = append(all, value(float64(i)))
	}
	return all
}

func TestHistogramOfEvenMultiplesIsFlat(t *testing.T) {
	for _, step := range []float64{1, 0.1, 5} {
		c := Histograms("", [][]float64{values(5700, func(i float64) float64 { return math.Mod(i, 57) * step })})
		y := c.Layers[0].(Line).Y
		for _, height := range y[1 : len(y)-1] {
			if math.Abs(height-100.0/mostBins) > 1e-9 {
				t.Fatalf("step %g: the heights are %v", step, y)
			}
		}
	}
}

func TestHistogramOfASkewedColumnWithASpike(t *testing.T) {
	skewed := values(100, func(i float64) float64 { return math.Exp(i / 10) })
	c := Histograms("", [][]float64{slices.Concat(skewed, make([]float64, 300)), append(skewed, values(100, func(float64) float64 { return math.NaN() })...)})
	if want := []string{"gaps: 0% and 50%", "exactly 0: 75% and 0%"}; !c.X.Log || !slices.Equal(c.Notes, want) {
		t.Errorf("got the axis %+v and the notes %q", c.X, c.Notes)
	}
}

func TestHistogramsOfOddValuesAreFinite(t *testing.T) {
	for name, value := range map[string]func(float64) float64{
		"empty":    func(float64) float64 { return math.NaN() },
		"constant": func(float64) float64 { return 3 },
		"rounding": func(i float64) float64 { return 1 + i*1e-16 },
		"tiny":     func(i float64) float64 { return i * 1e-310 },
		"vast":     func(i float64) float64 { return math.Pow(10, 3*i-150) },
	} {
		var svg strings.Builder
		Figure{Charts: []Chart{Histograms("", [][]float64{values(100, value), nil})}}.WriteSVG(&svg)
		if strings.Contains(svg.String(), "NaN") || strings.Contains(svg.String(), "Inf") {
			t.Errorf("%s: %s", name, &svg)
		}
	}
}

func TestRareLevelsShareABar(t *testing.T) {
	c := Levels("", strings.Split("abcdefghijkl", ""), [][]float64{append(values(12, math.Abs), 11, 11, 11, -1)})
	names, shares := strings.Join(c.Y.Names, " "), c.Layers[0].(Bars).X
	if names != "l a b c d e f g h (3 others) (new levels)" || shares[0] != 25 || shares[9] != 18.75 {
		t.Errorf("got %s, with the shares %v", names, shares)
	}
}
