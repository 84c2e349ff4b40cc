package kinds

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/normal"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// mostKnots bounds the knots of a map, and with them what a model can reveal of a column.
const mostKnots = 128

// A knot is a value, and the share of the rows below it.
type knot struct {
	value, share float64
	fixed        bool // it borders on a spike
}

// Knots describe the law of a column's coordinate.
type Knots struct {
	Values, Shares []float64
	Rows           int
}

// Knots returns a few points of the column's distribution function, such that straight lines
// between their normal scores follow the rest to well within its sampling error.
func (c *Column) Knots() Knots {
	const (
		tolerance = 0.15 // over the root of the rows; sampling alone gives about 0.9
		tailStep  = 0.25 // the most that a line may miss a normal score by
	)
	rows, _ := c.rest.totals()
	all := c.candidates(rows)
	if len(all) < 2 || all[0].share == all[len(all)-1].share {
		return c.knotsOfMoments(rows)
	}
	scores, chosen := make([]float64, len(all)), []int{0}
	for i, k := range all {
		if scores[i] = normal.Quantile(k.share); i > 0 && (k.fixed || i == len(all)-1) {
			chosen = append(chosen, i)
		}
	}
	allowed := make([]float64, len(all))
	for i, z := range scores {
		allowed[i] = min(tailStep, tolerance/math.Sqrt(float64(rows))/normal.Density(z))
	}
	for len(chosen) < mostKnots-2 {
		worst, place, most := 0, 0, 1.0
		for at := 1; at < len(chosen); at++ {
			lo, hi := chosen[at-1], chosen[at]
			slope := (scores[hi] - scores[lo]) / (all[hi].value - all[lo].value)
			for i := lo + 1; i < hi; i++ {
				if miss := math.Abs(scores[lo]+slope*(all[i].value-all[lo].value)-scores[i]) / allowed[i]; miss > most {
					worst, place, most = i, at, miss
				}
			}
		}
		if worst == 0 {
			break
		}
		chosen = slices.Insert(chosen, place, worst)
	}

	// Each segment gains a part of a row, so that only a spike's own step is never drawn.
	const spare = 0.25
	knots, added := Knots{Rows: rows}, 0.0
	for at, i := range chosen {
		if inner := at > 1 && at < len(chosen)-1; at > 0 && !(inner && all[i].fixed && all[i].value-knots.Values[at-1] < 1.5*c.Step && all[i].share == all[chosen[at-1]].share) {
			added += spare / float64(rows)
		}
		knots.Values, knots.Shares = append(knots.Values, all[i].value), append(knots.Shares, all[i].share+added)
	}
	knots.Shares = linalg.Scale(1/(1+added), knots.Shares)
	low, high := knots.outerKnot(0, 1, c.Low, c.Step), knots.outerKnot(len(chosen)-1, -1, c.High, c.Step)
	knots.Values, knots.Shares = slices.Concat([]float64{low.value}, knots.Values, []float64{high.value}), slices.Concat([]float64{low.share}, knots.Shares, []float64{high.share})
	return knots
}

// outerKnot returns one more knot beyond an end, from which inwards leads to the others. The outer
// segment sets the slope of a tail. This gives it the mean slope over the last unit of score,
// where the rows alone might give it that of one steep step.
func (k Knots) outerKnot(end, inwards int, bound *float64, step float64) knot {
	score, far := normal.Quantile(k.Shares[end]), end+inwards
	for far > 0 && far < len(k.Values)-1 && math.Abs(normal.Quantile(k.Shares[far])-score) < 1 {
		far += inwards
	}
	run, rise := k.Values[end]-k.Values[far], score-normal.Quantile(k.Shares[far])
	part := min(1, 0.25/math.Abs(rise))
	if bound != nil {
		part = min(part, (math.Abs(*bound-k.Values[end])+step/2)/math.Abs(run)/4)
	}
	return knot{value: k.Values[end] + part*run, share: normal.CDF(score + part*rise)}
}

// KnotsAmong returns the knots that some of the rows alone give to column j.
func (c Column) KnotsAmong(rows *rowset.Set, j int) Knots {
	if own := tallyOf(rows, j).without(func(b bin) bool { return c.Outcome(b.value) >= 0 }); len(own) > 1 {
		c.rest = own
	}
	return c.Knots()
}

// candidates returns the places where a knot may go: between two values that have enough rows
// to either side, and at both edges of the step of a frequent value or a spike.
func (c *Column) candidates(rows int) (all []knot) {
	const most = 2048
	_, total := c.rest.totals()
	between := max(leastRows, rows/most, min(20, int(math.Sqrt(float64(rows))/2)))
	behind, since, share, spikes := 0, 0, 0.0, c.Values
	add := func(value float64, fixed bool) {
		if n := len(all); n > 0 && value <= all[n-1].value+1e-6*c.Step {
			all[n-1].fixed = all[n-1].fixed || fixed
		} else if min(behind, rows-behind) >= leastRows && share < 1 {
			all, since = append(all, knot{value, share, fixed}), 0
		}
	}
	for i, b := range c.rest[:len(c.rest)-1] {
		behind, since, share = behind+b.count, since+b.count, share+b.weight/total
		next := c.rest[i+1]
		if c.Step > 0 && b.count >= between {
			add(b.value+c.Step/2, false)
		}
		for ; len(spikes) > 0 && spikes[0] < next.value; spikes = spikes[1:] {
			if spikes[0] > b.value && c.Step > 0 && spikes[0] == c.Multiple(spikes[0]) {
				add(spikes[0]-c.Step/2, true)
				add(spikes[0]+c.Step/2, true)
			}
		}
		// Towards the ends, knots may lie closer together.
		if middle := (b.value + next.value) / 2; c.Step > 0 && next.count >= between {
			add(next.value-c.Step/2, false)
		} else if since >= min(between, max(leastRows, min(behind, rows-behind)/2)) && middle > b.value && middle < next.value {
			add(middle, false)
		}
	}
	// The outer segments set the slopes of the tails, so they must hold rows.
	for len(all) > 1 && all[0].share == all[1].share {
		all = all[1:]
	}
	for n := len(all); n > 1 && all[n-1].share == all[n-2].share; n-- {
		all = all[:n-1]
	}
	return all
}

// knotsOfMoments serves a column of very few rows or values: its knots are a standard deviation
// from the mean, or halfway to a bound.
func (c *Column) knotsOfMoments(rows int) Knots {
	mean, deviation, _, _ := c.rest.moments()
	deviation = math.Hypot(deviation, c.Step/math.Sqrt(12))
	lo, hi := mean-deviation, mean+deviation
	if c.Low != nil {
		lo = max(lo, (mean+*c.Low-c.Step/2)/2)
	}
	if c.High != nil {
		hi = min(hi, (mean+*c.High+c.Step/2)/2)
	}
	return Knots{[]float64{lo, hi}, []float64{normal.CDF((lo - mean) / deviation), normal.CDF((hi - mean) / deviation)}, rows}
}

// Map returns the map under which a coordinate with the given law has the column's own.
func (k Knots) Map(law normal.Mixture) *potential.Map {
	m := &potential.Map{Values: k.Values, Scores: make([]float64, len(k.Values))}
	for i, share := range k.Shares {
		if i > 0 && share == k.Shares[i-1] {
			m.Scores[i] = m.Scores[i-1]
		} else if m.Scores[i] = law.Quantile(share * law.Mass); i > 0 { // the quantile is not exact
			m.Scores[i] = max(m.Scores[i], math.Nextafter(m.Scores[i-1]+1e-9*law.Parts[2], math.Inf(1)))
		}
	}
	return m
}

// Misses reports whether a law for the values themselves is further from the column's than chance would make it.
func (k Knots) Misses(law normal.Mixture) bool {
	const chance = 1.36 // the 5% point of the Kolmogorov–Smirnov distance, times the root of the rows
	for i, v := range k.Values {
		if below, _ := law.At(v); math.Abs(below/law.Mass-k.Shares[i]) > chance/math.Sqrt(float64(k.Rows)) {
			return true
		}
	}
	return false
}

// Encode returns a cell's outcome and its coordinate, which are −1 and NaN if it has none. Tied
// values own an interval of the coordinate, and the uniform level picks the place inside it.
func (c *Column) Encode(cell, level float64) (outcome int, z float64) {
	if outcome = c.Outcome(cell); outcome >= 0 || !c.Continuous() || math.IsNaN(cell) {
		return outcome, math.NaN()
	}
	outcome = len(c.Shares) - 1
	at, found := slices.BinarySearchFunc(c.rest, cell, func(b bin, v float64) int { return cmp.Compare(b.value, v) })
	if !found {
		return -1, math.NaN()
	}
	half := math.Inf(1)
	if at > 0 {
		half = (cell - c.rest[at-1].value) / 2
	}
	if at+1 < len(c.rest) {
		half = min(half, (c.rest[at+1].value-cell)/2)
	}
	if c.rest[at].distinct == 1 {
		half = c.Step / 2
	}
	if c.Map == nil {
		return outcome, cell + (2*level-1)*half
	}
	const far = 6 // scores, beyond which the distribution function has too few digits
	if z, _ = c.Coordinate(cell); half > 0 && math.Abs(z) < far {
		lo, _ := c.Coordinate(cell - half)
		hi, _ := c.Coordinate(cell + half)
		z = normal.Quantile((1-level)*normal.CDF(lo) + level*normal.CDF(hi))
	}
	return outcome, min(max(z, -far), far)
}
