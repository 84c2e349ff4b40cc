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

// heldOutRows are rows that a fold held out, and a model that was fitted to its others.
type heldOutRows struct {
	model       *potential.Model
	held, train *rowset.Set
}

// The most held-out rows that set the tail probabilities. Rows with gaps cost more, and get
// fewer where the fit is quick or integrating them out would take over gapWork multiply-adds.
const (
	tailRows, quickGapRows, leastGapRows = 6000, 1000, 200
	gapWork                              = 1 << 27
)

// addDetector gives a record its detector, and the quantiles of its folds' typicalities unless
// it has them. all is the rows of the final model.
func (t *task) addDetector(record *potential.Record, folds []heldOutRows, all *rowset.Set, components int) error {
	model := folds[0].model
	counts, gapRows := gapCounts(model.Width()), tailRows
	if !model.Latent() {
		gapRows = quickGapRows
	}
	v := model.Bridge().Mixture()
	if gapRows = min(gapRows, gapWork/(1+v.Parameters()*(1+v.Parameters()/len(v)/v.Dim()/8))); gapRows < leastGapRows {
		counts = counts[:1] // the tail of a row with gaps then errs on the high side
	}
	final := &potential.Detector{}
	typicalities, closenesses := make([][]float64, len(counts)), make([][]float64, len(counts))
	for _, f := range folds {
		detector, err := t.newDetector(f.model, f.train, components)
		if err != nil {
			return err
		}
		rows := f.held.Resample(min(max(f.held.Len(), t.target.size/mostFolds), tailRows/len(folds)))
		masked, err := t.filled(f.model, rows)
		if err != nil {
			return err
		}
		for at, gaps := range counts {
			if at == 1 {
				rows, masked = thinned(rows, model.Width(), gapRows/len(folds)), thinned(masked, model.Width(), gapRows/len(folds))
			}
			mask(masked, rows, model.Width(), gaps, t.stream)
			a, b := make([]float64, len(masked)/model.Width()), make([]float64, len(masked)/model.Width())
			if err := f.model.Typicality(a, masked); err != nil {
				return err
			}
			detector.Closeness(b, masked)
			typicalities[at], closenesses[at] = append(typicalities[at], a...), append(closenesses[at], b...)
		}
		final = detector
	}
	if len(folds) > 1 { // the rows are few, so use them all
		var err error
		if final, err = t.newDetector(model, all, components); err != nil {
			return err
		}
	}

	trial := potential.Record{HeldOut: cmp.Or(record.HeldOut, quantiles(typicalities[0], nil)), Detector: final}
	if q := quantiles(slices.DeleteFunc(slices.Clone(closenesses[0]), math.IsNaN), nil); q != nil {
		final.Closenesses = *q
	} else {
		final.Prototypes, final.Shares, final.Scale = nil, nil, make([]float64, model.Width())
	}
	for at := 0; at < len(counts) && trial.HeldOut != nil; at++ {
		ranks := typicalities[at]
		for i := range ranks {
			ranks[i] = trial.Rank(ranks[i], closenesses[at][i])
		}
		if q := quantiles(ranks, nil); q != nil {
			q.Gaps = counts[at]
			final.Ranks = append(final.Ranks, *q)
		}
	}
	if record.HeldOut = trial.HeldOut; final.Validate(model.Width()) == nil {
		record.Detector = final
	}
	return nil
}

// gapCounts returns 0, and the number of gaps in each further quarter of the columns.
func gapCounts(width int) []int {
	counts := []int{0}
	for quarter := 1; quarter < 4; quarter++ {
		counts = append(counts, min(width-1, (quarter*width+2)/4))
	}
	return slices.Compact(counts)
}

// filled returns rows with a draw in each gap.
func (t *task) filled(model *potential.Model, rows []float64) ([]float64, error) {
	filled := slices.Clone(rows)
	if !math.IsNaN(kernel.Sum(rows)) {
		return filled, nil
	}
	return filled, model.ImputeDraws(filled, rows, t.stream)
}

// thinned returns at most n of some rows, evenly spread.
func thinned(rows []float64, width, n int) []float64 {
	all := rowset.New(linalg.View(rows, width), nil)
	return all.Resample(min(n, all.Len()))
}

// mask takes cells out of each row of dst until it has so many gaps. It starts with those that the
// same row of the original lacks, since what stands there was only drawn.
func mask(dst, original []float64, width, gaps int, stream rng.Stream) {
	random := stream.Fork(uint64(gaps)).Rand()
	for lo := 0; lo < len(dst) && gaps > 0; lo += width {
		row, wanted := dst[lo:lo+width], gaps
		for _, cell := range row {
			if math.IsNaN(cell) {
				wanted--
			}
		}
		order := random.Perm(width)
		for _, drawn := range []bool{true, false} {
			for _, j := range order {
				if wanted > 0 && !math.IsNaN(row[j]) && math.IsNaN(original[lo+j]) == drawn {
					row[j], wanted = math.NaN(), wanted-1
				}
			}
		}
	}
}

// quantiles keeps a few dozen of some weighted scores, more densely towards the low end. A new
// row falls below the i-th lowest of n with probability i/(n + 1). Scores that tie all get the
// probability of the last, so that no common row passes for a rare one. Weights may be nil.
func quantiles(scores, weights []float64) *potential.Quantiles {
	const ratio, step = 0.25, 0.025 // the most that a probability may be above the last: relatively, and at all
	const tie = 1e-6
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
		last := rank == len(order)-1
		if p := below / total; p > 0 && (last || p >= next && scores[order[rank+1]] > scores[i]+tie) {
			q.Probabilities, q.Scores = append(q.Probabilities, p), append(q.Scores, scores[i])
			next = p + min(ratio*p, step)
		}
	}
	if len(q.Scores) == 1 { // all tie
		q.Probabilities, q.Scores = []float64{q.Probabilities[0] / math.E, q.Probabilities[0]}, []float64{q.Scores[0] - 1, q.Scores[0]}
	}
	if q.Validate() != nil {
		return nil
	}
	return q
}
