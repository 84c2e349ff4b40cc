package main

import (
	"fmt"
	"math"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/table"
)

var compareCommand = &command{
	name:    "compare",
	usage:   "A B [flags]",
	summary: "measure how far apart two tables are, and how much of that is noise",
	about: `
Each distance comes with its noise floor: the size it would have between two samples of
one law. Columns are matched by name, and scaled so that a wide one does not hide the
rest. The columns and the pairs of columns that differ most are listed. Categories are
matched by the names of their levels, and gaps are allowed.`,
	examples: []string{"new.csv held-out.csv", "new.csv held-out.csv -train data.csv", "a.npy b.npy -scale none -rows 50000 -json"},
	run:      runCompare,
}

func runCompare(c *call) error {
	directions := c.integer("directions", 0, 1, 100_000, fmt.Sprintf("slice along `N` random directions (default %d)", distance.DefaultDirections))
	rows := c.integer("rows", 0, 2, math.MaxInt32, fmt.Sprintf("use at most `N` random rows of each table (default: %d for the sliced distance, %d for the others)",
		distance.DefaultSlicedRows, distance.DefaultPairedRows))
	scaling := choice(&c.options, "scale", option.DistanceScalings, "scale the data in the way `S`: columns, or none to keep their units (default columns)")
	train := c.file("train", "say whether the rows of A lie closer to those of `TABLE` than to those of B, which the model has not seen")
	reading, seed := c.tableFlags(leaveOutIncomplete), c.seed()
	c.jsonFlag()
	files, err := c.parse("A", "B")
	if err != nil {
		return err
	}
	defer holdTables()()
	if *train != "" {
		files = append(files, *train)
	}
	tables, err := c.readAlike(files, *reading)
	if err != nil {
		return err
	}
	a, b := tables[0], tables[1]
	o := distance.TableOptions{
		Options: distance.Options{Directions: *directions, SlicedRows: *rows, PairedRows: *rows, Seed: *seed},
		Scaling: *scaling,
	}
	for j, levels := range a.Levels {
		if levels != nil {
			o.Categories = append(o.Categories, j)
		}
	}
	if a.Width == 1 && o.Categories == nil && *directions > 1 {
		c.note("one column has only one direction, so -directions changes nothing")
	}
	found, err := distance.CompareTables(a.Values, b.Values, a.Width, o)
	if err != nil {
		return fmt.Errorf("%s and %s: %w", a.Name, b.Name, err)
	}
	r := newCompareReport(a, b, found, o)
	if *train != "" {
		training := tables[2]
		share, err := distance.Closeness(a.Values, training.Values, b.Values, a.Width, o)
		if err != nil {
			return fmt.Errorf("%s: %w", training.Name, err)
		}
		r.Closeness = &closenessReport{training.Name, share.Value, share.Floor, share.Rows, share.Value > 0.5+closenessFloors*share.Floor}
	}
	return c.report(r, r.text())
}

// readAlike reads tables with their categories and gaps, in the columns and levels of the first.
func (c *call) readAlike(paths []string, reading table.Options) (tables []*table.Table, err error) {
	previews, err := c.previews(paths, reading)
	if err != nil {
		return nil, err
	}
	reading.Gaps, reading.Categories = true, true
	for i, p := range previews {
		t, err := p.read(reading)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			c.dropUnsharedCategories(t, previews[1:])
			reading = likeTable(reading, t)
		} else if t.Format == table.NPY && reading.Levels != nil {
			c.warn("%s: a .npy does not name its levels, so they are taken to be those of %s, the commonest first; a CSV is safer", t.Name, tables[0].Name)
		}
		tables = append(tables, t)
	}
	return tables, nil
}
