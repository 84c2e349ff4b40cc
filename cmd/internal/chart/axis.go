package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// An Axis says how to draw one coordinate.
type Axis struct {
	Label    string
	Log      bool
	Min, Max float64 // the range, which runs backwards if Min is larger; if they are equal, it fits the layers

	Dates bool     // the values are seconds since 1970, in UTC
	Names []string // in place of numbers, the labels of 0, 1, 2, …
}

// A span is the values that a layer puts on an axis.
type span struct {
	values []float64
	flush  bool // the axis may end right at them, with no margin
}

// Bulk returns the range of the finite values, without a few that are so wild that the
// others would shrink to a dot beside them. It is (+Inf, −Inf) if there are none.
func Bulk(values []float64) (low, high float64) {
	sorted := slices.DeleteFunc(thin(values, 20_000), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	if len(sorted) == 0 {
		return math.Inf(1), math.Inf(-1)
	}
	slices.Sort(sorted)
	first, last := 0, len(sorted)-1
	if few := (len(sorted) + 180) / 200; sorted[few] < sorted[last-few] {
		low, high = sorted[few], sorted[last-few]
		for sorted[first] < low-3*(high-low) {
			first++
		}
		for sorted[last] > high+3*(high-low) {
			last--
		}
	}
	return sorted[first], sorted[last]
}

func bulk(values []float64) span {
	low, high := Bulk(values)
	return span{values: []float64{low, high}}
}

// thin returns a copy of at most n of the values: one from each of n equal runs, at a
// place that varies so as not to fall in step with a period of the data.
func thin(values []float64, n int) []float64 {
	if len(values) <= n {
		return slices.Clone(values)
	}
	kept := make([]float64, n)
	for i := range kept {
		lo, hi := int64(i)*int64(len(values))/int64(n), int64(i+1)*int64(len(values))/int64(n)
		_, within := math.Modf(float64(i) * math.Phi)
		kept[i] = values[lo+int64(within*float64(hi-lo))]
	}
	return kept
}

// A scale maps the range of an axis onto pixels.
type scale struct {
	log       bool
	low, high float64 // the range, or its logarithm to base 10
	from, to  float64 // the pixels of low and high
	across    bool    // it is horizontal
	dates     bool
	names     []string
}

func newScale(a Axis, spans []span, from, to float64) scale {
	if a.Min != a.Max {
		spans = []span{{[]float64{a.Min, a.Max}, true}}
	}
	s := scale{log: a.Log, from: from, to: to, across: from < to, dates: a.Dates, names: a.Names}
	if a.Min > a.Max {
		s.from, s.to = to, from
	}
	cover := func(room float64) {
		s.low, s.high = math.Inf(1), math.Inf(-1)
		for _, span := range spans {
			for _, v := range span.values {
				if v = s.transform(v); math.IsNaN(v) || math.IsInf(v, 0) {
					continue
				} else if span.flush {
					s.low, s.high = min(s.low, v), max(s.high, v)
				} else {
					s.low, s.high = min(s.low, v-room), max(s.high, v+room)
				}
			}
		}
	}
	cover(0)
	if s.low > s.high {
		s.low, s.high = 0, 1
		return s
	}
	cover(0.04 * (s.high - s.low))
	s.low, s.high = Widen(s.low, s.high)
	return s
}

// Widen returns the range, or a wider one if it is too narrow to tell its points apart.
func Widen(low, high float64) (float64, float64) {
	size := max(math.Abs(low), math.Abs(high))
	switch {
	case size < 1e-290:
		return -1, 1
	case high-low < 1e-13*size:
		return low - size/10, high + size/10
	}
	return low, high
}

func (s scale) transform(v float64) float64 {
	if s.log {
		return math.Log10(v)
	}
	return v
}

func (s scale) pixel(v float64) float64 {
	return s.from + (s.to-s.from)*((s.transform(v)-s.low)/(s.high-s.low))
}

func (s scale) length() float64 { return math.Abs(s.to - s.from) }

func (s scale) excludes(v float64) bool { return s.transform(v) < s.low || s.transform(v) > s.high }

// equalise widens one of two ranges so that a pixel is worth the same on both.
func equalise(x, y *scale) {
	ratio := (x.high - x.low) / x.length() / ((y.high - y.low) / y.length())
	if ratio < 1 {
		y, ratio = x, 1/ratio
	}
	if ratio <= 2 {
		extra := (ratio - 1) * (y.high - y.low) / 2
		y.low, y.high = y.low-extra, y.high+extra
	}
}

type tick struct {
	at    float64 // in pixels
	label string
}

// ticks returns as many round values as have room for their labels.
func (s scale) ticks() (ticks []tick) {
	for i, name := range s.names {
		ticks = append(ticks, tick{s.pixel(float64(i)), clip(name, tickSize, nameWidth)})
	}
	if s.dates {
		ticks = s.dateTicks()
	}
	if ticks != nil {
		return ticks
	}
	for most := max(s.length()/48, 2); ; most *= 0.8 {
		values := roundValues(s.low, s.high, most)
		if s.log {
			values = roundFactors(s.low, s.high, most)
		}
		ticks, crowded := make([]tick, len(values)), false
		for i, label := range labels(values) {
			ticks[i] = tick{s.pixel(values[i]), label}
			if i > 0 && s.across && math.Abs(ticks[i].at-ticks[i-1].at) < textWidth(label, tickSize)+14 {
				crowded = true
			}
		}
		if !crowded || most < 2 {
			return ticks
		}
	}
}

// decimal returns the float nearest to digits × 10^exponent, which prints as that.
func decimal(digits float64, exponent int) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatFloat(digits+0, 'f', 0, 64)+"e"+strconv.Itoa(exponent), 64)
	return v
}

// roundValues returns the multiples within [low, high] of the least step of 1, 2 or 5
// times a power of ten that cuts it into at most so many parts.
func roundValues(low, high, most float64) (values []float64) {
	least := (high - low) / most
	exponent, digit := int(math.Floor(math.Log10(least))), 10.0
	for _, d := range []float64{5, 2, 1} {
		if decimal(d, exponent) >= least {
			digit = d
		}
	}
	step := decimal(digit, exponent)
	for k := math.Ceil(low/step - 1e-9); k <= high/step+1e-9; k++ {
		values = append(values, decimal(k*digit, exponent))
	}
	return values
}

// roundFactors is roundValues for a logarithmic axis from 10^low to 10^high.
func roundFactors(low, high, most float64) (values []float64) {
	if high-low < 0.8 {
		return roundValues(math.Pow(10, low), math.Pow(10, high), most)
	}
	digits, every := []float64{1}, int(math.Ceil((high-low)/most))
	if 3*(high-low) <= most {
		digits = []float64{1, 2, 5}
	} else if 2*(high-low) <= min(most, 6) {
		digits = []float64{1, 3}
	}
	for exponent := int(math.Floor(low)); float64(exponent) <= high+1e-9; exponent++ {
		for _, d := range digits {
			if at := float64(exponent) + math.Log10(d); exponent%every == 0 && low-1e-9 <= at && at <= high+1e-9 {
				values = append(values, decimal(d, exponent))
			}
		}
	}
	return values
}

// labels writes the values of one axis in one notation: plain, unless exponents are much shorter.
func labels(values []float64) []string {
	write := func(format byte) (all []string, longest int) {
		for _, v := range values {
			label := "0"
			if v != 0 {
				label = strconv.FormatFloat(v, format, -1, 64)
			}
			all, longest = append(all, typeset.Replace(label)), max(longest, len(label))
		}
		return all, longest
	}
	plain, long := write('f')
	if scientific, short := write('e'); short+1 < long {
		return scientific
	}
	return plain
}

// typeset shortens the exponent of a number, and gives it true minus signs.
var typeset = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")
