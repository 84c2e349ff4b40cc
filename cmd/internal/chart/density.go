package chart

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A Density is drawn as nested shaded contours: the smallest regions that hold 99, 90,
// 75, 50 and 25% of its mass.
type Density struct {
	Name   string
	Color  Color
	X, Y   []float64 // the lines of an even grid, ascending; at least two of each
	Values []float64 // at (X[j], Y[i]) in Values[i*len(X)+j], up to any factor
}

// Grid returns n evenly spaced values that cover the [Bulk] of a sample, with a margin.
func Grid(sample []float64, n int) []float64 {
	low, high := Widen(Bulk(sample))
	grid := make([]float64, n)
	for i := range grid {
		grid[i] = low + (high-low)*(1.08*float64(i)/float64(n-1)-0.04)
	}
	return grid
}

// Estimate sets the values to a smoothed histogram of the points (x[i], y[i]).
func (l *Density) Estimate(x, y []float64) {
	counts := linalg.New(len(l.Y), len(l.X))
	cell := func(grid []float64, v float64) (int, bool) {
		at := math.Round((v - grid[0]) / (grid[1] - grid[0]))
		return int(at), 0 <= at && at < float64(len(grid))
	}
	for k := range x {
		j, inX := cell(l.X, x[k])
		if i, inY := cell(l.Y, y[k]); inX && inY {
			counts.Row(i)[j]++
		}
	}
	// The blur follows Scott's rule for a bump whose deviation is a tenth of the grid.
	blur := func(n int) linalg.Matrix {
		weights, cells := linalg.New(n, n), float64(n)/10*math.Pow(float64(len(x)), -1.0/6)
		for i := range n {
			for j := range n {
				weights.Row(i)[j] = -float64((i-j)*(i-j)) / (2 * cells * cells)
			}
		}
		kernel.Exp(weights.Data, weights.Data)
		return weights
	}
	l.Values = blur(len(l.Y)).Times(counts).Times(blur(len(l.X))).Data
}

func (l Density) extent() (x, y span) { return span{l.X, true}, span{l.Y, true} }

func (l Density) key() key {
	return key{l.Name, l.Color, func(c *canvas, x, y float64, color Color) {
		for _, radius := range []float64{7.5, 5, 2.5} {
			c.printf(`<circle cx="%.1f" cy="%.1f" r="%g" fill="%s" opacity=".28"/>`, x+2, y, radius, color)
		}
	}}
}

func (l Density) draw(p *plot, color Color) {
	p.printf(`<g fill="%s" fill-rule="evenodd" stroke="%[1]s" stroke-width="%d" stroke-opacity=".3">`, color, unitsPerPixel/2)
	for i, level := range l.levels(0.99, 0.9, 0.75, 0.5, 0.25) {
		p.printf(`<path fill-opacity="%.2f" d="`, 0.11+0.04*float64(i))
		l.contours(level, func(x, y []float64) {
			p.trace(x, y)
			p.printf("z")
		})
		p.printf(`"/>` + "\n")
	}
	p.printf("</g>\n")
}

// levels returns the heights at or above which lie the given descending shares of the mass.
func (l Density) levels(shares ...float64) (levels []float64) {
	sorted := slices.DeleteFunc(slices.Clone(l.Values), func(v float64) bool { return !(v > 0) })
	slices.Sort(sorted)
	total, below := kernel.Sum(sorted), 0.0
	for _, v := range sorted {
		below += v
		for len(levels) < len(shares) && below > (1-shares[len(levels)])*total {
			levels = append(levels, v)
		}
	}
	return levels
}

// contours calls loop with each closed curve on which the density is level, by marching
// squares. The density counts as zero beyond the grid, so that every curve closes.
func (l Density) contours(level float64, loop func(x, y []float64)) {
	type node struct{ i, j int }
	value := func(n node) float64 {
		if n.i < 0 || n.j < 0 || n.i >= len(l.Y) || n.j >= len(l.X) || !(l.Values[n.i*len(l.X)+n.j] > 0) {
			return 0
		}
		return l.Values[n.i*len(l.X)+n.j]
	}
	between := func(grid []float64, in, out int, share float64) float64 {
		return grid[in] + share*(grid[min(max(out, 0), len(grid)-1)]-grid[in])
	}
	// A curve crosses edges that join a node inside it to one outside.
	seen := make(map[[2]node]bool)
	for at := range l.Values {
		in := node{at / len(l.X), at % len(l.X)}
		out := node{in.i, in.j - 1}
		if value(in) < level || value(out) >= level || seen[[2]node{in, out}] {
			continue
		}
		var x, y []float64
		for !seen[[2]node{in, out}] {
			seen[[2]node{in, out}] = true
			share := (value(in) - level) / (value(in) - value(out))
			x, y = append(x, between(l.X, in.j, out.j, share)), append(y, between(l.Y, in.i, out.i, share))
			// Cross the square ahead, and leave by the side that keeps the inside on one hand.
			di, dj := out.j-in.j, in.i-out.i
			pastIn, pastOut := node{in.i + di, in.j + dj}, node{out.i + di, out.j + dj}
			switch {
			case value(pastOut) >= level:
				in = pastOut
			case value(pastIn) >= level:
				in, out = pastIn, pastOut
			default:
				out = pastIn
			}
		}
		loop(x, y)
	}
}
