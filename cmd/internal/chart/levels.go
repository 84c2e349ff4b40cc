package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The size of the chart of one column, in pixels, and the bars that have room in it.
const (
	columnWidth, columnHeight = 290, 170
	mostBars                  = 10
)

// Levels returns a chart of the share that each sample has of each level, in the colours of the
// palette. A value is an index into names, or NaN for a gap. Any other is a level that has no name.
func Levels(title string, names []string, samples [][]float64) Chart {
	samples, notes := withoutGaps(samples)
	shares, largest := make([][]float64, len(samples)), make([]float64, len(names)+1)
	for s, values := range samples {
		shares[s] = make([]float64, len(names)+1)
		for _, v := range values {
			level := len(names)
			if v >= 0 && v < float64(len(names)) {
				level = int(v)
			}
			shares[s][level] += 100 / float64(len(values))
			largest[level] = max(largest[level], shares[s][level])
		}
	}
	var bars [][]int // the levels that each one adds up
	for level := range names {
		if largest[level] > 0 {
			bars = append(bars, []int{level})
		}
	}
	if len(bars) > mostBars {
		slices.SortStableFunc(bars, func(a, b []int) int { return cmp.Compare(largest[b[0]], largest[a[0]]) })
		bars = append(bars[:mostBars-1], slices.Concat(bars[mostBars-1:]...))
	}
	if largest[len(names)] > 0 {
		bars = append(bars, []int{len(names)})
	}

	c := Chart{Title: title, Notes: notes, Width: columnWidth - nameWidth + 30, Height: columnHeight}
	c.X, c.Y = Axis{Label: "% of rows"}, Axis{Min: float64(len(bars)) - 0.4, Max: -0.6}
	for _, levels := range bars {
		switch {
		case len(levels) > 1:
			c.Y.Names = append(c.Y.Names, fmt.Sprintf("(%d others)", len(levels)))
		case levels[0] == len(names):
			c.Y.Names = append(c.Y.Names, "(new levels)")
		default:
			c.Y.Names = append(c.Y.Names, names[levels[0]])
		}
	}
	for s := range samples {
		l := Bars{Color: Palette(s), X: make([]float64, len(bars)), Thickness: 0.8 / float64(len(samples))}
		for i, levels := range bars {
			for _, level := range levels {
				l.X[i] += shares[s][level]
			}
			l.Y = append(l.Y, float64(i)-0.4+(float64(s)+0.5)*l.Thickness)
			c.X.Max = max(c.X.Max, 1.05*l.X[i])
		}
		c.Layers = append(c.Layers, l)
	}
	return c
}

// withoutGaps returns copies of the samples that have no NaN, and a note if there were any.
func withoutGaps(samples [][]float64) (kept [][]float64, notes []string) {
	for _, values := range samples {
		kept = append(kept, slices.DeleteFunc(slices.Clone(values), math.IsNaN))
	}
	return kept, shareNote("gaps", samples, math.IsNaN)
}

// shareNote returns a line with each sample's share of the values that pass a test, or none if no value does.
func shareNote(what string, samples [][]float64, test func(float64) bool) []string {
	var shares []string
	total := 0
	for _, values := range samples {
		count := 0
		for _, v := range values {
			if test(v) {
				count++
			}
		}
		shares, total = append(shares, fmt.Sprintf("%.3g%%", 100*float64(count)/float64(max(1, len(values))))), total+count
	}
	if total == 0 {
		return nil
	}
	return []string{what + ": " + strings.Join(shares, " and ")}
}
