// Package shapes draws built-in samples in the plane, for the demo, the web page and the guides.
package shapes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

// Width is the number of columns of every shape.
const Width = 2

// A Shape is a law in the plane.
type Shape struct {
	Name  string            // one lower-case word, for flags and menus
	Title string            // for headings
	Truth potential.Mixture // the law itself, if it is a Gaussian mixture, with weights that add up to 1

	draw func(*rand.Rand) (x, y float64)
}

// All returns every shape. The first three are the paper's targets, which reach about 10
// from the origin; the seed places the means of "irregular" and turns the components of
// "anisotropic". The others lie within about 3 of the origin.
func All(seed uint64) []Shape {
	stream := rng.New(seed)
	return []Shape{
		mixture("standard", "25 Gaussians", standard()),
		mixture("irregular", "25 irregular Gaussians", irregular(stream.Fork(1).Rand())),
		mixture("anisotropic", "25 anisotropic Gaussians", anisotropic(stream.Fork(2).Rand())),
		mixture("normal", "Standard normal", potential.Mixture{{Mean: []float64{0, 0}, Covariance: linalg.Scalar(Width, 1)}}),
		mixture("eight", "Eight Gaussians", eight()),
		{Name: "roll", Title: "Swiss roll", draw: blurred(0.8/7.5, roll)},
		{Name: "moons", Title: "Two moons", draw: blurred(0.1, moons)},
		{Name: "rings", Title: "Two rings", draw: blurred(0.08, rings)},
		{Name: "spirals", Title: "Two spirals", draw: blurred(0.07, spirals)},
		{Name: "checkerboard", Title: "Checkerboard", draw: checkerboard},
	}
}

// Named returns the shape of [All] that has the name.
func Named(name string, seed uint64) (Shape, error) {
	var names []string
	for _, s := range All(seed) {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Shape{}, fmt.Errorf("there is no shape %q; choose from %s", name, strings.Join(names, ", "))
}

// Sample returns n rows. With one stream, a longer sample begins with a shorter one.
func (s Shape) Sample(n int, stream rng.Stream) []float64 {
	rows, random := make([]float64, n*Width), stream.Rand()
	for row := range slices.Chunk(rows, Width) {
		row[0], row[1] = s.draw(random)
	}
	return rows
}

// mixture returns the shape of components of equal weight.
func mixture(name, title string, v potential.Mixture) Shape {
	roots := make([]linalg.Square, len(v))
	for k := range v {
		v[k].LogWeight = -math.Log(float64(len(v)))
		factor, err := v[k].Covariance.Cholesky()
		if err != nil {
			panic(err)
		}
		roots[k] = factor.L
	}
	return Shape{name, title, v, func(r *rand.Rand) (x, y float64) {
		k, u, w := r.Int64N(int64(len(v))), r.NormFloat64(), r.NormFloat64()
		mean, root := v[k].Mean, roots[k]
		return mean[0] + root.At(0, 0)*u, mean[1] + root.At(1, 0)*u + root.At(1, 1)*w
	}}
}

// standard is a 5 × 5 grid of spacing 3, with variance 0.1.
func standard() (v potential.Mixture) {
	for x := -6.0; x <= 6; x += 3 {
		for y := -6.0; y <= 6; y += 3 {
			v = append(v, potential.Component{Mean: []float64{x, y}, Covariance: linalg.Scalar(Width, 0.1)})
		}
	}
	return v
}

func irregular(r *rand.Rand) potential.Mixture {
	v := standard()
	for k := range v {
		v[k].Mean = []float64{between(-9, 9, r), between(-9, 9, r)}
	}
	return v
}

func anisotropic(r *rand.Rand) potential.Mixture {
	v := standard()
	for k := range v {
		cos, sin := polar(1, between(0, math.Pi, r))
		turn := linalg.Square{N: Width, Data: []float64{cos, -sin, sin, cos}}
		v[k].Covariance = turn.Sandwich(linalg.Diagonal([]float64{between(0.05, 0.5, r), between(0.05, 0.5, r)}))
	}
	return v
}

func eight() potential.Mixture {
	v := make(potential.Mixture, 8)
	for k := range v {
		x, y := polar(2, float64(k)*math.Pi/4)
		v[k] = potential.Component{Mean: []float64{x, y}, Covariance: linalg.Scalar(Width, 0.03)}
	}
	return v
}

func roll(r *rand.Rand) (x, y float64) {
	angle := between(1.5*math.Pi, 4.5*math.Pi, r)
	return polar(angle/7.5, angle)
}

func moons(r *rand.Rand) (x, y float64) {
	x, y = polar(1.5, between(0, math.Pi, r))
	side := sign(r)
	return side * (x - 0.75), side * (y - 0.375)
}

func rings(r *rand.Rand) (x, y float64) { return polar(1.5+sign(r)/2, between(0, 2*math.Pi, r)) }

func spirals(r *rand.Rand) (x, y float64) {
	along := math.Sqrt(between(0.01, 1, r)) // about even along the arm
	return polar(2.2*along*sign(r), 2.5*math.Pi*along)
}

func checkerboard(r *rand.Rand) (x, y float64) {
	column := r.Uint64N(4)
	row := 2*r.Uint64N(2) + column%2
	return float64(column) - 2 + r.Float64(), float64(row) - 2 + r.Float64()
}

// blurred adds normal noise to the points of a curve.
func blurred(deviation float64, curve func(*rand.Rand) (x, y float64)) func(*rand.Rand) (x, y float64) {
	return func(r *rand.Rand) (x, y float64) {
		x, y = curve(r)
		return x + deviation*r.NormFloat64(), y + deviation*r.NormFloat64()
	}
}

func between(low, high float64, r *rand.Rand) float64 { return low + (high-low)*r.Float64() }

func sign(r *rand.Rand) float64 { return 2*float64(r.Uint64N(2)) - 1 }

func polar(radius, angle float64) (x, y float64) {
	sin, cos := math.Sincos(angle)
	return radius * cos, radius * sin
}
