package main

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/chart"
)

const (
	chartsAcross = 4
	mostCharts   = 48     // twelve rows of them
	columnDraws  = 20_000 // of a model, which make its histograms smooth
)

// pickedColumns returns the places in a row of the columns that -columns asks for, or else of all.
// Without a model, the others were never read.
func (p *picture) pickedColumns() (picks []int, err error) {
	if p.model != nil && p.columns != nil {
		return pickColumns(p.columns, p.reading.Names, p.reading.Width, "the model")
	}
	for j := range p.reading.Width {
		picks = append(picks, j)
	}
	return picks, nil
}

// label names the column picks[i].
func (p *picture) label(picks []int, i int) string {
	switch {
	case p.reading.Names != nil:
		return p.reading.Names[picks[i]]
	case p.columns != nil:
		return "column " + p.columns[i]
	}
	return fmt.Sprint("column ", i+1)
}

// levels returns the names of the levels of column j, or nil if it holds numbers.
func (p *picture) levels(j int) []string {
	if p.reading.Levels == nil {
		return nil
	}
	return p.reading.Levels[j]
}

func (p *picture) hasPaths() bool {
	return p.paths > 0 || slices.ContainsFunc(p.series, func(s series) bool { return s.paths != nil })
}

// drawsEachColumn reports whether the columns get a chart each, and do not share a pair of axes.
func (p *picture) drawsEachColumn(picks []int) bool {
	numeric := len(slices.DeleteFunc(slices.Clone(picks), func(j int) bool { return p.levels(j) != nil }))
	fitsAxes := len(picks) <= 2 && numeric == len(picks)
	switch {
	case p.given["each"] || numeric == 0 || p.columns != nil && !fitsAxes:
		return true
	case p.hasPaths() || p.carrier():
		return false
	case len(picks) == 1 && p.model != nil:
		return p.model.Latent()
	case len(picks) == 1: // the bins of a density would split whole numbers unevenly
		return !slices.ContainsFunc(p.series[0].rows, func(v float64) bool { return math.Mod(math.Abs(v), 1) > 0 })
	}
	return p.model == nil && len(p.series) > 1 && !fitsAxes
}

// drawColumns draws each column's distribution in every table, and in the model's end points.
func (p *picture) drawColumns(w io.Writer, picks []int) error {
	if p.hasPaths() {
		return wrongCall("paths need one or two columns of numbers, and no -each")
	}
	if n := p.asked("n", p.n, columnDraws); p.model != nil && n > 0 {
		s, err := p.modelRows(n)
		if err != nil {
			return err
		}
		p.series = append(p.series, s)
	}
	if len(picks) > mostCharts {
		p.note("drawing the first %d of %d columns; -columns chooses others", mostCharts, len(picks))
	}
	figure := chart.Figure{Title: p.title, Across: chartsAcross}
	for _, s := range p.series {
		figure.Legend = append(figure.Legend, s.name)
	}
	for i, j := range picks[:min(len(picks), mostCharts)] {
		var samples [][]float64
		for _, s := range p.series {
			samples = append(samples, chart.Column(s.rows, p.reading.Width, j))
		}
		if levels := p.levels(j); levels != nil {
			figure.Charts = append(figure.Charts, chart.Levels(p.label(picks, i), levels, samples))
		} else {
			figure.Charts = append(figure.Charts, chart.Histograms(p.label(picks, i), samples))
		}
	}
	return figure.WriteSVG(w)
}
