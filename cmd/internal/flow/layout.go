package flow

import (
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
)

// LikeModel returns options for a table whose columns must be the model's, with its
// levels and its codes for gaps.
func LikeModel(options table.Options, model *potential.Model) table.Options {
	options.Names, options.Width, options.Levels = model.Columns, model.Width(), model.Levels()
	options.Missing = slices.Concat(model.Missing, options.Missing)
	return options
}

// RowLayout returns the layout of rows like the model's: one for each input row if repeat
// is 0, and otherwise that many. rows, which may be nil, has the names that the model lacks.
func RowLayout(model *potential.Model, rows *table.Reader, repeat int) table.Layout {
	layout := table.Layout{Width: model.Width(), Repeat: repeat, Names: model.Columns, Levels: model.Levels(), Shape: model.Shape}
	if layout.Names == nil && rows != nil {
		layout.Names = rows.Names
	}
	if layout.Shape == nil {
		layout.Shape = []int{model.Width()}
	}
	if repeat > 0 {
		layout.Shape = slices.Concat([]int{repeat}, layout.Shape)
	}
	return layout
}

// RowNumber returns a column that numbers the input rows from 0, as a .npy's first index does.
func RowNumber(name string) table.Leading {
	return table.Leading{Name: name, Value: func(row int64, _ int) float64 { return float64(row) }}
}

// rowAndDraw are the leading columns of a table with several draws for each row.
var rowAndDraw = []table.Leading{RowNumber("row"), {Name: "draw", Value: func(_ int64, k int) float64 { return float64(k) }}}

// RowError puts the file, line and column in place of the row that a fault counts.
func RowError(reader *table.Info, line int64, fault *potential.RowError) error {
	where := reader.Where(line)
	if j := fault.Column; j >= 0 && reader.Names != nil {
		where += fmt.Sprintf(", column %.40q", reader.Names[j])
	} else if j >= 0 {
		where += fmt.Sprintf(", column %d of those in use", j+1)
	}
	return fmt.Errorf("%s: %s", where, fault.Problem)
}
