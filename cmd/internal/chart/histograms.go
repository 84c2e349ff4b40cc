package chart

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"
)

const (
	mostBins     = 40     // about seven pixels each
	layoutValues = 20_000 // of each sample, which choose the bins
	tailShare    = 0.002  // of the values at each end, which may lie beyond the axis

	// A spike is a value that would flatten the rest of a histogram. It has a large share of the
	// values, and many times the count of the values next to it.
	spikeShare, spikeRatio = 0.02, 5
	mostSpikes             = 2 // each takes a line of text

	skewRatio = 5 // a column is skewed if it reaches so many times further above its median than below
)

// Histograms returns a chart of the samples' histograms over the same bins, in the colours of the
// palette. Its notes give the shares of gaps, of spikes and of values beyond the axis. The axis
// is logarithmic if the values are skewed and not negative. A few distinct values get a bar each.
func Histograms(title string, samples [][]float64) Chart {
	if names, levels := asLevels(samples); levels != nil {
		return Levels(title, names, levels)
	}
	c := Chart{Title: title, Y: Axis{Label: "% of rows"}, Width: columnWidth, Height: columnHeight}
	samples, c.Notes = withoutGaps(samples)
	var pooled []float64
	for _, values := range samples {
		pooled = append(pooled, thin(values, layoutValues)...)
	}
	slices.Sort(pooled)
	spikes := findSpikes(pooled)
	isSpike := func(v float64) bool { return slices.Contains(spikes, v) }
	pooled = slices.DeleteFunc(pooled, isSpike)
	c.X.Log = isSkewed(pooled)
	if c.X.Log && pooled[0] == 0 {
		spikes = append(spikes, 0)
		pooled = slices.DeleteFunc(pooled, isSpike)
	}
	edges := binEdges(pooled, c.X.Log)
	c.X.Min, c.X.Max = edges[0], edges[len(edges)-1]
	if c.X.Log {
		c.X.Label = "logarithmic axis"
	}
	for _, spike := range spikes {
		c.Notes = append(c.Notes, shareNote("exactly "+shortNumber(spike), samples, func(v float64) bool { return v == spike })...)
	}
	c.Notes = append(c.Notes, shareNote("beyond the axis", samples, func(v float64) bool { return (v < c.X.Min || v >= c.X.Max) && !isSpike(v) })...)
	for s, values := range samples {
		l := outline(slices.DeleteFunc(slices.Clone(values), isSpike), edges, 100/float64(max(1, len(values))), scale{log: c.X.Log})
		l.Color, c.Y.Max = Palette(s), max(c.Y.Max, 1.05*slices.Max(l.Y))
		c.Layers = append(c.Layers, l)
	}
	return c
}

// asLevels returns the samples as [Levels] takes them, or nil if they have too many distinct values for bars.
func asLevels(samples [][]float64) (names []string, levels [][]float64) {
	var distinct []float64
	for _, v := range slices.Concat(samples...) {
		if i, found := slices.BinarySearch(distinct, v); !found && !math.IsNaN(v) {
			if distinct = slices.Insert(distinct, i, v); len(distinct) > mostBars {
				return nil, nil
			}
		}
	}
	for _, v := range distinct {
		names = append(names, shortNumber(v))
	}
	levels = make([][]float64, len(samples))
	for s, values := range samples {
		for _, v := range values {
			if i, found := slices.BinarySearch(distinct, v); found {
				v = float64(i)
			}
			levels[s] = append(levels[s], v)
		}
	}
	return names, levels
}

func shortNumber(v float64) string { return typeset.Replace(strconv.FormatFloat(v, 'g', 10, 64)) }

// findSpikes returns the largest spikes of the sorted values.
func findSpikes(sorted []float64) (spikes []float64) {
	counts, distinct := make(map[float64]int), slices.Compact(slices.Clone(sorted))
	if len(distinct) <= mostBars {
		return nil
	}
	for _, v := range sorted {
		counts[v]++
	}
	for i, v := range distinct {
		neighbours := 0
		for _, other := range distinct[max(0, i-1):min(i+2, len(distinct))] {
			if other != v {
				neighbours = max(neighbours, counts[other])
			}
		}
		if counts[v] > spikeRatio*neighbours && float64(counts[v]) > spikeShare*float64(len(sorted)) {
			spikes = append(spikes, v)
		}
	}
	slices.SortStableFunc(spikes, func(a, b float64) int { return cmp.Compare(counts[b], counts[a]) })
	return spikes[:min(len(spikes), mostSpikes)]
}

func isSkewed(sorted []float64) bool {
	few := int(tailShare * float64(len(sorted)))
	low, median, high := sorted[few], sorted[len(sorted)/2], sorted[len(sorted)-1-few]
	return sorted[0] >= 0 && median > low && high-median > skewRatio*(median-low) && high > skewRatio*median
}

// binEdges returns nearly even edges for the sorted values. For multiples of a step, such as whole
// numbers, they lie halfway between two multiples, so that no bin is empty or full by rounding.
func binEdges(sorted []float64, log bool) (edges []float64) {
	few, bins := int(tailShare*float64(len(sorted))), min(max(int(math.Sqrt(float64(len(sorted)))), mostBars), mostBins)
	low, high := sorted[few], sorted[len(sorted)-1-few]
	if reach := (high - low) / 2; !log && sorted[0] >= low-reach && sorted[len(sorted)-1] <= high+reach || low == high {
		low, high = sorted[0], sorted[len(sorted)-1] // the ends are near enough to show
	}
	if wideLow, wideHigh := Widen(low, high); wideLow != low {
		return []float64{wideLow, wideHigh}
	}
	step := high - low
	for i, v := range sorted[1:] {
		if v > sorted[i] {
			step = min(step, v-sorted[i])
		}
	}
	step = max(step, 1e-12*max(-low, high)) // half of it must not be lost in rounding
	for i := range bins {
		at := low + (high-low)*float64(i)/float64(bins)
		if log {
			at = low * math.Pow(high/low, float64(i)/float64(bins))
		}
		edges = append(edges, low+(math.Round((at-low)/step)-0.5)*step)
	}
	if log {
		edges[0] = max(edges[0], low/2)
	}
	return slices.Compact(append(edges, high+step/2))
}

// outline returns a histogram in which each value adds weight to a bin of the mean width on the axis.
func outline(values, edges []float64, weight float64, axis scale) Line {
	counts := make([]float64, len(edges)-1)
	for _, v := range values {
		if i := sort.Search(len(edges), func(i int) bool { return edges[i] > v }); i > 0 && i < len(edges) {
			counts[i-1]++
		}
	}
	width := func(i, j int) float64 { return axis.transform(edges[j]) - axis.transform(edges[i]) }
	l := Line{Filled: true, X: []float64{edges[0]}, Y: []float64{0}}
	for i, count := range counts {
		height := weight * count * width(0, len(counts)) / float64(len(counts)) / width(i, i+1)
		l.X, l.Y = append(l.X, edges[i], edges[i+1]), append(l.Y, height, height)
	}
	l.X, l.Y = append(l.X, edges[len(counts)]), append(l.Y, 0)
	return l
}
