package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// heldOutRows are rows of the caller's, and a model that has not seen them.
type heldOutRows struct {
	model *potential.Model
	rows  *rowset.Set
}

// The held-out rows that set the tail probabilities: of a latent model, and of the rows with gaps of a plain one.
const latentTailRows, plainTailRows = 8000, 1000

// gapQuantiles returns the quantiles of held-out rows with a number of gaps each: for each quarter
// of the columns, from the given one on. A row keeps its own gaps as far as they go, and any
// more that it has are drawn.
func gapQuantiles(folds []heldOutRows, firstQuarter, most int, stream rng.Stream) (all []potential.Quantiles, err error) {
	width := folds[0].model.Width()
	var counts []int
	for quarter := firstQuarter; quarter < 4; quarter++ {
		if gaps := (quarter*width + 2) / 4; gaps < width && (gaps > 0 || quarter == 0) && !slices.Contains(counts, gaps) {
			counts = append(counts, gaps)
		}
	}
	found, random := make([][]float64, len(counts)), stream.Rand()
	for _, f := range folds {
		rows := f.rows.Resample(min(f.rows.Len(), most/len(folds)))
		masked := make([]float64, len(rows))
		if err := f.model.ImputeDraws(masked, rows, stream); err != nil {
			return nil, err
		}
		order := make([][]int, len(rows)/width) // in which each row's cells are taken out
		for i := range order {
			order[i] = random.Perm(width)
			slices.SortStableFunc(order[i], func(a, b int) int {
				return cmp.Compare(rows[i*width+a]*0, rows[i*width+b]*0) // NaN comes first
			})
		}
		for at, gaps := range counts {
			for i, columns := range order {
				for _, j := range columns[:gaps] {
					masked[i*width+j] = math.NaN()
				}
			}
			values := make([]float64, len(order))
			if err := f.model.Typicality(values, masked); err != nil {
				return nil, err
			}
			found[at] = append(found[at], values...)
		}
	}
	for at, gaps := range counts {
		if q := quantiles(found[at], nil); q != nil {
			q.Gaps = gaps
			all = append(all, *q)
		}
	}
	return all, nil
}

// quantiles keeps a few dozen of some weighted scores, more densely towards the low end. A new
// row falls below the i-th lowest of n with probability i/(n + 1). Weights may be nil.
func quantiles(scores, weights []float64) *potential.Quantiles {
	const ratio, step = 0.25, 0.025 // the most that a probability may be above the last: relatively, and at all
	if weights == nil {
		weights = linalg.Scalar(len(scores), 1).Data
	}
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	q, total := new(potential.Quantiles), kernel.Sum(weights)*(1+1/float64(len(scores)))
	below, next := 0.0, 0.0
	for rank, i := range order {
		below += weights[i]
		if p := below / total; p > 0 && (p >= next || rank == len(order)-1) {
			q.Probabilities, q.Scores = append(q.Probabilities, p), append(q.Scores, scores[i])
			next = p + min(ratio*p, step)
		}
	}
	if q.Validate() != nil {
		return nil
	}
	return q
}
