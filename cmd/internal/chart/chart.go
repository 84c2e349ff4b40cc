// Package chart draws points, paths, curves, bars and densities as SVG, and rows of pixels as PNG.
//
// A [Figure] is rows of charts, and a [Chart] is two axes and the layers drawn on them,
// first to last. Axes fit their layers, and layers that have a name enter the legend. Any
// string is safe as a name. Points that are not finite, or not positive on a logarithmic
// axis, are left out.
package chart

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
)

// A Color is a colour in SVG's notation. A layer without one takes the next of the palette.
type Color string

// The palette, whose first colours stay apart under the common kinds of colour blindness.
const (
	Blue   Color = "#2a6fbb"
	Orange Color = "#ee7623"
	Green  Color = "#11977a"
	Purple Color = "#8e4fb0"
	Red    Color = "#cf3349"
	Gold   Color = "#d3a50f"
	Sky    Color = "#4cb4dc"
	Grey   Color = "#7d8793"
	Ink    Color = "#1f2933"

	muted Color = "#5a6572"
)

// Palette returns colour i of an endless cycle.
func Palette(i int) Color {
	colors := [...]Color{Blue, Orange, Green, Purple, Red, Gold, Sky, Grey}
	return colors[i%len(colors)]
}

// Ramp returns the colour at a fraction of the way from purple, through blue and green, to gold.
func Ramp(fraction float64) Color {
	stops := [...][3]float64{{84, 30, 120}, {48, 104, 176}, {24, 158, 140}, {118, 186, 60}, {232, 168, 16}}
	place := min(max(fraction, 0), 1) * float64(len(stops)-1)
	i := min(int(place), len(stops)-2)
	color := "#"
	for k, low := range stops[i] {
		color += fmt.Sprintf("%02x", int(low+(place-float64(i))*(stops[i+1][k]-low)))
	}
	return Color(color)
}

// A Figure is charts side by side, under an optional heading.
type Figure struct {
	Title, Subtitle string
	Charts          []Chart
	Across          int      // charts in a row; by default, all of them
	Legend          []string // names for the colours of the palette, where all the charts share them
}

// A Chart is layers on a pair of axes.
type Chart struct {
	Title  string
	Notes  []string // lines under the title
	X, Y   Axis
	Layers []Layer

	Width, Height float64 // of the area within the axes, in pixels; 560 by 400 by default
	Equal         bool    // draw both axes to one scale, unless that would more than double a range
}

// A Layer is one of [Points], [Paths], [Line], [Bars] and [Density].
type Layer interface {
	// extent returns the coordinates that the axes should hold.
	extent() (x, y span)
	key() key
	draw(p *plot, color Color)
}

// A key is a layer's entry in the legend.
type key struct {
	name   string
	color  Color
	symbol func(c *canvas, x, y float64, color Color) // centred on (x, y), and 20 pixels wide at most
}

// A plot is the area within a chart's axes, while it is drawn.
type plot struct {
	*canvas
	x, y    scale
	outside int // points that fell beyond the axes
}

// Text sizes and spacing, in pixels.
const (
	margin     = 20
	tickSize   = 12
	labelSize  = 13
	lineHeight = 20
	noteHeight = 16
	nameWidth  = 130 // at most, for a name on an axis
)

// WriteSVG writes the figure as a standalone SVG document.
func (f Figure) WriteSVG(w io.Writer) error {
	panels, across := make([]panel, len(f.Charts)), cmp.Or(f.Across, max(1, len(f.Charts)))
	widths := make([]float64, min(across, len(panels))) // of each column of charts
	for i, c := range f.Charts {
		panels[i] = newPanel(c)
		widths[i%across] = max(widths[i%across], panels[i].left+panels[i].Width+margin+8)
	}
	width := float64(margin)
	for _, w := range widths {
		width += w
	}
	body, top := new(canvas), float64(margin)
	if f.Title != "" {
		body.text(margin, top+14, 19, Ink, `font-weight="bold"`, clip(f.Title, 19*bold, width-2*margin))
		top += 26
	}
	if f.Subtitle != "" {
		body.text(margin, top+11, labelSize, muted, "", clip(f.Subtitle, labelSize, width-2*margin))
		top += 22
	}
	left := float64(margin)
	for i, name := range f.Legend {
		k := Bars{Name: clip(name, labelSize, width-2*margin-44), Color: Palette(i)}.key()
		if left > margin && left+k.width() > width {
			left, top = margin, top+lineHeight
		}
		k.draw(body, left, top+8)
		left += k.width()
	}
	if f.Legend != nil {
		top += lineHeight
	}
	if top > margin {
		top += 8
	}
	for row := range slices.Chunk(panels, across) {
		top += drawRow(body, row, widths, top) + margin
	}
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="Helvetica,Arial,'Liberation Sans',sans-serif" role="img">`+"\n"+
		`<title>%[3]s</title><rect width="100%%" height="100%%" fill="#fff"/>`+"\n%[4]s</svg>\n",
		width, top, escape(f.Title), body.bytes)
	return err
}

// drawRow draws charts side by side, each at the right of its column, and returns their height.
func drawRow(c *canvas, row []panel, widths []float64, top float64) float64 {
	const axisHeight = 46
	above, below, right := 0.0, 0.0, -8.0
	for _, p := range row {
		above, below = max(above, p.above()), max(below, p.Height)
	}
	for i, p := range row {
		right += widths[i]
		c.printf(`<g transform="translate(%.0f %.0f)">`+"\n", right-p.Width, top+above)
		p.draw(c, above)
		c.printf("</g>\n")
	}
	return above + below + axisHeight
}

// A panel is a chart that has been laid out. Its origin is the top left corner of its plot.
type panel struct {
	Chart
	x, y   scale
	left   float64 // room for the vertical axis
	colors []Color // of the layers
	legend [][]key // by lines
}

func newPanel(c Chart) panel {
	if c.Width == 0 || c.Height == 0 {
		c.Width, c.Height = 560, 400
	}
	p := panel{Chart: c}
	var xs, ys []span
	next, room := 0, 0.0
	for _, layer := range c.Layers {
		x, y := layer.extent()
		xs, ys = append(xs, x), append(ys, y)
		k := layer.key()
		if k.color == "" {
			k.color = Palette(next)
			next++
		}
		p.colors = append(p.colors, k.color)
		if k.name != "" {
			k.name = clip(k.name, labelSize, c.Width-44)
			if room < k.width()-16 {
				p.legend, room = append(p.legend, nil), c.Width
			}
			p.legend[len(p.legend)-1] = append(p.legend[len(p.legend)-1], k)
			room -= k.width()
		}
	}
	p.x, p.y = newScale(c.X, xs, 0, c.Width), newScale(c.Y, ys, c.Height, 0)
	if c.Equal && !c.X.Log && !c.Y.Log {
		equalise(&p.x, &p.y)
	}
	for _, t := range p.y.ticks() {
		p.left = max(p.left, math.Ceil(textWidth(t.label, tickSize)))
	}
	p.left += 32
	return p
}

func (k key) width() float64 { return 44 + textWidth(k.name, labelSize) }

func (k key) draw(c *canvas, x, y float64) {
	k.symbol(c, x+10, y, k.color)
	c.text(x+26, y+4.5, labelSize, Ink, "", k.name)
}

// above returns the height of the title, the notes and the legend.
func (p panel) above() float64 {
	height := float64(4 + lineHeight*len(p.legend) + noteHeight*len(p.Notes))
	if p.Title != "" {
		height += 24
	}
	return height
}

func (p panel) draw(c *canvas, above float64) {
	if p.Title != "" {
		c.text(0, 14-above, 14, Ink, `font-weight="bold"`, clip(p.Title, 14*bold, p.Width))
	}
	for i, note := range p.Notes {
		c.text(0, float64((i+1-len(p.Notes))*noteHeight-lineHeight*len(p.legend)-8), tickSize, muted, "", clip(note, tickSize, p.Width+margin))
	}
	for i, line := range p.legend {
		x, y := 0.0, float64((i-len(p.legend))*lineHeight+6)
		for _, k := range line {
			k.draw(c, x, y)
			x += k.width()
		}
	}
	p.drawAxes(c)

	// The inner svg clips the layers, and lets them give coordinates as short whole numbers.
	c.printf(`<svg width="%g" height="%g" viewBox="0 0 %g %g"><g fill="none" stroke-linecap="round" stroke-linejoin="round">`+"\n",
		p.Width, p.Height, unitsPerPixel*p.Width, unitsPerPixel*p.Height)
	area := &plot{canvas: c, x: p.x, y: p.y}
	for i, layer := range p.Layers {
		layer.draw(area, p.colors[i])
	}
	c.printf("</g></svg>\n")
	if area.outside > 0 {
		c.text(p.Width, p.Height+58, 11, muted, `text-anchor="end"`, fmt.Sprintf("Points beyond the axes: %d", area.outside))
	}
}

func (p panel) drawAxes(c *canvas) {
	var grid canvas
	for _, t := range p.x.ticks() {
		grid.printf("M%.1f 0V%g", t.at, p.Height)
		c.text(t.at, p.Height+18, tickSize, muted, `text-anchor="middle"`, t.label)
	}
	for _, t := range p.y.ticks() {
		grid.printf("M0 %.1fH%g", t.at, p.Width)
		c.text(-8, t.at+4, tickSize, muted, `text-anchor="end"`, t.label)
	}
	c.printf(`<path d="%s" stroke="#e9edf1"/><rect width="%g" height="%g" fill="none" stroke="#b9c1ca"/>`+"\n", grid.bytes, p.Width, p.Height)
	c.text(p.Width/2, p.Height+40, labelSize, Ink, `text-anchor="middle"`, clip(p.X.Label, labelSize, p.Width))
	c.text(-p.Height/2, 12-p.left, labelSize, Ink, `text-anchor="middle" transform="rotate(-90)"`, clip(p.Y.Label, labelSize, p.Height))
}
