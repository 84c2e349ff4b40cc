package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// The most that a layer draws, which keeps files small. Its legend says when it drew fewer than it has.
const (
	MaxPoints = 4000
	MaxPaths  = 100

	maxVertices = 20_000 // of all the paths of a layer
)

// Column returns a copy of column j of rows of the given width.
func Column(rows []float64, width, j int) []float64 {
	column := make([]float64, len(rows)/width)
	for i := range column {
		column[i] = rows[i*width+j]
	}
	return column
}

// legendName adds to a name how many of a layer's things are drawn, if not all are.
func legendName(name string, drawn, all int) string {
	if name == "" || all <= drawn {
		return name
	}
	return fmt.Sprintf("%s (%d of %d)", name, drawn, all)
}

// Points is a scatter of dots.
type Points struct {
	Name     string
	Color    Color
	X, Y     []float64
	Diameter float64 // in pixels; by default, the more dots the smaller
}

func (l Points) extent() (x, y span) { return bulk(thin(l.X, MaxPoints)), bulk(thin(l.Y, MaxPoints)) }

func (l Points) key() key {
	return key{legendName(l.Name, MaxPoints, len(l.X)), l.Color, func(c *canvas, x, y float64, color Color) {
		c.printf(`<circle cx="%.1f" cy="%.1f" r="4" fill="%s"/>`, x+4, y, color)
	}}
}

func (l Points) draw(p *plot, color Color) {
	for i := range l.X {
		if p.x.excludes(l.X[i]) || p.y.excludes(l.Y[i]) {
			p.outside++
		}
	}
	x, y := thin(l.X, MaxPoints), thin(l.Y, MaxPoints)
	sparse := min(1, math.Pow(50/float64(len(x)), 0.2))
	p.dots(x, y, cmp.Or(l.Diameter, 6.5*sparse), color, 0.25+0.7*sparse)
}

// Paths is a bundle of trajectories, each from a ring to a dot.
type Paths struct {
	Name  string
	Color Color
	X, Y  [][]float64 // for each path, its vertices
	Bare  bool        // leave out the rings and dots
	Bold  bool        // draw them opaque and with a white edge, so that they show over points
}

// drawn returns the paths to draw, of which long ones keep evenly spaced vertices and both ends.
func (l Paths) drawn() (x, y [][]float64) {
	count := min(len(l.X), MaxPaths)
	for i := range count {
		last, steps := len(l.X[i])-1, min(len(l.X[i]), maxVertices/count)-1
		xi, yi := make([]float64, steps+1), make([]float64, steps+1)
		for k := range xi {
			at := int64(k) * int64(last) / int64(max(steps, 1))
			xi[k], yi[k] = l.X[i][at], l.Y[i][at]
		}
		x, y = append(x, xi), append(y, yi)
	}
	return x, y
}

func (l Paths) extent() (x, y span) {
	xs, ys := l.drawn()
	return bulk(slices.Concat(xs...)), bulk(slices.Concat(ys...))
}

func (l Paths) key() key {
	return key{legendName(l.Name, MaxPaths, len(l.X)), l.Color, func(c *canvas, x, y float64, color Color) {
		c.printf(`<path d="M%.1f %.1fl5-6 4 5 5-6 5 3" fill="none" stroke="%s" stroke-width="1.4" stroke-linejoin="round"/>`, x-10, y+4, color)
	}}
}

func (l Paths) draw(p *plot, color Color) {
	x, y := l.drawn()
	sparse := min(1, math.Pow(3/float64(len(x)), 0.33))
	var startX, startY, endX, endY []float64
	if l.Bold {
		sparse = 0.3
		p.lines(x, y, 2.6, "#fff", 0.6)
		p.lines(x, y, 1.2, color, 1)
	} else {
		p.lines(x, y, 0.6+0.6*sparse, color, 0.85*sparse)
	}
	for i := range x {
		if last := len(x[i]) - 1; last >= 0 && !l.Bare {
			startX, startY = append(startX, x[i][0]), append(startY, y[i][0])
			endX, endY = append(endX, x[i][last]), append(endY, y[i][last])
		}
	}
	size := 3.5 + 4.5*sparse
	p.dots(startX, startY, size, color, 1)
	p.dots(startX, startY, size-2.4, "#fff", 1)
	p.dots(endX, endY, size+2, "#fff", 1)
	p.dots(endX, endY, size, color, 1)
}

// A Line is a curve through points, with an optional interval at each.
type Line struct {
	Name      string
	Color     Color
	X, Y      []float64
	Low, High []float64 // the intervals, drawn as a band
	Bars      bool      // draw the intervals as error bars instead
	Markers   bool      // put a dot on each point
	Dashed    bool      // for a reference
	Filled    bool      // shade the area between the curve and zero
}

func (l Line) extent() (x, y span) {
	return span{l.X, l.Filled}, span{values: slices.Concat(l.Y, l.Low, l.High)}
}

func (l Line) dashes(unit int) string {
	if !l.Dashed {
		return ""
	}
	return fmt.Sprintf(` stroke-dasharray="%d %d" stroke-linecap="butt"`, 6*unit, 4*unit)
}

func (l Line) key() key {
	return key{l.Name, l.Color, func(c *canvas, x, y float64, color Color) {
		if l.Filled || len(l.Low) > 0 && !l.Bars {
			c.printf(`<path d="M%.1f %.1fh20" stroke="%s" stroke-width="10" opacity=".18"/>`, x-10, y, color)
		}
		c.printf(`<path d="M%.1f %.1fh20" stroke="%s" stroke-width="1.8"%s/>`, x-10, y, color, l.dashes(1))
		if l.Markers {
			c.printf(`<circle cx="%.1f" cy="%.1f" r="3.2" fill="%s"/>`, x, y, color)
		}
	}}
}

func (l Line) draw(p *plot, color Color) {
	low, high := slices.Clone(l.Low), l.High
	if l.Filled {
		low, high = make([]float64, len(l.X)), l.Y
	}
	for i := range low {
		if p.y.log && low[i] <= 0 { // the interval runs off the foot of the chart
			low[i] = math.Pow(10, p.y.low-1)
		}
	}
	if len(low) > 0 && l.Bars {
		p.printf(`<path stroke="%s" stroke-width="%d" d="`, color, unitsPerPixel*12/10)
		for i := range low {
			u, foot, hasFoot := p.at(l.X[i], low[i])
			if _, head, hasHead := p.at(l.X[i], high[i]); hasFoot && hasHead {
				p.printf("M%d %dh%dm-%d 0V%dm-%[4]d 0h%[3]d", u-3*unitsPerPixel, foot, 6*unitsPerPixel, 3*unitsPerPixel, head)
			}
		}
		p.printf(`"/>` + "\n")
	} else if len(low) > 0 {
		var x, y []float64 // the outline, grown at both ends
		for i := range low {
			if _, _, ok := p.at(l.X[i], high[i]); ok && !math.IsNaN(low[i]) {
				x, y = slices.Concat(l.X[i:i+1], x, l.X[i:i+1]), slices.Concat(low[i:i+1], y, high[i:i+1])
			}
		}
		p.printf(`<path fill="%s" fill-opacity=".18" d="`, color)
		p.trace(x, y)
		p.printf(`"/>` + "\n")
	}
	p.printf(`<path stroke="%s" stroke-width="%d"%s d="`, color, unitsPerPixel*17/10, l.dashes(unitsPerPixel))
	p.trace(l.X, l.Y)
	p.printf(`"/>` + "\n")
	if l.Markers {
		p.dots(l.X, l.Y, 8.5, "#fff", 1)
		p.dots(l.X, l.Y, 6.5, color, 1)
	}
}

// Histogram returns the outline of a histogram of the [Bulk] of the values, as a density.
func Histogram(name string, values []float64) Line {
	l := Line{Name: name, Filled: true}
	low, high := Bulk(values)
	if low > high {
		return l
	}
	low, high = Widen(low, high)
	counts := make([]float64, min(max(int(math.Sqrt(float64(len(values)))), 5), 120))
	width := (high - low) / float64(len(counts))
	for _, v := range values {
		if low <= v && v <= high {
			counts[min(int((v-low)/width), len(counts)-1)]++
		}
	}
	l.X, l.Y = []float64{low}, []float64{0}
	for i, count := range counts {
		density := count / (float64(len(values)) * width)
		l.X, l.Y = append(l.X, low+float64(i)*width, low+float64(i+1)*width), append(l.Y, density, density)
	}
	l.X, l.Y = append(l.X, high), append(l.Y, 0)
	return l
}
