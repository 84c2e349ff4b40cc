package potential

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A Kind describes a column that is not a plain real number. The zero Kind is plain.
//
// In a row, a gap is NaN, and a category of text is the number of its level. A numeric
// column has a coordinate in the frame, unless it is a category or follows from a relation.
type Kind struct {
	// Levels names the levels of a category of text. An empty name is a number that is not in use.
	Levels []string

	// Values are the numbers that have a probability of their own, in ascending order: all
	// the codes of a numeric category, or the spikes of a column, such as its zeros.
	Values []float64

	// Probabilities has a row for each component, with an entry for each level or value. If
	// the column has a coordinate, a last entry is the probability that the cell comes from that.
	Probabilities [][]float64

	// Reach takes the place of Probabilities in a bridge between two tables. An end point that
	// is within Reach[i] of Values[i] becomes that value.
	Reach []float64

	Step      float64  // if not 0, the coordinate gives multiples of this: a whole number, or one over a whole number
	Low, High *float64 // if not nil, it gives no value beyond these

	Map      *Map      // takes values to the coordinate; nil leaves them as they are
	Relation *Relation // if set, the column follows from others
}

// outcomes returns the number of levels or values.
func (k *Kind) outcomes() int { return len(k.Levels) + len(k.Values) }

// names returns the levels that are in use.
func (k *Kind) names() []string {
	return slices.DeleteFunc(slices.Clone(k.Levels), func(name string) bool { return name == "" })
}

// IsCategory reports whether every cell is one of the Levels or Values.
func (k *Kind) IsCategory() bool {
	return len(k.Probabilities) > 0 && len(k.Probabilities[0]) == k.outcomes()
}

// HasCoordinate reports whether the column has a place in the frame.
func (k *Kind) HasCoordinate() bool { return !k.IsCategory() && k.Relation == nil }

// String describes the kind for a report, as in "whole numbers; mapped; often exactly 0".
func (k Kind) String() string {
	numbers := func(values ...float64) string {
		words := make([]string, len(values))
		for i, v := range values {
			words[i] = strconv.FormatFloat(v, 'g', 10, 64)
		}
		return strings.Join(words, ", ")
	}
	words := []string{"real numbers"}
	switch levels := len(k.Values) + len(k.names()); {
	case k.IsCategory() && levels == 1:
		return "constant"
	case k.IsCategory():
		return fmt.Sprintf("category of %d levels", levels)
	case k.Relation != nil:
		return "follows from other columns"
	case k.Step == 1:
		words[0] = "whole numbers"
	case k.Step > 0:
		words[0] = "multiples of " + numbers(k.Step)
	}
	if k.Map != nil {
		words = append(words, "mapped")
	}
	if k.Low != nil {
		words = append(words, "at least "+numbers(slices.Min(slices.Concat(k.Values, []float64{*k.Low}))))
	}
	if k.High != nil {
		words = append(words, "at most "+numbers(slices.Max(slices.Concat(k.Values, []float64{*k.High}))))
	}
	if n := len(k.Values); n > 5 {
		words = append(words, fmt.Sprintf("often exactly %s or one of %d more", numbers(k.Values[0]), n-1))
	} else if n > 0 {
		words = append(words, "often exactly "+numbers(k.Values...))
	}
	return strings.Join(words, "; ")
}

// validate checks a kind among those of a model with the given number of components.
func (k *Kind) validate(all []Kind, components int) error {
	low, high := k.bounds()
	names := k.names()
	switch inverse := 1 / k.Step; {
	case len(k.Levels) > 0 && (len(k.Values) > 0 || !k.IsCategory()):
		return errors.New("levels need a probability each, and go with no values")
	case CheckNames(names, len(names)) != nil:
		return fmt.Errorf("levels: %w", CheckNames(names, len(names)))
	case !ascends(k.Values):
		return errors.New("the values must be finite, and must ascend")
	case len(k.Probabilities) > 0 && (len(k.Probabilities) != components || k.outcomes() == 0 || len(k.Reach) > 0 || k.Relation != nil):
		return fmt.Errorf("probabilities need levels or values, a row for each of the %d components, and no reach or relation", components)
	case len(k.Probabilities) == 0 && (len(k.Reach) != len(k.Values) || slices.ContainsFunc(k.Reach, func(r float64) bool { return !(r >= 0 && r <= math.MaxFloat64) })):
		return errors.New("values need probabilities, or else a finite reach each")
	case k.Step != 0 && !(k.Step > 0 && linalg.Finite(k.Step, inverse) && (k.Step == math.Round(k.Step) || inverse > 1 && math.Abs(inverse/math.Round(inverse)-1) < 1e-12)):
		return fmt.Errorf("the step is %g; it must be a whole number, or one over a whole number", k.Step)
	case !(low <= high) || k.Low != nil && !linalg.Finite(low) || k.High != nil && !linalg.Finite(high):
		return fmt.Errorf("the bounds are %g and %g; they must be finite, and in order", low, high)
	case k.Map != nil && !k.HasCoordinate():
		return errors.New("a category or a relation takes no map")
	}
	for i, row := range k.Probabilities {
		if n := len(row); n != len(k.Probabilities[0]) || n < k.outcomes() || n > k.outcomes()+1 || !(slices.Min(row) >= 0 && math.Abs(kernel.Sum(row)-1) < 1e-3) {
			return fmt.Errorf("row %d of the probabilities must have an entry for each level or value, and add up to 1", i+1)
		}
	}
	if k.Map != nil {
		return k.Map.validate(low-k.Step/2, high+k.Step/2)
	}
	if r := k.Relation; r != nil {
		unfit := func(j int) bool { return j < 0 || j >= len(all) || all[j].Relation != nil || len(all[j].Levels) > 0 }
		if len(r.Columns) != len(r.Coefficients) || slices.ContainsFunc(r.Columns, unfit) || slices.Contains(r.Coefficients, 0) ||
			!linalg.Finite(r.Coefficients...) || !linalg.Finite(r.Constant, r.Tolerance) || r.Tolerance < 0 {
			return errors.New("a relation needs numeric columns that have no relation of their own, each with a finite coefficient other than 0, and a tolerance of 0 or more")
		}
	}
	return nil
}

// ascends reports whether x is finite, with each entry above the last.
func ascends(x []float64) bool {
	return linalg.Finite(x...) && slices.IsSorted(x) && len(slices.Compact(slices.Clone(x))) == len(x)
}

// bounds returns Low and High, with infinities for those that are not set.
func (k *Kind) bounds() (low, high float64) {
	if low, high = math.Inf(-1), math.Inf(1); k.Low != nil {
		low = *k.Low
	}
	if k.High != nil {
		high = *k.High
	}
	return low, high
}

// Outcome returns the place of a cell among the levels or values, or −1.
func (k *Kind) Outcome(cell float64) int {
	if i := int(cell); cell >= 0 && cell < float64(len(k.Levels)) && float64(i) == cell && k.Levels[i] != "" {
		return i
	}
	if i, found := slices.BinarySearch(k.Values, cell); found {
		return i
	}
	return -1
}

// cell is the inverse of Outcome.
func (k *Kind) cell(outcome int) float64 {
	if len(k.Levels) > 0 {
		return float64(outcome)
	}
	return k.Values[outcome]
}

// Coordinate returns the entry that a value has in a row of the frame, and the slope of that
// function. It is infinite at and beyond the bounds, which lie half a step outside Low and High.
func (k *Kind) Coordinate(value float64) (z, slope float64) {
	low, high := k.bounds()
	switch low, high = low-k.Step/2, high+k.Step/2; {
	case value <= low:
		return math.Inf(-1), 1
	case value >= high:
		return math.Inf(1), 1
	case k.Map == nil:
		return value, 1
	}
	return k.Map.score(value, low, high)
}

// value is the inverse of Coordinate, followed by round.
func (k *Kind) value(z float64) float64 {
	if low, high := k.bounds(); k.Map != nil {
		z = k.Map.value(z, low-k.Step/2, high+k.Step/2)
	}
	return k.round(z)
}

// round returns the multiple of Step within the bounds that is nearest to x.
func (k *Kind) round(x float64) float64 { return k.Clamp(k.Multiple(x)) }

// Clamp returns the value within Low and High that is nearest to x.
func (k *Kind) Clamp(x float64) float64 {
	low, high := k.bounds()
	return min(max(x, low), high)
}

// Multiple returns the multiple of Step that is nearest to x, or x if there is no step.
func (k *Kind) Multiple(x float64) float64 {
	switch {
	case k.Step == 0:
		return x
	case k.Step >= 1:
		return math.RoundToEven(x/k.Step)*k.Step + 0 // adding 0 turns −0 into 0
	}
	parts := math.RoundToEven(1 / k.Step) // dividing by it gives the shortest digits
	return math.RoundToEven(x*parts)/parts + 0
}

// snap returns the value that an end point of a bridge between two tables becomes.
func (k *Kind) snap(x float64) float64 {
	x = k.Clamp(x)
	snapped, least := k.round(x), math.Inf(1)
	for i, reach := range k.Reach {
		if away := math.Abs(x - k.Values[i]); away <= reach && away < least {
			snapped, least = k.Values[i], away
		}
	}
	return snapped
}
