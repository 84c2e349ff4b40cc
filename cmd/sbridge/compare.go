package main

import (
	"fmt"
	"math"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential/distance"
)

var compareCommand = &command{
	name:    "compare",
	usage:   "A B [flags]",
	summary: "measure how far apart two tables are, and how much of that is noise",
	about: `
Each distance comes with its noise floor: the size it would have between two samples of
one law. Columns are matched by name, and scaled so that a wide one does not hide the
rest. Those that differ most are listed.`,
	examples: []string{"new.csv held-out.csv", "a.npy b.npy -scale none -rows 50000 -json"},
	run:      runCompare,
}

// listedColumns is how many columns the text names: few enough to take in at a glance.
const listedColumns = 5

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
}

type columnDistance struct {
	Column int     `json:"column"` // counted from 1
	Name   string  `json:"name,omitempty"`
	Value  float64 `json:"value"`
	Floor  float64 `json:"floor"`
	Unit   float64 `json:"unit"`
}

type distanceReport struct {
	Value float64 `json:"value"`
	Floor float64 `json:"floor"`
	Rows  [2]int  `json:"rows_used"`
}

func runCompare(c *call) error {
	directions := c.integer("directions", 0, 1, 100_000, fmt.Sprintf("slice along `N` random directions (default %d)", distance.DefaultDirections))
	rows := c.integer("rows", 0, 2, math.MaxInt32, fmt.Sprintf("use at most `N` random rows of each table (default: %d for the sliced distance, %d for the others)",
		distance.DefaultSlicedRows, distance.DefaultPairedRows))
	scaling := choice(&c.options, "scale", option.DistanceScalings, "scale the data in the way `S`: columns, or none to keep their units (default columns)")
	reading, seed := c.tableFlags(leaveOutIncomplete), c.seed()
	c.jsonFlag()
	files, err := c.parse("A", "B")
	if err != nil {
		return err
	}
	defer holdTables()()
	a, err := c.readTable(files[0], *reading)
	if err != nil {
		return err
	}
	b, err := c.readTable(files[1], likeTable(*reading, a))
	if err != nil {
		return err
	}
	if a.Width == 1 && *directions > 1 {
		c.note("one column has only one direction, so -directions changes nothing")
	}
	found, err := distance.CompareTables(a.Values, b.Values, a.Width, distance.TableOptions{
		Options: distance.Options{Directions: *directions, SlicedRows: *rows, PairedRows: *rows, Seed: *seed},
		Scaling: *scaling,
	})
	if err != nil {
		return fmt.Errorf("%s and %s: %w", a.Name, b.Name, err)
	}
	r := compareReport{
		Files: [2]string{a.Name, b.Name}, Rows: [2]int{a.Rows, b.Rows}, Columns: a.Names, Width: a.Width,
		Sliced: distanceReport(found.Sliced), Energy: distanceReport(found.Energy), MMD: distanceReport(found.MMD),
		Directions: found.Directions, Bandwidth: found.Bandwidth, Scale: option.DistanceScalings[*scaling],
	}
	if r.Columns == nil {
		r.Columns = b.Names
	}
	for _, column := range found.Columns {
		d := columnDistance{Column: column.Index + 1, Value: column.Value, Floor: column.Floor, Unit: column.Unit}
		if r.Columns != nil {
			d.Name = r.Columns[column.Index]
		}
		r.ByColumn = append(r.ByColumn, d)
	}
	return c.report(r, r.text())
}

func (r compareReport) text() string {
	var about, distances lines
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

	const format = "%10s  %11s  %6s  %s"
	add := func(label string, d distanceReport, how string) {
		ratio := "-"
		if d.Floor > 0 {
			ratio = fmt.Sprintf("%.1f", d.Value/d.Floor)
		}
		if d.Rows != r.Rows {
			how += fmt.Sprintf("; from %d and %d random rows", d.Rows[0], d.Rows[1])
		}
		distances.add(label, format, fmt.Sprintf("%.4g", d.Value), fmt.Sprintf("%.4g", d.Floor), ratio, how)
	}
	distances.add("", format, "value", "noise floor", "ratio", "")
	add("sliced Wasserstein", r.Sliced, counted(r.Directions, "direction"))
	add("energy distance", r.Energy, "unbiased")
	add("squared MMD", r.MMD, fmt.Sprintf("unbiased, bandwidth %.4g", r.Bandwidth))
	if r.Width > 1 {
		distances.add("", "")
		distances.add("columns that differ most", "")
		for _, c := range r.ByColumn[:min(r.Width, listedColumns)] {
			label := fmt.Sprintf("  %.40q", c.Name)
			if c.Name == "" {
				label = fmt.Sprint("  column ", c.Column)
			}
			add(label, distanceReport{c.Value, c.Floor, r.Rows}, "Wasserstein")
		}
	}
	return about.format("") + "\n" + distances.format("") + `
Between independent samples of one law, a Wasserstein ratio is about 1, and the
other two are about 0. Any of them is seldom above 4.
`
}
