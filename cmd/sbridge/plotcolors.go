package main

import (
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/chart"
	"github.com/sbridge/sbridge/cmd/internal/option"
)

// A coloring is what the colours of a course stand for.
type coloring int

const (
	byTime coloring = iota
	byLabel
	byFate
	byGrowth
)

var colorings = option.Names[coloring]{byTime: "time", byLabel: "label", byFate: "fate", byGrowth: "growth"}

// colors sorts the rows of a course into classes, each with a name in the legend and a colour.
type colors struct {
	meaning string
	names   []string
	colors  []chart.Color
	ofRows  [][]int // the class of each row of each snapshot
	onPaths bool    // a path has the colour of its start
}

func (c *course) colors(by coloring) (*colors, error) {
	switch by {
	case byLabel:
		all := c.labelColors("Colour: the label. A path has that of its start")
		for _, s := range c.snapshots {
			all.ofRows = append(all.ofRows, s.labels)
		}
		return all, nil
	case byFate:
		return c.fateColors()
	case byGrowth:
		return c.growthColors()
	}
	const mostNames = 12
	all, last := &colors{meaning: "Colour: the time"}, len(c.snapshots)-1
	for k, s := range c.snapshots {
		name := ""
		if k%(last/mostNames+1) == 0 || k == last {
			name = fmt.Sprintf("%g", s.time)
		}
		all.names, all.colors = append(all.names, name), append(all.colors, chart.Ramp(float64(k)/float64(max(1, last))))
		all.ofRows = append(all.ofRows, slices.Repeat([]int{k}, len(s.rows)/c.reading.Width))
	}
	return all, nil
}

func (c *course) labelColors(meaning string) *colors {
	all := &colors{meaning: meaning, names: c.labels, onPaths: true}
	for i := range c.labels {
		all.colors = append(all.colors, chart.Palette(i))
	}
	return all
}

// fateColors gives each row its likeliest fate among the labels of the last snapshot.
func (c *course) fateColors() (*colors, error) {
	last := c.snapshots[len(c.snapshots)-1]
	all := c.labelColors(fmt.Sprintf("Colour: the likeliest label at time %g. A path has that of its start", last.time))
	for _, s := range c.snapshots[:len(c.snapshots)-1] {
		fates, err := c.chain.Fates(last.rows, last.labels, s.time, last.time)
		if err != nil {
			return nil, err
		}
		probabilities := make([]float64, len(s.labels)*fates.Labels())
		if err := fates.Probabilities(probabilities, s.rows); err != nil {
			return nil, err
		}
		var classes []int
		for row := range slices.Chunk(probabilities, fates.Labels()) {
			classes = append(classes, slices.Index(row, slices.Max(row)))
		}
		all.ofRows = append(all.ofRows, classes)
	}
	all.ofRows = append(all.ofRows, last.labels)
	return all, nil
}

// growthColors sorts rows by their growth up to the next snapshot. The last has none, and lies under the others.
func (c *course) growthColors() (*colors, error) {
	bounds := []float64{0.5, 0.8, 1.25, 2}
	all := &colors{
		meaning: "Colour: the factor of growth up to the next snapshot",
		names:   []string{"last snapshot", "under 0.5", "0.5 to 0.8", "0.8 to 1.25", "1.25 to 2", "over 2"},
		colors:  []chart.Color{"#d9dde2", chart.Blue, chart.Sky, chart.Grey, chart.Orange, chart.Red},
	}
	for k, s := range c.snapshots {
		classes := make([]int, len(s.rows)/c.reading.Width)
		if all.ofRows = append(all.ofRows, classes); k == len(c.snapshots)-1 {
			break
		}
		growth := make([]float64, len(classes))
		if err := c.chain.Growth(growth, s.rows, s.time, c.snapshots[k+1].time); err != nil {
			return nil, fmt.Errorf("-color growth: %w", err)
		}
		for i, factor := range growth {
			below, _ := slices.BinarySearch(bounds, factor)
			classes[i] = 1 + below
		}
	}
	return all, nil
}
