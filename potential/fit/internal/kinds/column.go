// Package kinds finds what kind of values each column of a table holds: a category, whole
// numbers, a bounded or skewed amount, spikes, or a sum of other columns. It also takes cells
// to the normal scores in which the mixture is fitted.
package kinds

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
)

// A Column is what the rows show of one column. Its Kind lacks the Probabilities, and its
// Map gives the scores of a standard normal law.
type Column struct {
	potential.Kind

	Category bool
	Shares   []float64 // of the rows, for each level or value, and last for the coordinate; nil if there are none
	Skewed   bool      // a map might suit it, though nothing calls for one

	Codes                []float64 // frequent values so far from all others that they must be error codes
	WildBelow, WildAbove float64   // a value beyond these is wild

	all, rest tally // the cells in use, and those that come from the coordinate
	pressed   bool  // they crowd against a bound
	hasStrays bool  // it is a category, and some rows have none of its levels
}

const (
	// leastRows must show a level or lie between two knots, so that a model holds no training row.
	leastRows = 3

	// A numeric column of at most mostCodes values is a category, if it has enough rows to learn
	// about each value alone: rowsPerCode times the square of their number.
	mostCodes, rowsPerCode = 25, 9

	// A column is coarse if two rows tie with more than this chance. Components could then
	// collapse on single values, so each value is spread over its step.
	coarseTies = 1e-3

	// Beyond these, a column is so unlike a Gaussian that a map is worth a trial.
	mostSkewness, mostKurtosis = 1.5, 7
)

// textColumn describes a category of text.
func textColumn(t tally, levels []string) (c Column) {
	c.Category, c.all = true, t.without(func(b bin) bool { return b.count < leastRows })
	if len(c.all) == 0 {
		return c
	}
	c.Levels, c.Shares = make([]string, int(c.all.last())+1), make([]float64, int(c.all.last())+1)
	_, total := c.all.totals()
	for _, b := range c.all {
		c.Levels[int(b.value)], c.Shares[int(b.value)] = levels[int(b.value)], b.weight/total
	}
	return c
}

// numericColumn describes a column of numbers, which are codes if the caller says so.
func numericColumn(t tally, codes bool) (c Column) {
	c.WildBelow, c.WildAbove = math.Inf(-1), math.Inf(1)
	if !codes {
		t = c.setAside(t)
	}
	frequent := t.without(func(b bin) bool { return b.count < leastRows })
	spikes := findSpikes(t)
	c.all, c.rest = t, t.without(func(b bin) bool { return slices.Contains(spikes, b) })
	rows, _ := t.totals()
	common, _ := frequent.totals()
	fewCodes := len(frequent) <= min(mostCodes, max(2, int(math.Sqrt(float64(rows)/rowsPerCode)))) && rows-common <= max(2, len(frequent)/2) && common > 3*(rows-common)
	if len(t) == 1 {
		frequent = t
	}
	if c.Category = codes || fewCodes || len(c.rest) < leastRows && len(spikes) > 0 || len(t) == 1; c.Category {
		c.all, c.rest, spikes, c.hasStrays = frequent, nil, frequent, len(frequent) < len(t)
	}
	if _, total := c.all.totals(); len(spikes) > 0 {
		c.Values = spikes.values()
		for _, b := range spikes {
			c.Shares = append(c.Shares, b.weight/total)
		}
		if _, rest := c.rest.totals(); !c.Category {
			c.Shares = append(c.Shares, rest/total)
		}
	}
	if !c.Category {
		c.Step = c.rest.step()
		c.findBounds()
		_, _, skewness, kurtosis := c.rest.moments()
		c.Skewed = math.Abs(skewness) > mostSkewness || kurtosis > mostKurtosis
	}
	return c
}

// setAside finds the error codes and the wild values of a column, and returns the others.
func (c *Column) setAside(t tally) tally {
	for found := true; found; {
		if found = isErrorCode(t, -1); found {
			c.Codes, t = append(c.Codes, t.first()), t[1:]
		} else if found = t[len(t)-1].count >= leastRows && isErrorCode(t.mirrored(), 1); found {
			c.Codes, t = append(c.Codes, t.last()), t[:len(t)-1]
		}
	}
	sorted := make([]float64, 0, len(t))
	for _, b := range t {
		for range b.distinct {
			sorted = append(sorted, b.value)
		}
	}
	low, high := framing.Fence(sorted)
	tame := t.without(func(b bin) bool { return b.value < low || b.value > high })
	_, all := t.totals()
	if _, kept := tame.totals(); kept < (1-framing.MostWild)*all {
		return t
	}
	c.WildBelow, c.WildAbove = low, high
	return tame
}

// isErrorCode reports whether the least value stands for an error, as −999 does: whether some
// rows have it, and it lies further from the others than twice their range. Most rows may have it
// only if it is from −9 down (on side −1); below a column that is never negative, that is also far enough.
// Zero is never a code, since an amount of nothing is common.
func isErrorCode(t tally, side int) bool {
	const leastOthers = 10 // different values, without which their range says little
	if len(t) <= leastOthers || t[0].count < leastRows || t.first() == 0 {
		return false
	}
	rows, _ := t.totals()
	code, next := t.first(), t[1].value
	return (2*t[0].count < rows || side < 0 && code <= -9) && (next-code > 2*(t.last()-next) || side < 0 && code <= -9 && next >= 0)
}

// findSpikes returns the values that far more rows have than the steps beside them.
func findSpikes(t tally) (spikes tally) {
	const (
		leastShare, atAnEnd  = 0.01, 0.002 // of the rows that lack the commonest value; a cap or a floor is known by its place too
		leastCount, standOut = 5, 4        // rows, and times the rows of a neighbouring step
		most                 = 32
		leastOnASparseGrid   = 20 // rows, from which the empty steps beside a value count as its neighbours
		beside               = 2  // values on each side
	)
	rows, _ := t.totals()
	rows -= slices.MaxFunc(t, func(a, b bin) int { return a.count - b.count }).count
	step := t.step()
	for i, b := range t {
		least := leastShare
		if i == 0 || i == len(t)-1 {
			least = atAnEnd
		}
		if b.count < leastCount || float64(b.count) < least*float64(rows) {
			continue
		}
		near := t[max(0, i-beside):min(len(t), i+beside+1)]
		others, _ := near.totals()
		steps := float64(len(near) - 1)
		if step > 0 && b.count >= leastOnASparseGrid {
			steps = (near.last() - near.first()) / step
		}
		if float64(b.count)*steps >= standOut*float64(others-b.count) {
			spikes = append(spikes, b)
		}
	}
	slices.SortStableFunc(spikes, func(a, b bin) int { return b.count - a.count })
	spikes = spikes[:min(most, len(spikes))]
	slices.SortFunc(spikes, func(a, b bin) int { return cmp.Compare(a.value, b.value) })
	return spikes
}

func (c *Column) findBounds() {
	// Shares and percentages have a ceiling, and correlations a floor too.
	var floors, ceilings []float64
	if low, high := c.rest.first(), c.rest.last(); low >= 0 {
		ceilings = []float64{-1, -100}
	} else if low >= -1 && high <= 1 {
		floors, ceilings = []float64{-1}, []float64{-1}
	}
	c.Low = c.lowerBound(c.all.first(), c.rest, floors)
	if c.High = c.lowerBound(-c.all.last(), c.rest.mirrored(), ceilings); c.High != nil {
		*c.High = 0 - *c.High
	}
}

// lowerBound returns the bound below the values that come from the coordinate, or nil. Values
// of one sign keep it. Any other bound must show: as a spike, as many ties at the least value,
// or as values that crowd against one of the usual numbers. spike is the least of all the values.
func (c *Column) lowerBound(spike float64, rest tally, usual []float64) *float64 {
	const leastTies = 10
	bound, least := math.Inf(-1), rest.first()
	// Under a Gaussian, this is where about one row in twenty thousand lies.
	first, tenth := rest.quantile(0.01), rest.quantile(0.1)
	reach := first - 1.5*(tenth-first)
	for _, at := range append(usual, 0) {
		if crowds := reach < at; least >= at && (crowds || at == 0) {
			bound, c.pressed = max(bound, at), c.pressed || crowds
		}
	}
	if spike < least {
		if c.Step > 0 {
			spike = min(least, (math.Floor(spike/c.Step+1e-9)+1)*c.Step)
		}
		bound = max(bound, spike)
	} else if len(rest) > 1 && rest[0].count >= leastTies && 2*rest[0].count >= rest[1].count {
		if bound, c.pressed = least, true; c.Step == 0 {
			bound -= (rest[1].value - least) / 2
		}
	}
	if math.IsInf(bound, 0) {
		return nil
	}
	if c.Step > 0 {
		bound = min(least, c.Multiple(bound))
	}
	return &bound
}

// NeedsMap reports whether the column has a spike, or crowds against a bound.
func (c *Column) NeedsMap() bool { return c.Continuous() && (c.pressed || len(c.Values) > 0) }

// Continuous reports whether the column has a coordinate.
func (c *Column) Continuous() bool { return !c.Category && c.Relation == nil }

// Latent reports whether a plain mixture would misdescribe the column, even with its draws rounded.
func (c *Column) Latent() bool {
	return c.Category && (len(c.Levels) > 0 || len(c.Values) > 1 || c.hasStrays) || c.NeedsMap() || c.Continuous() && c.rest.collision() > coarseTies || len(c.Codes) > 0
}

// Moments returns the mean and the standard deviation of the cells that come from the coordinate.
func (c *Column) Moments() (mean, deviation float64) {
	mean, deviation, _, _ = c.rest.moments()
	return mean, deviation
}

// AtTheEnd returns the kind that the end points of a bridge between two tables keep, without
// its Reach: the bounds that the values crowd against, whole numbers, and spikes.
func (c *Column) AtTheEnd() (k potential.Kind) {
	if len(c.all) < 2 {
		return k
	}
	if step := c.all.step(); step >= 1 {
		k.Step = step
	}
	if c.Category {
		if k.Low, k.High = new(c.all.first()), new(c.all.last()); k.Step == 0 {
			k.Values = c.Values
		}
		return k
	}
	if k.Values = c.Values; c.Low != nil && c.NeedsMap() {
		k.Low = new(min(*c.Low, c.all.first()))
	}
	if c.High != nil && c.NeedsMap() {
		k.High = new(max(*c.High, c.all.last()))
	}
	return k
}
