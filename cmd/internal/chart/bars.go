package chart

// Bars is horizontal bars from zero.
type Bars struct {
	Name      string
	Color     Color
	X, Y      []float64 // the end of each bar, and its middle
	Thickness float64   // in the units of Y
}

func (l Bars) extent() (x, y span) {
	return span{values: append([]float64{0}, l.X...)}, span{values: l.Y}
}

func (l Bars) key() key {
	return key{l.Name, l.Color, func(c *canvas, x, y float64, color Color) {
		c.printf(`<path d="M%.1f %.1fh20" stroke="%s" stroke-width="10"/>`, x-10, y, color)
	}}
}

func (l Bars) draw(p *plot, color Color) {
	p.printf(`<path fill="%s" d="`, color)
	for i, x := range l.X {
		low, high := l.Y[i]-l.Thickness/2, l.Y[i]+l.Thickness/2
		p.trace([]float64{0, x, x, 0}, []float64{low, low, high, high})
	}
	p.printf(`"/>` + "\n")
}
