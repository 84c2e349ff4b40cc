package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/potential"
)

// conditionOn returns the law of a model's rows under a condition such as A=1,B=text.
// Names and levels may hold commas and equals signs, so the text is matched against
// those of the model, and not split.
func conditionOn(model *potential.Model, text string) (*potential.Conditional, error) {
	names, levels := columnNames(model), model.Levels()
	given := slices.Repeat([]float64{math.NaN()}, model.Width())
	for text != "" {
		j, rest := cutChoice(text, names, "=")
		if j < 0 {
			name, _, _ := strings.Cut(text, "=")
			return nil, fmt.Errorf("there is no column %.40q; write NAME=VALUE, with one of %s", name, listChoices(names))
		}
		if !math.IsNaN(given[j]) {
			return nil, fmt.Errorf("%.40q is given twice", names[j])
		}
		value, next, _ := strings.Cut(rest, ",")
		var err error
		if levels != nil && levels[j] != nil {
			var level int
			if level, next = cutChoice(rest+",", levels[j], ","); level < 0 {
				return nil, fmt.Errorf("%.40q has no level %.40q; give one of %s", names[j], value, listChoices(levels[j]))
			}
			given[j], next = float64(level), strings.TrimSuffix(next, ",")
		} else if given[j], err = anyNumber.parse(value); err != nil {
			return nil, fmt.Errorf("%.40q cannot be %.40q: %w", names[j], value, err)
		}
		text = next
	}
	law, err := model.Where(given)
	if fault, ok := errors.AsType[*potential.RowError](err); ok && fault.Column >= 0 {
		return nil, fmt.Errorf("column %.40q: %s", names[fault.Column], fault.Problem)
	} else if ok {
		return nil, errors.New(fault.Problem)
	}
	return law, err
}

// cutChoice finds the longest choice that starts text and is followed by a mark, and returns
// its index, or −1, and what follows the mark. Letter case counts only between equally long ones.
func cutChoice(text string, choices []string, mark string) (found int, rest string) {
	text, found = strings.TrimSpace(text), -1
	for k, choice := range choices {
		if choice == "" || len(choice) > len(text) || !strings.EqualFold(text[:len(choice)], choice) {
			continue
		}
		after, marked := strings.CutPrefix(strings.TrimSpace(text[len(choice):]), mark)
		if marked && (found < 0 || len(choice) > len(choices[found]) || len(choice) == len(choices[found]) && strings.HasPrefix(text, choice)) {
			found, rest = k, after
		}
	}
	return found, rest
}

// listChoices quotes the choices that are not empty.
func listChoices(choices []string) string {
	const most = 100 // which fill a screen
	return firstOf(most, "%q", slices.DeleteFunc(slices.Clone(choices), func(s string) bool { return s == "" }))
}

// columnNames returns the names under which a model's columns are written.
func columnNames(model *potential.Model) []string {
	names := slices.Clone(model.Columns)
	for j := len(names); j < model.Width(); j++ {
		names = append(names, fmt.Sprint("x", j+1))
	}
	return names
}
