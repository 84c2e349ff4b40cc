package fit

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// newDetector returns a detector for some rows, without its quantiles. Its prototypes are k-means
// centres, and its variance is half the median squared distance of a row from the nearest.
// The constants were chosen by the mean AUC over 21 tables of ADBench, which is flat around them.
func (t *task) newDetector(model *potential.Model, train *rowset.Set, components int) (*potential.Detector, error) {
	const (
		least, most, perComponent = 64, 256, 4 // prototypes, so that they cost about what the mixture does
		mostEntries               = 1 << 16    // of all prototypes together
		rowsEach, mostRowsEach    = 5, 24
	)
	k := min(max(least, perComponent*components), most, max(4, mostEntries/model.Width()), max(1, train.Len()/rowsEach))
	rows, err := t.filled(model, train.Resample(min(max(train.Len(), t.target.size), mostRowsEach*k)))
	if err != nil {
		return nil, err
	}
	columns := linalg.View(rows, model.Width()).T()
	d := &potential.Detector{Center: make([]float64, columns.Rows), Scale: make([]float64, columns.Rows)}
	var standardised []float64
	for j := range columns.Rows {
		cells, n := columns.Row(j), float64(columns.Cols)
		if levels := model.Levels(); levels != nil && levels[j] != nil || slices.Contains(t.options.Categorical, j) || slices.Min(cells) == slices.Max(cells) {
			continue
		}
		d.Center[j] = kernel.Sum(cells) / n
		cells = linalg.Add(cells, -1, linalg.Scalar(len(cells), d.Center[j]).Data)
		if d.Scale[j] = math.Sqrt(linalg.Dot(cells, cells) / n); d.Scale[j] > 0 {
			standardised = append(standardised, linalg.Scale(1/d.Scale[j], cells)...)
		}
	}
	if standardised != nil {
		d.Prototypes, d.Shares, d.Variance = cluster.Prototypes(linalg.View(standardised, columns.Cols).T(), k)
	}
	return d, nil
}
