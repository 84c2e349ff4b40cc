package journey

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// mostLabels catches a column of measurements or ids that is given for one of labels.
const mostLabels = 1000

// Labels takes a column of numbers or, if there are levels, of indexes into those. It returns its
// different labels in sorted order, and the place among them of each cell, which is −1 for a gap.
func Labels(cells []float64, levels []string) (names []string, places []int, err error) {
	distinct := slices.DeleteFunc(slices.Clone(cells), math.IsNaN)
	slices.Sort(distinct)
	if distinct = slices.Compact(distinct); len(distinct) > mostLabels {
		return nil, nil, fmt.Errorf("there are %d different labels, and the limit is %d", len(distinct), mostLabels)
	}
	name := make(map[float64]string)
	for _, cell := range distinct {
		switch {
		case levels == nil:
			name[cell] = strconv.FormatFloat(cell, 'g', -1, 64)
		case cell >= 0 && cell < float64(len(levels)):
			name[cell] = levels[int(cell)]
		default:
			return nil, nil, fmt.Errorf("%g is not the number of one of the %d levels", cell, len(levels))
		}
		names = append(names, name[cell])
	}
	if levels != nil {
		slices.Sort(names)
	}
	for _, cell := range cells {
		place := -1
		if !math.IsNaN(cell) {
			place = slices.Index(names, name[cell])
		}
		places = append(places, place)
	}
	return names, places, nil
}
