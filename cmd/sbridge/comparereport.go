package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/table"
)

const (
	listedColumns   = 5  // columns or pairs in a list of those that differ most: few enough to take in at a glance
	listedErrors    = 30 // columns whose errors the text gives: about a screen
	closenessFloors = 3  // rows that owe nothing to single training rows exceed this about once in 700 times
)

type compareReport struct {
	Files      [2]string        `json:"files"`
	Rows       [2]int           `json:"rows"`
	Columns    []string         `json:"columns,omitempty"`
	Width      int              `json:"width"`
	Sliced     distanceReport   `json:"sliced_wasserstein"`
	Energy     distanceReport   `json:"energy"`
	MMD        distanceReport   `json:"mmd_squared"`
	Directions int              `json:"directions"`
	Bandwidth  float64          `json:"bandwidth"`
	Scale      string           `json:"scale"`
	ByColumn   []columnDistance `json:"by_column"` // those that differ most come first

	ColumnError distanceReport   `json:"column_error"`
	PairError   distanceReport   `json:"pair_error"`
	ByPair      []pairDistance   `json:"by_pair"` // likewise
	Closeness   *closenessReport `json:"closeness,omitempty"`
}

type columnDistance struct {
	Column int     `json:"column"` // counted from 1
	Name   string  `json:"name,omitempty"`
	Value  float64 `json:"value"`
	Floor  float64 `json:"floor"`
	Unit   float64 `json:"unit"`

	Category bool           `json:"category,omitempty"`
	Error    distanceReport `json:"error"`
	Gaps     [2]float64     `json:"gaps"`
}

type pairDistance struct {
	Columns [2]int         `json:"columns"` // counted from 1
	Error   distanceReport `json:"error"`
}

type closenessReport struct {
	File   string  `json:"file"`
	Value  float64 `json:"value"`
	Floor  float64 `json:"floor"`
	Rows   [2]int  `json:"rows_used"`
	Closer bool    `json:"closer"`
}

type distanceReport struct {
	Value float64 `json:"value"`
	Floor float64 `json:"floor"`
	Rows  [2]int  `json:"rows_used"`
}

func newCompareReport(a, b *table.Table, found distance.TableReport, o distance.TableOptions) compareReport {
	r := compareReport{
		Files: [2]string{a.Name, b.Name}, Rows: [2]int{a.Rows, b.Rows}, Columns: a.Names, Width: a.Width,
		Sliced: distanceReport(found.Sliced), Energy: distanceReport(found.Energy), MMD: distanceReport(found.MMD),
		Directions: found.Directions, Bandwidth: found.Bandwidth, Scale: option.DistanceScalings[o.Scaling],
		ColumnError: distanceReport(found.ColumnError), PairError: distanceReport(found.PairError),
	}
	if r.Columns == nil {
		r.Columns = b.Names
	}
	for _, c := range found.Columns {
		d := columnDistance{Column: c.Index + 1, Value: c.Value, Floor: c.Floor, Unit: c.Unit,
			Category: slices.Contains(o.Categories, c.Index), Error: distanceReport(c.Error), Gaps: c.Gaps}
		if r.Columns != nil {
			d.Name = r.Columns[c.Index]
		}
		r.ByColumn = append(r.ByColumn, d)
	}
	for _, p := range found.Pairs {
		r.ByPair = append(r.ByPair, pairDistance{[2]int{p.Indexes[0] + 1, p.Indexes[1] + 1}, distanceReport(p.Estimate)})
	}
	return r
}

func (r compareReport) text() string {
	var about lines
	for i, label := range []string{"A", "B"} {
		about.add(label, "%s, %s", r.Files[i], counted(r.Rows[i], "row"))
	}
	columns := fmt.Sprint(r.Width)
	if r.Columns != nil {
		columns += " (" + someOf("%.40q", r.Columns) + ")"
	}
	about.add("columns", "%s", columns)
	if r.Scale == option.DistanceScalings[distance.ScaleNone] {
		about.add("units", "the data's own")
	} else {
		about.add("units", "each column's spread; -scale none keeps the data's own")
	}

	return about.format("") + "\n" + slices.Concat(r.distanceLines(), r.errorLines()).format("") + `
Between independent samples of one law, the energy and MMD ratios are about 0, and
the others are about 1. Any of them is seldom above 4.
` + r.Closeness.text()
}

const distanceFormat = "%10s  %11s  %6s  %s"

// addDistance adds a value, its floor, their ratio and how it was measured.
func (l *lines) addDistance(label, format string, value, floor float64, how string) {
	if math.IsNaN(value) {
		l.add(label, distanceFormat, "-", "-", "-", "too many gaps to measure")
		return
	}
	ratio := "-"
	if floor > 0 {
		ratio = fmt.Sprintf("%.1f", value/floor)
	}
	l.add(label, distanceFormat, fmt.Sprintf(format, value), fmt.Sprintf(format, floor), ratio, how)
}

// label names a column, counted from 1.
func (r compareReport) label(column int) string {
	if r.Columns == nil {
		return fmt.Sprint("column ", column)
	}
	return fmt.Sprintf("%.40q", r.Columns[column-1])
}

func (r compareReport) distanceLines() (l lines) {
	kindOfRows := "random"
	if slices.ContainsFunc(r.ByColumn, columnDistance.hasGaps) {
		kindOfRows = "complete"
	}
	add := func(label string, d distanceReport, how string) {
		if d.Rows != r.Rows {
			how += fmt.Sprintf("; from %d and %d %s rows", d.Rows[0], d.Rows[1], kindOfRows)
		}
		l.addDistance(label, "%.4g", d.Value, d.Floor, how)
	}
	l.add("", distanceFormat, "value", "noise floor", "ratio", "")
	add("sliced Wasserstein", r.Sliced, counted(r.Directions, "direction"))
	add("energy distance", r.Energy, "unbiased")
	add("squared MMD", r.MMD, fmt.Sprintf("unbiased, bandwidth %.4g", r.Bandwidth))
	if r.Width > 1 {
		l.add("", "")
		l.add("columns that differ most", "")
		for _, c := range r.ByColumn[:min(r.Width, listedColumns)] {
			l.addDistance("  "+r.label(c.Column), "%.4g", c.Value, c.Floor, c.measure("Wasserstein"))
		}
	}
	return l
}

func (c columnDistance) hasGaps() bool { return c.Gaps != [2]float64{} }

// measure names a distance, which for a category is always the total variation.
func (c columnDistance) measure(ofNumbers string) string {
	if c.Category {
		return "total variation"
	}
	return ofNumbers
}

func (r compareReport) errorLines() (l lines) {
	add := func(label string, d distanceReport, how string) {
		l.addDistance(label, "%.2f%%", 100*d.Value, 100*d.Floor, how)
	}
	l.add("", "")
	add("error of the columns", r.ColumnError, "mean of "+counted(r.Width, "column"))
	columns := slices.Clone(r.ByColumn)
	slices.SortStableFunc(columns, func(a, b columnDistance) int {
		return cmp.Compare(distance.Estimate(b.Error).Ratio(), distance.Estimate(a.Error).Ratio())
	})
	for _, c := range columns[:min(r.Width, listedErrors)] {
		how := c.measure("Kolmogorov-Smirnov")
		if c.hasGaps() {
			how += fmt.Sprintf("; gaps %.3g%% and %.3g%%", 100*c.Gaps[0], 100*c.Gaps[1])
		}
		add("  "+r.label(c.Column), c.Error, how)
	}
	if r.Width == 1 {
		return l
	}
	how := "mean of " + counted(len(r.ByPair), "pair")
	if r.Width > distance.MaxPairedColumns {
		how += fmt.Sprintf(", among %d random columns", distance.MaxPairedColumns)
	}
	l.add("", "")
	add("error of the pairs", r.PairError, how)
	for _, p := range r.ByPair[:min(len(r.ByPair), listedColumns)] {
		how := "half the gap in correlation"
		if slices.ContainsFunc(r.ByColumn, func(c columnDistance) bool { return c.Category && slices.Contains(p.Columns[:], c.Column) }) {
			how = "total variation"
		}
		add("  "+r.label(p.Columns[0])+", "+r.label(p.Columns[1]), p.Error, how)
	}
	return l
}

func (c *closenessReport) text() string {
	if c == nil {
		return ""
	}
	verdict := "The rows of A lie no closer to the training rows than to unseen ones."
	if c.Closer {
		verdict = "The rows of A lie closer to the training rows than to unseen ones: they may be copies."
	}
	return fmt.Sprintf("\n%s\nOf %d rows of A, %.1f%% are nearer to %s than to B, with %d rows of each.\nChance gives 50%%, give or take %.1f.\n",
		verdict, c.Rows[0], 100*c.Value, c.File, c.Rows[1], 100*c.Floor)
}
