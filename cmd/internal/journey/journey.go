// Package journey lets the command and the JavaScript library move rows in one way, whether
// across a bridge or through a time course.
package journey

import (
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

// A Journey leads through a Chain from one time to another or, if Chain is nil, a fraction At of
// the way across a Model. Its methods are those of the two types.
type Journey struct {
	Model *potential.Model
	At    float64

	Chain    *potential.Chain
	From, To float64
}

// Transport draws where each row of starts goes.
func (j Journey) Transport(dst, starts []float64, stream rng.Stream) error {
	if j.Chain != nil {
		return j.Chain.Transport(dst, starts, j.From, j.To, stream)
	}
	return j.Model.TransportAt(dst, starts, j.At, stream)
}

// Mean gives the mean of what Transport draws.
func (j Journey) Mean(dst, starts []float64) error {
	if j.Chain != nil {
		return j.Chain.Mean(dst, starts, j.From, j.To)
	}
	return j.Model.Mean(dst, starts, j.At)
}

// Growth gives the factor by which the population at each start grows. It does not use At.
func (j Journey) Growth(dst, starts []float64) error {
	if j.Chain != nil {
		return j.Chain.Growth(dst, starts, j.From, j.To)
	}
	return j.Model.Growth(dst, starts)
}

// Fates prepares the fates among labelled end points. It does not use At.
func (j Journey) Fates(ends []float64, labels []int) (*potential.Fates, error) {
	if j.Chain != nil {
		return j.Chain.Fates(ends, labels, j.From, j.To)
	}
	return j.Model.Fates(ends, labels)
}

// Times returns n ≥ 2 evenly spaced times of a chain, from the first of the journey to its last.
func (j Journey) Times(n int) []float64 {
	times := make([]float64, n)
	for k := range times {
		times[k] = j.From + (j.To-j.From)*float64(k)/float64(n-1)
	}
	times[n-1] = j.To // whatever the rounding
	return times
}

// UsualTimes returns how many times of a chain's paths are kept by default: ten for each step, and the first.
func (j Journey) UsualTimes() int { return 10*len(j.Chain.Steps()) + 1 }
