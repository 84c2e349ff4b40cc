package main

import (
	"context"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// A change is what has happened to the pressure sensor, or to the pump, since it was healthy.
type change struct {
	name     string
	response func(pressure float64) float64
	duty     duty
}

var changes = []change{
	{"gain and offset", func(p float64) float64 { return 1.1*p + 0.4 }, usual},
	{"curved response", curved, usual},
	{"busier pump", func(p float64) float64 { return p }, busy},
	{"curved and busier", curved, busy},
}

func curved(p float64) float64 { return 0.4 + p + 0.08*(p-2)*(p-2) }

// misread returns the rows of a pump as a pressure sensor with the response reports them.
func misread(rows []float64, response func(float64) float64) []float64 {
	rows = slices.Clone(rows)
	for row := range slices.Chunk(rows, 2) {
		row[1] = response(row[1])
	}
	return rows
}

// A comparison holds root-mean-square errors in the pressure.
type comparison struct{ uncorrected, standardised, quantiles, balanced, relaxed float64 }

// errors learns each correction from two unpaired tables, and tries it on the rows of a third.
func (c change) errors() (comparison, error) {
	random := rng.New(2).Rand()
	healthy, drifted, truth := pump(usual, random), misread(pump(c.duty, random), c.response), pump(c.duty, random)
	read := misread(truth, c.response)

	var bridged [2][]float64
	for i, relax := range []fit.Relax{fit.NoRelax, fit.RelaxTarget} {
		options := fit.Options{From: &fit.Table{Rows: drifted, Width: 2}, Relax: relax, Components: 8, Covariance: fit.Diagonal, Eps: 0.01, Seed: 1}
		result, err := fit.Learn(context.Background(), fit.Table{Rows: healthy, Width: 2}, options)
		if err != nil {
			return comparison{}, err
		}
		bridged[i] = make([]float64, len(read))
		if err := result.Model.Mean(bridged[i], read, 1); err != nil {
			return comparison{}, err
		}
	}

	from, to := slices.Sorted(slices.Values(pressures(drifted))), slices.Sorted(slices.Values(pressures(healthy)))
	fromMean, fromSpread := moments(from)
	toMean, toSpread := moments(to)
	var standardised, matched []float64
	for _, p := range pressures(read) {
		rank, _ := slices.BinarySearch(from, p)
		standardised = append(standardised, toMean+(p-fromMean)*toSpread/fromSpread)
		matched = append(matched, to[min(rank, count-1)])
	}
	miss := func(corrected []float64) float64 {
		return math.Hypot(moments(linalg.Add(corrected, -1, pressures(truth))))
	}
	return comparison{miss(pressures(read)), miss(standardised), miss(matched), miss(pressures(bridged[0])), miss(pressures(bridged[1]))}, nil
}

func pressures(rows []float64) []float64 { return linalg.View(rows, 2).T().Row(1) }

func moments(values []float64) (mean, deviation float64) {
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	return mean, math.Sqrt(linalg.Dot(values, values)/n - mean*mean)
}
