package api

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

type imputeOptions struct {
	Draws *uint32 `json:"draws"`
	Seed  *uint64 `json:"seed"`
}

func (e *Engine) impute(a use[imputeOptions]) (any, error) {
	model, t, n, err := a.open(e)
	if err != nil {
		return nil, err
	}
	draws := int(or(a.Options.Draws, 1))
	switch {
	case draws < 1 || draws > MaxValues:
		return nil, fmt.Errorf("draws must be from 1 to %d", MaxValues)
	case a.Options.Seed != nil && a.Options.Draws == nil:
		return nil, errors.New("seed has no effect without draws")
	}
	dst, err := allocate(n, int64(draws)*int64(t.Width))
	if err != nil {
		return nil, err
	}
	if a.Options.Draws == nil {
		err = model.Impute(dst, t.Rows)
	} else {
		repeated := make([]float64, 0, len(dst))
		for row := range slices.Chunk(t.Rows, t.Width) {
			repeated = append(repeated, slices.Repeat(row, draws)...)
		}
		err = model.ImputeDraws(dst, repeated, rng.New(or(a.Options.Seed, defaultSeed)))
	}
	if fault, ok := errors.AsType[*potential.RowError](err); ok {
		fault.Row /= draws
	}
	if err != nil {
		return nil, err
	}
	return object{"rows": e.array(dst), "width": t.Width, "columns": model.Columns, "levels": listsOf(t.Levels)}, nil
}

// conditionOn returns the law of a model's rows that have the given cells.
func conditionOn(model *potential.Model, cells map[string]any) (*potential.Conditional, error) {
	names, levels := slices.Clone(model.Columns), layoutOf(model).levels
	for j := len(names); j < model.Width(); j++ {
		names = append(names, fmt.Sprint("x", j+1))
	}
	given := slices.Repeat([]float64{math.NaN()}, model.Width())
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		j, err := find(name, names)
		if err != nil {
			return nil, fmt.Errorf("there is no column %w", err)
		}
		number, isNumber := cells[name].(float64)
		switch {
		case !math.IsNaN(given[j]):
			return nil, fmt.Errorf("%.40q is given twice", names[j])
		case levels != nil && levels[j] != nil:
			label := fmt.Sprint(cells[name])
			if isNumber {
				label = strconv.FormatFloat(number, 'f', -1, 64)
			}
			level, err := find(label, levels[j])
			if err != nil {
				return nil, fmt.Errorf("%.40q has no level %w", names[j], err)
			}
			number = float64(level)
		case !isNumber:
			return nil, fmt.Errorf("%.40q must be a number", names[j])
		}
		given[j] = number
	}
	law, err := model.Where(given)
	if fault, ok := errors.AsType[*potential.RowError](err); ok && fault.Column >= 0 {
		return nil, fmt.Errorf("column %.40q: %s", names[fault.Column], fault.Problem)
	}
	return law, err
}

// find returns the place of a name among the choices that are not empty. Letter case counts only if it must.
func find(name string, choices []string) (int, error) {
	const most = 100 // choices to list
	place := slices.Index(choices, name)
	if place < 0 {
		place = slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, name) })
	}
	if place < 0 || name == "" {
		listed := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return choice == "" })
		return 0, fmt.Errorf("%.40q; choose from %.40q", name, listed[:min(most, len(listed))])
	}
	return place, nil
}
