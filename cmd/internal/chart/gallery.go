package chart

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"slices"
)

// An ImageShape says how a row of numbers is an image.
type ImageShape struct {
	Height, Width int
	Channels      int  // 1 for grey, 3 for red, green and blue, or 4, of which the last is ignored
	Planar        bool // each channel is a whole plane, where otherwise a pixel's channels are adjacent
}

// ParseShape reads the shape of an array as height × width, with channels last or first if it has three dimensions.
func ParseShape(shape []int) (ImageShape, error) {
	channels := func(n int) bool { return n == 1 || n == 3 || n == 4 }
	switch {
	case len(shape) == 2:
		return ImageShape{shape[0], shape[1], 1, false}, nil
	case len(shape) == 3 && channels(shape[2]):
		return ImageShape{shape[0], shape[1], shape[2], false}, nil
	case len(shape) == 3 && channels(shape[0]):
		return ImageShape{shape[1], shape[2], shape[0], true}, nil
	}
	return ImageShape{}, fmt.Errorf("an array of shape %v is not an image, which has a height, a width and perhaps 1, 3 or 4 channels", shape)
}

// Size returns the number of values in an image.
func (s ImageShape) Size() int { return s.Height * s.Width * s.Channels }

// value returns one channel of a pixel.
func (s ImageShape) value(pixels []float64, x, y, channel int) float64 {
	if s.Planar {
		return pixels[(channel*s.Height+y)*s.Width+x]
	}
	return pixels[(y*s.Width+x)*s.Channels+channel]
}

// A Gallery is images in a grid.
type Gallery struct {
	Shape  ImageShape
	Images [][]float64 // nil leaves a place empty
	Across int         // the images in a line; by default the grid is a little wider than it is tall
}

// WritePNG writes the gallery, with small images enlarged. All images share one scale of brightness.
func (g Gallery) WritePNG(w io.Writer) error {
	const gap, smallest = 4, 96
	s, across := g.Shape, g.Across
	if across == 0 {
		across = min(len(g.Images), int(math.Ceil(math.Sqrt(1.5*float64(len(g.Images))))))
	}
	zoom := 1 + (smallest-1)/max(s.Height, s.Width)
	stepX, stepY := zoom*s.Width+gap, zoom*s.Height+gap
	bounds := image.Rect(0, 0, gap+across*stepX, gap+(len(g.Images)+across-1)/across*stepY)
	var sheet draw.Image
	if s.Channels == 1 {
		sheet = image.NewGray(bounds)
	} else {
		sheet = image.NewRGBA(bounds)
	}
	draw.Draw(sheet, bounds, image.White, image.Point{}, draw.Src)
	black, white := brightness(slices.Concat(g.Images...))
	for k, pixels := range g.Images {
		for at := range min(len(pixels), s.Height*s.Width) {
			x, y := at%s.Width, at/s.Width
			level := func(channel int) byte {
				value := s.value(pixels, x, y, min(channel, s.Channels-1))
				return byte(math.Round(255 * min(max((value-black)/(white-black), 0), 1)))
			}
			square := image.Rect(0, 0, zoom, zoom).Add(image.Pt(gap+k%across*stepX+zoom*x, gap+k/across*stepY+zoom*y))
			draw.Draw(sheet, square, image.NewUniform(color.RGBA{level(0), level(1), level(2), 255}), image.Point{}, draw.Src)
		}
	}
	return png.Encode(w, sheet)
}

// brightness returns the values of black and white. They are those of a usual range if
// the pixels fill much of it, give or take the overshoot of generated images. Otherwise
// they are the extremes of the pixels.
func brightness(pixels []float64) (black, white float64) {
	sorted := thin(pixels, 100_000)
	slices.Sort(sorted)
	low, high := sorted[len(sorted)/200], sorted[len(sorted)-1-len(sorted)/200]
	for _, usual := range [][2]float64{{0, 1}, {-1, 1}, {0, 255}} {
		black, white = usual[0], usual[1]
		if size := white - black; low >= black-size/4 && high <= white+size/4 && high-low >= size/3 {
			return black, white
		}
	}
	return Widen(Bulk(pixels))
}
