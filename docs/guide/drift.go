package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

const count = 5000 // rows in a table of the pump

// A duty lists the settings of a pump, in litres a minute, each as often as it is used.
type duty []float64

var usual, busy = duty{20, 50, 80}, duty{20, 50, 50, 80, 80, 80}

// pump returns rows of flow and pressure. The pressure falls as the flow rises.
func pump(settings duty, random *rand.Rand) (rows []float64) {
	for range count {
		flow := settings[random.IntN(len(settings))] + 6*random.NormFloat64()
		rows = append(rows, flow, 5.5-flow*flow/2000+0.1*random.NormFloat64())
	}
	return rows
}

// writeDrift writes readings of the healthy pump, and later ones whose pressure sensor has drifted.
func writeDrift(random *rand.Rand) error {
	return errors.Join(
		write("healthy.csv", readings(time.January, pump(usual, random))),
		write("drifted.csv", readings(time.September, misread(pump(busy, random), curved))),
	)
}

// readings returns rows of the pump as CSV, with a time every ten minutes from the start of a month.
func readings(month time.Month, rows []float64) string {
	var text strings.Builder
	text.WriteString("time,shift,flow,pressure\n")
	now := time.Date(2025, month, 1, 0, 0, 0, 0, time.UTC)
	for row := range slices.Chunk(rows, 2) {
		shift := []string{"night", "early", "late"}[now.Hour()/8]
		fmt.Fprintf(&text, "%s,%s,%.3f,%.3f\n", now.Format("2006-01-02 15:04"), shift, row[0], row[1])
		now = now.Add(10 * time.Minute)
	}
	return text.String()
}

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

// printComparison prints the errors of each correction, after each change.
func printComparison() error {
	fmt.Printf("%-20s %12s %16s %10s %9s %8s\n", "error in bar", "uncorrected", "re-standardised", "quantiles", "balanced", "relaxed")
	for _, c := range changes {
		e, err := c.errors()
		if err != nil {
			return err
		}
		fmt.Printf("%-20s %12.3f %16.3f %10.3f %9.3f %8.3f\n", c.name, e.uncorrected, e.standardised, e.quantiles, e.balanced, e.relaxed)
	}
	return nil
}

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
