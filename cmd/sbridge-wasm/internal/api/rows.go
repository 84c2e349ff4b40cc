package api

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/table"
)

// A tableArgument is a Table of sbridge.d.ts, or bare rows.
type tableArgument struct {
	Rows    *floats    `json:"rows"`
	Width   *uint32    `json:"width"`
	Weights *floats    `json:"weights"`
	Columns []string   `json:"columns"`
	Levels  levelLists `json:"levels"`
	Missing []string   `json:"missing"`
	Notes   []string   `json:"notes"` // left by readTable, and not used

	Origin *origin `json:"origin"`

	Groups      *floats  `json:"groups"`
	GroupLevels []string `json:"groupLevels"`
}

// A layout is what rows must agree with. Its zero value takes any table.
type layout struct {
	width   int
	columns []string
	levels  [][]string
}

func layoutOf(model *potential.Model) layout {
	return layout{model.Width(), model.Columns, listsOf(model.Levels()).inGo()}
}

// table reads a table, whose width and names must not contradict those wanted, if any are.
// Its levels get the numbers of the wanted ones, which bare rows are taken to have.
func (e *Engine) table(name string, a *tableArgument, want layout) (t *fit.Table, err error) {
	if a == nil || want.width == 0 && (a.Width == nil || *a.Width == 0 || *a.Width > fit.MaxColumns) {
		return nil, fmt.Errorf("%s must be a table, {rows: Float64Array, width: number}, of width 1 to %d", name, fit.MaxColumns)
	}
	t = &fit.Table{Width: int(or(a.Width, uint32(want.width))), Columns: a.Columns, Levels: a.Levels.inGo()}
	switch {
	case want.width > 0 && t.Width != want.width:
		return nil, fmt.Errorf("%s: the width is %d where %d is wanted", name, *a.Width, want.width)
	case t.Columns != nil && len(t.Columns) != t.Width:
		return nil, fmt.Errorf("%s: there are %d names for %d columns", name, len(t.Columns), t.Width)
	case t.Columns != nil && want.columns != nil && !slices.Equal(t.Columns, want.columns):
		return nil, fmt.Errorf("%s: the columns are %.40q where %.40q are wanted; readTable's option like puts them in order", name, t.Columns, want.columns)
	case a.Levels != nil && len(a.Levels) != t.Width:
		return nil, fmt.Errorf("%s: there are %d lists of levels for %d columns", name, len(a.Levels), t.Width)
	}
	if t.Rows, err = e.readFloats("rows", a.Rows); err != nil {
		return nil, err
	}
	if len(t.Rows)%t.Width != 0 {
		return nil, fmt.Errorf("%s: %d numbers do not make whole rows of %d", name, len(t.Rows), t.Width)
	}
	if a.Width == nil && a.Levels == nil {
		t.Levels = want.levels
	} else if want.width > 0 {
		if err := matchLevels(t, want.levels); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if a.Weights != nil {
		t.Weights, err = e.readFloats("weights", a.Weights)
	}
	return t, err
}

// matchLevels gives the levels of a table the numbers of those wanted that have the same names.
// The others are numbered on from there, and a cell that is no level becomes −1.
func matchLevels(t *fit.Table, want [][]string) error {
	for j := range t.Width {
		has, wanted := t.Levels != nil && t.Levels[j] != nil, want != nil && want[j] != nil
		if has != wanted {
			holds := map[bool]string{false: "numbers", true: "levels"}
			return fmt.Errorf("column %d has %s where %s are wanted; give the table its levels, or use readTable's option like", j+1, holds[has], holds[wanted])
		}
		if !has {
			continue
		}
		own, all, numbers := t.Levels[j], slices.Clone(want[j]), map[string]int{}
		for number, level := range all {
			numbers[level] = number
		}
		for _, level := range own {
			if _, known := numbers[level]; !known {
				numbers[level], all = len(all), append(all, level)
			}
		}
		for at := j; at < len(t.Rows); at += t.Width {
			if cell := t.Rows[at]; cell >= 0 && cell < float64(len(own)) && cell == math.Floor(cell) {
				t.Rows[at] = float64(numbers[own[int(cell)]])
			} else if !math.IsNaN(cell) {
				t.Rows[at] = -1
			}
		}
		t.Levels[j] = all
	}
	return nil
}

// levelLists are the levels of each column, with an empty list where Go has nil.
type levelLists [][]string

func listsOf(levels [][]string) (lists levelLists) {
	for _, names := range levels {
		labels := make([]string, len(names))
		for i, name := range names {
			labels[i] = table.LabelText(name) // JSON would make all stray bytes alike
		}
		lists = append(lists, labels)
	}
	return lists
}

// inGo returns the levels with nil for each empty list, or nil if all are empty.
func (lists levelLists) inGo() (levels [][]string) {
	if !slices.ContainsFunc(lists, func(names []string) bool { return len(names) > 0 }) {
		return nil
	}
	for _, names := range lists {
		levels = append(levels, append([]string(nil), names...))
	}
	return levels
}
