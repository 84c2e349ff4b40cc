package cluster

import (
	"math"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// Categories describe the columns whose levels each cluster has its own probabilities for.
//
// Their prior gives a cluster pseudoRows more rows, whose levels have the shares of the whole table.
type Categories struct {
	Shares []float64 // of each level, within its column
	Starts []int     // where each column's levels begin, and last where they all end
}

const pseudoRows = 0.3 // from 0.05 to 1, held-out losses differ by under 0.01 nats a column

// estimate returns the logarithm of the most probable probabilities for the counts, and the prior's penalty.
func (c *Categories) estimate(counts []float64) (logs []float64, penalty float64) {
	if len(counts) == 0 {
		return nil, 0
	}
	ratios := make([]float64, len(counts)) // to the shares
	for j, hi := range c.Starts[1:] {
		lo := c.Starts[j]
		total := kernel.Sum(counts[lo:hi]) + pseudoRows
		for i := lo; i < hi; i++ {
			ratios[i] = (max(0, counts[i])/c.Shares[i] + pseudoRows) / total
		}
	}
	logs = make([]float64, len(counts))
	kernel.AddLog(logs, ratios)
	penalty = -pseudoRows * linalg.Dot(c.Shares, logs)
	kernel.AddLog(logs, c.Shares)
	return logs, penalty
}

// parameters returns how many of a cluster's probabilities count as free. Most levels of
// a large column are all but absent from any one cluster, and cost nothing.
func (c *Categories) parameters() (count float64) {
	for j := 1; j < len(c.Starts); j++ {
		entropy := 0.0
		for _, p := range c.Shares[c.Starts[j-1]:c.Starts[j]] {
			entropy -= p * math.Log(p)
		}
		count += math.Exp(entropy) - 1
	}
	return count
}
