package main

import (
	"fmt"
	"math"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/theory"
)

// A checkReport puts one of the theorem's conditions into words.
type checkReport struct {
	Name   string `json:"name"`
	Holds  bool   `json:"holds"`
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty"` // if it fails

	unproven bool // a sample can only refute it
}

func (r checkReport) addTo(l *lines) {
	outcome := "holds"
	if !r.Holds {
		outcome = "FAILS"
	} else if r.unproven {
		outcome = "assumed"
	}
	if l.add(r.Name, "%-7s  %s", outcome, r.Detail); r.Advice != "" {
		l.add("", "%-7s  %s", "", r.Advice)
	}
}

// checksOf describes each condition that was checked.
func checksOf(a *theory.Assessment, model *potential.Model) (checks []checkReport) {
	add := func(c theory.Condition, name, ifHolds, ifFails, advice string) {
		r := checkReport{Name: name, Holds: true, Detail: ifHolds, unproven: c == theory.LightTails}
		if a.Fails(c) {
			r.Holds, r.Detail, r.Advice = false, ifFails, advice
		}
		checks = append(checks, r)
	}
	p := a.Process
	add(theory.NormalStart, "normal start", "paths start at N(0, I)",
		"a sampled start is outside the theorem, whose paths start at N(0, I)", "fit one table, without -from")
	add(theory.MeanReverts, "mean reversion", fmt.Sprintf("b = %.4g is positive", p.B),
		fmt.Sprintf("b = %.4g is outside the theorem, which needs a stationary law", p.B), "fit with a positive -b")
	if !a.Inside() {
		return checks
	}

	wider := fmt.Sprintf("fit with a -sigma over %.3g times as large, or leave it out", roundedUp(a.Width))
	if eps := newProcessReport(p).Eps; eps > 0 {
		wider = fmt.Sprintf("fit with -eps above %.3g, or leave it out", roundedUp(eps*a.Width))
	}
	width := fmt.Sprintf("the widest component's variance is %.3g times that of τ(T)Σ", a.Width)
	add(theory.BoundedAbove, "ψ bounded above", width+", which is below 1", "ψ is not bounded above: "+width, wider)

	horizon := fmt.Sprintf("bT = %.4g, and the theorem needs %.4g", p.B*p.T, a.HorizonNeeded)
	add(theory.LongHorizon, "long horizon", horizon, horizon, fmt.Sprintf("fit with -T %.3g or more, or leave it out", roundedUp(a.HorizonNeeded/p.B)))

	add(theory.Centred, "centred data", "the mean is 0, to within its sampling error",
		fmt.Sprintf("the sub-Gaussian condition implies a mean of 0, and one is %.3g standard deviations off", a.Offset),
		"fit to these rows with -scale columns or -scale uniform, which centre them")

	const caveat = "a sample cannot prove sub-Gaussian tails or a bounded density; "
	tails := caveat + "no tail is plainly heavy"
	if math.IsNaN(a.TailIndex) {
		tails = caveat + "these rows are too few to judge"
	}
	add(theory.LightTails, "light tails", tails,
		fmt.Sprintf("%s has plainly heavy tails, which fall like x^−%.2g: they are not sub-Gaussian", coordinateName(model, a.HeaviestTail), a.TailIndex),
		"let a default fit map the heavy columns, take their logarithm or asinh first, or leave them out with -ignore")
	return checks
}

// roundedUp returns the next number above x that has three digits, so that advice can be typed as it is.
func roundedUp(x float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(x))-2)
	return (math.Floor(x/unit) + 1) * unit
}

func coordinateName(model *potential.Model, j int) string {
	switch {
	case model.Frame().Basis.Rows > 0:
		return fmt.Sprintf("coordinate %d of the model", j+1)
	case model.Columns != nil:
		return fmt.Sprintf("column %.40q", model.Columns[j])
	}
	return fmt.Sprintf("column %d", j+1)
}
