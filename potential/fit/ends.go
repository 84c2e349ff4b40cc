package fit

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
)

// keepEndKinds makes the end points of a bridge between two tables keep the target's bounds, whole
// numbers and spikes. A spike takes the end points nearest to it, as many as the target has there.
func (t *task) keepEndKinds(result *Result, target *Table) error {
	const mostReach = 0.5 // of the column's scale
	_, columns := glance(target, nil)
	all := make([]potential.Kind, len(columns))
	for j := range columns {
		all[j] = columns[j].AtTheEnd()
	}
	starts := t.source.raw.Resample(min(quickRows, max(t.source.size, quickRows/4)))
	ends := linalg.New(len(starts)/target.Width, target.Width)
	if slices.ContainsFunc(all, func(k potential.Kind) bool { return k.Values != nil }) {
		if err := result.Model.Transport(ends.Data, starts, t.stream); err != nil {
			return err
		}
	}
	for j := range all {
		k := &all[j]
		for i, value := range k.Values {
			away := make([]float64, ends.Rows)
			for row := range away {
				away[row] = math.Abs(k.Clamp(ends.At(row, j)) - value)
			}
			slices.Sort(away)
			reach := min(away[min(len(away)-1, int(columns[j].Shares[i]*float64(len(away))))], mostReach*t.frame.Scale[j])
			if columns[j].Category {
				reach = *k.High - *k.Low
			}
			k.Reach = append(k.Reach, reach)
		}
	}
	return result.setKinds(all)
}
