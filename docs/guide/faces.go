package main

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/sbridge/sbridge/potential/table"
)

const side = 24 // of an image, in pixels

// writeFaces writes two groups of cartoon faces.
func writeFaces(random *rand.Rand) error {
	group := func(name string, smile float64) error {
		var pixels []float64
		for range 500 {
			pixels = appendFace(pixels, smile, random)
		}
		var file strings.Builder
		layout := table.Layout{Format: table.NPY, Width: side * side, Shape: []int{side, side}}
		if err := table.Write(&file, layout, pixels); err != nil {
			return err
		}
		return write(name, file.String())
	}
	return errors.Join(group("frowning.npy", -1), group("smiling.npy", 1))
}

// appendFace appends the pixels of a face, whose mouth curves upwards if smile is positive.
func appendFace(pixels []float64, smile float64, random *rand.Rand) []float64 {
	about := func(value float64) float64 { return value * (0.8 + 0.4*random.Float64()) }
	width, eyes, curve := about(0.8), about(0.3), about(1.5*smile)
	inside := func(distance, radius float64) float64 { return 1 / (1 + math.Exp(30*(distance-radius))) }
	for i := range side * side {
		x, y := 2*(float64(i%side)+0.5)/side-1, 1-2*(float64(i/side)+0.5)/side
		eye := inside(math.Hypot(math.Abs(x)-eyes, y-0.3), 0.13)
		mouth := inside(math.Abs(x), 0.42) * inside(math.Abs(y+0.35-curve*(x*x-0.08)), 0.08)
		pixels = append(pixels, inside(math.Hypot(x/width, y/0.92), 1)*(1-eye)*(1-mouth))
	}
	return pixels
}
