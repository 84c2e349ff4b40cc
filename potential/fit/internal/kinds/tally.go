package kinds

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// A tally holds the different values of a column in ascending order, without its gaps.
type tally []bin

// A bin is one value, with the number and the weight of the rows that have it.
type bin struct {
	value, weight float64
	count         int // in which a row of three times the usual weight is three
	distinct      int
}

func tallyOf(rows *rowset.Set, column int) tally {
	var t tally
	if rows.Weights == nil { // bare numbers sort several times as fast
		values := make([]float64, rows.Len())
		for i := range values {
			values[i] = rows.Table.At(rows.Row(i), column)
		}
		slices.Sort(values)
		t = slices.Grow(t, len(slices.Compact(slices.Clone(values))))
		for _, v := range values {
			t = t.add(bin{v, 1, 1, 1})
		}
		return t
	}
	all, usual := make(tally, rows.Len()), slices.Sorted(slices.Values(rows.Weights))[rows.Len()/2]
	for i := range all {
		all[i] = bin{rows.Table.At(rows.Row(i), column), rows.Weight(i) * rows.Unit, int(min(max(1, rows.Weight(i)/usual+1e-9), float64(rows.Len()))), 1}
	}
	slices.SortStableFunc(all, func(a, b bin) int { return cmp.Compare(a.value, b.value) })
	for _, b := range all {
		t = t.add(b)
	}
	return t
}

func (t tally) add(b bin) tally {
	switch last := len(t) - 1; {
	case math.IsNaN(b.value):
	case last >= 0 && t[last].value == b.value:
		t[last] = bin{t[last].value, t[last].weight + b.weight, t[last].count + b.count, t[last].distinct + b.distinct}
	default:
		t = append(t, bin{b.value + 0, b.weight, b.count, b.distinct}) // adding 0 turns −0 into 0
	}
	return t
}

func (t tally) totals() (count int, weight float64) {
	for _, b := range t {
		count, weight = count+b.count, weight+b.weight
	}
	return count, weight
}

func (t tally) first() float64 { return t[0].value }
func (t tally) last() float64  { return t[len(t)-1].value }

// without returns the bins that drop does not pick.
func (t tally) without(drop func(b bin) bool) (kept tally) {
	if !slices.ContainsFunc(t, drop) {
		return t
	}
	for _, b := range t {
		if !drop(b) {
			kept = append(kept, b)
		}
	}
	return kept
}

// mirrored returns the tally of minus the values, so that one rule serves both ends.
func (t tally) mirrored() tally {
	m := slices.Clone(t)
	slices.Reverse(m)
	for i := range m {
		m[i].value = -m[i].value
	}
	return m
}

func (t tally) values() []float64 {
	values := make([]float64, len(t))
	for i, b := range t {
		values[i] = b.value
	}
	return values
}

// quantile returns the first value by which a share of the weight has been passed.
func (t tally) quantile(share float64) float64 {
	_, total := t.totals()
	left := share * total
	for _, b := range t {
		if left -= b.weight; left < 0 {
			return b.value
		}
	}
	return t.last()
}

// moments returns the mean, the standard deviation, the skewness and the kurtosis.
func (t tally) moments() (mean, deviation, skewness, kurtosis float64) {
	_, total := t.totals()
	for _, b := range t {
		mean += b.weight / total * b.value
	}
	for _, b := range t {
		deviation += b.weight / total * (b.value - mean) * (b.value - mean)
	}
	deviation = math.Sqrt(deviation)
	for _, b := range t {
		z := (b.value - mean) / deviation
		skewness, kurtosis = skewness+b.weight/total*z*z*z, kurtosis+b.weight/total*z*z*z*z
	}
	return mean, deviation, skewness, kurtosis
}

// collision returns the chance that two different rows have the same value.
func (t tally) collision() (chance float64) {
	n := 0
	for _, b := range t {
		n, chance = n+b.distinct, chance+float64(b.distinct)*float64(b.distinct-1)
	}
	return chance / max(1, float64(n)*float64(n-1))
}

// step returns the coarsest whole number, or one over a whole number, that every value is a
// multiple of. It is 0 unless the values have few decimals.
func (t tally) step() float64 {
	const mostDecimals, mostDigits = 8, 1e13
	const leastForMultiples = 10 // fewer values could share a factor by chance
	for parts := 1.0; parts <= math.Pow10(mostDecimals) && max(-t.first(), t.last())*parts < mostDigits; parts *= 10 {
		if slices.ContainsFunc(t, func(b bin) bool { return math.Round(b.value*parts)/parts != b.value }) {
			continue
		}
		factor := int64(0)
		for _, b := range t {
			for other := int64(math.Abs(math.Round(b.value * parts))); other != 0 && factor != 1; {
				factor, other = other, factor%other
			}
		}
		if len(t) < leastForMultiples || parts > 1 && int64(parts)%factor != 0 {
			factor = 1
		}
		return float64(factor) / parts
	}
	return 0
}
