package main

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// writeCourse writes a time course of cells, and some of its days as tables of their own.
func writeCourse(random *rand.Rand) error {
	for _, t := range []struct {
		name string
		days []int
	}{
		{"cells.csv", []int{0, 1, 2, 4, 5}},
		{"day2.csv", []int{2}},
		{"day3.csv", []int{3}},
		{"day5.csv", []int{5}},
	} {
		text := []byte("cell,day,x,y,type\n")
		for _, day := range t.days {
			for i := range 1000 {
				x, y, kind := cell(float64(day), random)
				text = fmt.Appendf(text, "d%d-%03d,%d,%.3f,%.3f,%s\n", day, i, day, x, y, kind)
			}
		}
		if err := write(t.name, string(text)); err != nil {
			return err
		}
	}
	return nil
}

// cell returns a new cell on some day. Cells travel along an arc, and part into an inner and an outer type.
func cell(day float64, random *rand.Rand) (x, y float64, kind string) {
	const steps = 20 // in a day
	across := 0.3 * random.NormFloat64()
	for range int(day * steps) {
		across += (0.6*math.Tanh(3*across)-0.3*across)/steps + 0.25*random.NormFloat64()/math.Sqrt(steps)
	}
	if kind = "inner"; across > 0 {
		kind = "outer"
	}
	sin, cos := math.Sincos(0.55*day + 0.06*random.NormFloat64())
	return -(5 + across) * cos, (5 + across) * sin, kind
}
