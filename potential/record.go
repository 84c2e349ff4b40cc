package potential

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
)

// CheckNames returns an error unless names is empty, or has a different name for each of width columns.
func CheckNames(names []string, width int) error {
	if len(names) > 0 && len(names) != width {
		return fmt.Errorf("has %d names for %d columns", len(names), width)
	}
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[name] {
			return fmt.Errorf("has the name %.40q twice", name)
		}
		seen[name] = true
	}
	return nil
}

// A Record is what a model remembers of its fit.
type Record struct {
	Rows       int     // rows of the target that were used
	SourceRows int     // rows of the source that were used, if there was one
	Objective  string  // "likelihood", "stationary" or "coupling"
	Loss       float64 // its final value, in nats a row; for likelihood, minus the mean score
	Iterations int
	Converged  bool
	Stop       string // why the optimiser stopped

	HeldOutLoss *float64   // the loss on rows left out while the size was chosen, if it was
	HeldOut     *Quantiles // the Typicality of those rows, for a model with a normal start

	// Detector, if there is one, joins HeldOut in setting the tail probabilities.
	Detector *Detector

	Growth *Growth // set if the source was relaxed
}

// Quantiles describe the law of the scores of new rows: the share Probabilities[i] of
// them lies below Scores[i]. Both ascend, and there are at least two of each.
type Quantiles struct {
	Probabilities, Scores []float64
	Gaps                  int // that each of those rows has
}

// Validate returns an error if the fields are not as described.
func (q *Quantiles) Validate() error {
	p, s := q.Probabilities, q.Scores
	if len(p) < 2 || len(p) != len(s) || !linalg.Finite(p...) || !linalg.Finite(s...) ||
		!slices.IsSorted(p) || !slices.IsSorted(s) || p[0] <= 0 || p[len(p)-1] > 1 {
		return errors.New("the held-out scores and their probabilities must be two ascending lists of one length, with probabilities in (0, 1]")
	}
	return nil
}

// Tail returns the share of new rows that score lower than score. It interpolates
// between the quantiles. Below the lowest it falls exponentially, at the mean rate of
// the lower half of them, and never faster than by a factor of e for each nat.
func (q *Quantiles) Tail(score float64) float64 {
	p, s := q.Probabilities, q.Scores
	switch {
	case !(score > s[0]):
		return math.Exp(q.logTail(score))
	case score > s[len(s)-1]:
		return 1
	}
	above, _ := slices.BinarySearch(s, score)
	return p[above-1] + (p[above]-p[above-1])*(score-s[above-1])/(s[above]-s[above-1])
}

// logTail returns the logarithm of Tail, however far out the score is.
func (q *Quantiles) logTail(score float64) float64 {
	p, s := q.Probabilities, q.Scores
	if score > s[0] {
		return math.Log(q.Tail(score))
	}
	middle := len(s) / 2
	return math.Log(p[0]) + (score-s[0])/max(1, (s[middle]-s[0])/(1e-9+math.Log(p[middle]/p[0])))
}
