package theory

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

// A Condition is something that the theorem assumes.
type Condition int

const (
	// Conditions on the model.
	NormalStart  Condition = iota // paths start at N(0, I)
	MeanReverts                   // b > 0
	BoundedAbove                  // every Cₖ ≺ τ(T)Σ, from which Λ, M, R and L follow
	LongHorizon                   // bT is at least HorizonNeeded

	// Conditions on the data, which a sample can refute and never prove.
	Centred    // the mean is 0, as E e^(u·Y) ≤ e^(v²‖u‖²/2) implies
	LightTails // no coordinate's tails are plainly heavy
)

// An Assessment is what the theorem says of a model and its data. Everything is in the
// coordinates of the model's bridge.
type Assessment struct {
	Class        // its Lambda, M, R and L are NaN unless the first three conditions hold
	Rows   int   // n, which leaves out the wild rows as a fit does
	Wild   []int // those rows
	Failed []Condition

	// These are NaN if the start is sampled or b ≤ 0. No later condition is then checked.
	PsiShift      float64 // 𝒯_∞ψ of the model's own ψ, by quadrature
	K             float64 // 𝒦(T)
	Width         float64 // the largest ratio of a Cₖ to τ(T)Σ in any direction, which must be below 1
	V             float64 // an estimate of the sub-Gaussian constant v
	HorizonNeeded float64 // the least bT, given V
	LogDensityMax float64 // an estimate of log ρ_max: the model's highest, at its modes and some rows

	Offset       float64 // how far from 0 the mean of the most displaced coordinate is, in standard deviations
	TailIndex    float64 // the least α with which a coordinate's tail falls like x^(−α); NaN for under 80 rows
	HeaviestTail int     // that coordinate
}

// Inside reports whether the model is of the kind that the theorem speaks of.
func (a *Assessment) Inside() bool { return !a.Fails(NormalStart) && !a.Fails(MeanReverts) }

// Fails reports whether a condition was checked and failed.
func (a *Assessment) Fails(c Condition) bool { return slices.Contains(a.Failed, c) }

// Holds reports whether the model meets every condition, and the data refute none.
func (a *Assessment) Holds() bool { return len(a.Failed) == 0 }

func (a *Assessment) check(c Condition, holds bool) {
	if !holds {
		a.Failed = append(a.Failed, c)
	}
}

// Assess checks the theorem on a model and rows of its data. A condition that fails is
// part of the result, and an error means that the rows cannot be used.
//
// Of a latent model it checks the inner one, on the rows as [potential.Model.Encode] gives them.
func Assess(model *potential.Model, rows []float64) (*Assessment, error) {
	if n := linalg.View(rows, model.Width()).Rows; n < 2 {
		return nil, fmt.Errorf("the theorem needs at least 2 rows, and the table has %d", n)
	}
	rows, err := model.Encode(rows, rng.New(1))
	if err != nil {
		return nil, err
	}
	model = model.Inner()
	inliers, wild, err := withoutWild(rows, model.Width())
	if err != nil {
		return nil, err
	}
	bridge, nan := model.Bridge(), math.NaN()
	p := bridge.Process()
	a := &Assessment{
		Class: Class{Process: p, D: bridge.Mixture().Parameters(), Lambda: nan, M: nan, R: nan, L: nan}, Rows: inliers.Rows, Wild: wild,
		PsiShift: nan, K: nan, Width: nan, V: nan, HorizonNeeded: nan, LogDensityMax: nan, Offset: nan, TailIndex: nan,
	}
	a.check(NormalStart, model.Source() == potential.NormalStart)
	a.check(MeanReverts, p.B > 0)
	if !a.Inside() {
		return a, nil
	}

	a.PsiShift, _ = bridge.StationaryMeanPsi() // b is positive
	a.K, a.Width = math.Exp(p.LogK(p.T)), relativeWidth(bridge)
	class, err := NewClass(bridge)
	if a.check(BoundedAbove, err == nil); err == nil {
		a.Class = class
	}

	points := linalg.View(model.Frame().Encode(inliers.Data), bridge.Dim())
	mean, variances, principal := moments(points)
	if !linalg.Finite(principal) {
		return nil, errors.New("the rows are too far out for this model: their spread overflows in its coordinates")
	}
	// No law has a proxy below its variance, which matters if the model misses the rows.
	law := bridge.EndLaw(make([]float64, bridge.Dim()))
	proxy := max(varianceProxy(law), principal)
	a.V, a.HorizonNeeded = math.Sqrt(proxy), potential.HorizonNeeded(p, proxy)
	a.check(LongHorizon, p.B*p.T >= a.HorizonNeeded)
	a.LogDensityMax = highestLogDensity(bridge, law, points)

	// The frame's centre is itself the mean of a sample, perhaps another one.
	noise := 1 / float64(a.Rows)
	if model.Fit != nil && model.Fit.Rows > 0 {
		noise += 1 / float64(model.Fit.Rows)
	}
	a.Offset = 0
	for j, v := range variances {
		a.Offset = max(a.Offset, math.Abs(mean[j])/math.Sqrt(max(v, 1e-12*proxy)))
	}
	a.check(Centred, a.Offset <= 5*math.Sqrt(noise))
	a.TailIndex, a.HeaviestTail = heaviestTail(points)
	a.check(LightTails, !plainlyHeavy(a.TailIndex, a.Rows))
	return a, nil
}

// relativeWidth returns the largest ratio of a component's variance to that of τ(T)Σ.
func relativeWidth(bridge *potential.Bridge) (width float64) {
	p := bridge.Process()
	noise := noiseOf(p)
	for _, c := range bridge.Mixture() {
		ratios, _ := noise.Pencil(c.Covariance)
		width = max(width, slices.Max(ratios)/p.Spread(p.T))
	}
	return width
}

// highestLogDensity returns the largest log ρ_T at the means of law and at some of the points.
func highestLogDensity(bridge *potential.Bridge, law potential.Mixture, points linalg.Matrix) float64 {
	var places []float64
	for _, c := range law {
		places = append(places, c.Mean...)
	}
	for i := 0; i < points.Rows; i += 1 + points.Rows/256 {
		places = append(places, points.Row(i)...)
	}
	values, err := logDensities(inOwnCoordinates(bridge), places)
	if err != nil {
		return math.NaN()
	}
	return slices.Max(values)
}
