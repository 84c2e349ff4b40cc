package distance

import "slices"

// A sorter sorts finite numbers by dealing them into buckets of equal width. On a sample
// of a smooth law that takes linear time, and is several times faster than comparing.
type sorter struct {
	spare []float64
	ends  [2][]int32 // for each level of buckets
}

func (s *sorter) sort(x []float64) { s.bucketSort(x, 0) }

func (s *sorter) bucketSort(x []float64, level int) {
	const few, mostBuckets = 24, 1 << 16
	if len(x) <= few || level == len(s.ends) || len(x) >= 1<<30 {
		slices.Sort(x)
		return
	}
	low, high := x[0], x[0]
	for _, v := range x {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	if high-low < 1e-290 { // too close to divide by
		slices.Sort(x)
		return
	}
	buckets := min(2*len(x), mostBuckets)
	scale := float64(buckets-1) / (high - low)
	ends := slices.Grow(s.ends[level][:0], buckets+1)[:buckets+1]
	s.ends[level], s.spare = ends, append(s.spare[:0], x...)
	clear(ends)
	for _, v := range x {
		ends[int((v-low)*scale)+1]++
	}
	for k := range buckets {
		ends[k+1] += ends[k]
	}
	for _, v := range s.spare {
		k := int((v - low) * scale)
		x[ends[k]] = v
		ends[k]++
	}
	start := int32(0)
	for _, end := range ends[:buckets] {
		if end-start > few {
			s.bucketSort(x[start:end], level+1)
		}
		start = end
	}
	// Every number is now within a few places of its own.
	for i, v := range x {
		for ; i > 0 && x[i-1] > v; i-- {
			x[i] = x[i-1]
		}
		x[i] = v
	}
}
