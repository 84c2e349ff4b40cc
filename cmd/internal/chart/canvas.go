package chart

import (
	"fmt"
	"math"
	"strings"
	"unicode"
)

// unitsPerPixel is the number of a layer's units in a pixel.
const unitsPerPixel = 10

// A canvas collects SVG.
type canvas struct{ bytes []byte }

func (c *canvas) printf(format string, args ...any) { c.bytes = fmt.Appendf(c.bytes, format, args...) }

// text is the one way by which a caller's words reach the picture.
func (c *canvas) text(x, y, size float64, color Color, attributes, words string) {
	if words != "" {
		c.printf(`<text x="%.1f" y="%.1f" font-size="%g" fill="%s" %s>%s</text>`+"\n", x, y, size, color, attributes, escape(words))
	}
}

// escape makes s the text of an element. Stray bytes, control characters and what XML
// forbids become U+FFFD.
func escape(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF:
			return unicode.ReplacementChar
		}
		return r
	}, s)
	return markup.Replace(s)
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// bold is how much wider bold text is.
const bold = 1.08

// textWidth estimates the width of s in Helvetica.
func textWidth(s string, size float64) (width float64) {
	for _, r := range s {
		switch {
		case strings.ContainsRune(" .,:;'()/-fijlrt", r):
			width += 0.3
		case r >= 0x2E80: // East Asian scripts, and emoji
			width++
		case r == 'm' || r == 'w' || r != unicode.ToLower(r):
			width += 0.76
		default:
			width += 0.56
		}
	}
	return width * size
}

// clip shortens s to fit a width.
func clip(s string, size, width float64) string {
	if textWidth(s, size) <= width {
		return s
	}
	for i, r := range s {
		if width -= textWidth(string(r), size); width < size {
			return s[:i] + "…"
		}
	}
	return s
}

// at returns the place of a point in a layer's units, and whether it has one.
func (p *plot) at(x, y float64) (u, v int, ok bool) {
	x, y = p.x.pixel(x), p.y.pixel(y)
	if math.IsNaN(x+y) || math.IsInf(x+y, 0) {
		return 0, 0, false
	}
	round := func(pixel float64) int { return int(math.Round(unitsPerPixel * min(max(pixel, -1e5), 1e5))) }
	return round(x), round(y), true
}

// trace appends path data that joins the points. One that has no place leaves a gap.
func (p *plot) trace(x, y []float64) {
	lastU, lastV, joined := 0, 0, false
	for i := range x {
		u, v, ok := p.at(x[i], y[i])
		switch {
		case ok && joined:
			p.printf(" %d %d", u-lastU, v-lastV)
		case ok:
			p.printf("M%d %dl0 0", u, v)
		}
		lastU, lastV, joined = u, v, ok
	}
}

// lines draws a line through each list of points.
func (p *plot) lines(x, y [][]float64, width float64, color Color, opacity float64) {
	p.printf(`<g stroke="%s" stroke-width="%.0f" stroke-opacity="%.2g">`, color, unitsPerPixel*width, opacity)
	for i := range x {
		p.printf(`<path d="`)
		p.trace(x[i], y[i])
		p.printf(`"/>` + "\n")
	}
	p.printf("</g>")
}

// dots draws discs, as round caps on lines of no length: a third of the bytes of circles.
func (p *plot) dots(x, y []float64, diameter float64, color Color, opacity float64) {
	const batch = 40 // the discs of one path do not darken each other
	p.printf(`<g stroke="%s" stroke-width="%.0f" stroke-opacity="%.2g"><path d="`, color, unitsPerPixel*diameter, opacity)
	for i := range x {
		if i > 0 && i%batch == 0 {
			p.printf(`"/>` + "\n" + `<path d="`)
		}
		if u, v, ok := p.at(x[i], y[i]); ok {
			p.printf("M%d %dh0", u, v)
		}
	}
	p.printf(`"/></g>` + "\n")
}
