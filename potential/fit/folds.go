package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

const (
	mostFolds      = 5    // each of which holds out a fifth of the rows
	wantedHeldOut  = 1000 // rows, which are enough to choose a size by
	leastToHoldOut = 10   // different rows, below which a table is not divided

	// Rows that depend on their neighbours are held out in this many runs, dealt among the
	// folds. A tenth at each end of a run is left out, since it borders on training rows.
	runs, runMargin = 20, 0.1
)

// A fold divides the sample of one side into rows to train on and rows held out.
type fold struct {
	train, held       *rowset.Set
	rawTrain, rawHeld *rowset.Set // the same rows, in the caller's table
}

// A validation holds the folds of one side. The rows that they hold out are disjoint.
type validation struct {
	folds   []fold
	weights []float64 // of the held-out rows, fold after fold; they add up to 1
	run     int       // how many of those in a row have errors that are not independent
}

// divisible reports whether holding rows out can tell how a model does on new ones.
func (s *side) divisible() bool { return !s.discrete && s.sample.Len() >= leastToHoldOut }

// undivided returns folds that train on every row, and are judged on them too.
func (s *side) undivided(count int) validation {
	v := newValidation(slices.Repeat([]fold{{s.sample, s.sample, s.raw, s.raw}}, count), false)
	v.run = len(v.weights)
	return v
}

// divide returns folds of evenly spread rows from a phase on, or folds of runs.
func (s *side) divide(count int, phase float64, inRuns bool) validation {
	if !s.divisible() {
		return s.undivided(count)
	}
	folds := make([]fold, count)
	for i := range folds {
		divide := func(rows *rowset.Set) (train, held *rowset.Set) {
			if inRuns {
				return divideInRuns(rows, i)
			}
			from := phase + float64(i)/mostFolds
			return rows.Arc(from+1.0/mostFolds, 1-1.0/mostFolds), rows.Arc(from, 1.0/mostFolds)
		}
		f := &folds[i]
		f.train, f.held = divide(s.sample)
		f.rawTrain, f.rawHeld = divide(s.raw)
	}
	v := newValidation(folds, true)
	if inRuns {
		v.run = (len(v.weights) + runs - 1) / runs
	}
	return v
}

func divideInRuns(rows *rowset.Set, fold int) (train, held *rowset.Set) {
	locate := func(place int) (own bool, along float64) {
		run, along := math.Modf((float64(place) + 0.5) * runs / float64(rows.Len()))
		return int(run)%mostFolds == fold, along
	}
	train = rows.Where(func(place int) bool { own, _ := locate(place); return !own })
	held = rows.Where(func(place int) bool {
		own, along := locate(place)
		return own && along > runMargin && along < 1-runMargin
	})
	return train, held
}

func newValidation(folds []fold, dropStrays bool) validation {
	// A stray row or two would decide every comparison, by how badly each model misses them.
	// They are those whose squared distance is beyond what a Gaussian could ever give.
	const strays, amongAtLeast = 2, 20
	v := validation{folds: folds, run: 1}
	var distances []float64
	for _, f := range folds {
		for i := range f.held.Len() {
			v.weights = append(v.weights, f.held.Weight(i))
		}
		if dropStrays {
			distances = append(distances, f.squaredDistances()...)
		}
	}
	for i := 0; i < strays && len(distances) > amongAtLeast; i++ {
		at := slices.Index(distances, slices.MaxFunc(distances, cmp.Compare)) // which passes over NaN
		if at >= 0 && distances[at] > 100+10*float64(folds[0].held.Dim()) {
			v.weights[at], distances[at] = 0, 0
		}
	}
	v.weights = linalg.Scale(1/kernel.Sum(v.weights), v.weights)
	return v
}

// squaredDistances returns how far each held-out row is from the others, in their standard deviations.
func (f fold) squaredDistances() []float64 {
	mean, spread := f.train.Moments(forms.Diagonal).Spread()
	for i, v := range spread.Data {
		spread.Data[i] = 2 / max(v, 1e-280)
	}
	layout := forms.LayoutOf(spread)
	return f.held.LogSums(layout, layout.Table(1, func(int) forms.Quadratic { return forms.About(mean, spread, 0) }))
}

// variance returns the sampling variance of the weighted mean of a value for each held-out row.
func (v *validation) variance(values []float64) (variance float64) {
	mean, sum := linalg.Dot(v.weights, values), 0.0
	for i, w := range v.weights {
		if sum += w * (values[i] - mean); (i+1)%v.run == 0 || i == len(values)-1 {
			variance, sum = variance+sum*sum, 0
		}
	}
	return variance
}
