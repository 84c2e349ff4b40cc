package theory

import (
	"context"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// An Approach says how the paper's approximate minimiser ψ̃ nears its exact one ψ̂ as the horizon grows.
type Approach struct {
	Rows int // in the one sample to which all were fitted

	// At each value of bT: the root mean square of ψ̃ − ψ̂ over the rows, with both shifted
	// so that 𝒯_∞ψ = 0; the KL from the law of ψ̂ to that of ψ̃; and 1 − 1/𝒦(T), which drives both.
	Horizons       []float64
	Gap, KL, Drive []float64

	Slope float64  // of log Gap against bT; 1 − 1/𝒦 has the slope −1
	Notes []string // why ψ̃ could not be fitted at a horizon, where Gap and KL are NaN
}

// StudyHorizon fits one sample of a truth by both objectives, in the truth's class, at
// eight horizons that start from the least bT that the theorem ever allows.
func StudyHorizon(ctx context.Context, truth *potential.Model, seed uint64, progress Progress) (*Approach, error) {
	const horizons = 8
	bridge := truth.Bridge()
	switch {
	case truth.Source() != potential.NormalStart:
		return nil, potential.ErrNoLaw
	case bridge.Process().B <= 0:
		return nil, ou.ErrNoStationaryLaw
	}
	a := &Approach{Rows: max(4000, 4*bridge.Mixture().Parameters())}
	stream := rng.New(seed)
	rows, err := draw(inOwnCoordinates(bridge), a.Rows, stream.Fork(0))
	if err != nil {
		return nil, err
	}
	p, first := bridge.Process(), math.Floor(6+math.Log(float64(bridge.Dim())))
	for i := range horizons {
		bT := first + float64(i)
		a.Horizons, a.Drive = append(a.Horizons, bT), append(a.Drive, -math.Expm1(-p.LogK(bT/p.B)))
		a.Gap, a.KL = append(a.Gap, math.NaN()), append(a.KL, math.NaN())
	}
	refusals := make([]error, horizons)
	err = runTrials(ctx, horizons, progress, func(i int) error {
		options := classOf(bridge)
		options.T = a.Horizons[i] / p.B
		exact, err := learn(ctx, rows, bridge.Dim(), options)
		if err != nil {
			return err
		}
		options.Objective = fit.Stationary
		var approximate *potential.Model
		if approximate, refusals[i] = learn(ctx, rows, bridge.Dim(), options); refusals[i] != nil {
			return nil
		}
		gaps := linalg.Add(shiftedPsi(approximate, rows), -1, shiftedPsi(exact, rows))
		a.Gap[i] = math.Sqrt(linalg.Dot(gaps, gaps) / float64(a.Rows))
		estimator, err := newKLEstimator(exact, stream.Fork(1))
		if err == nil {
			a.KL[i], err = estimator.kl(approximate)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var x, y []float64
	for i, refusal := range refusals {
		if refusal != nil {
			a.Notes = append(a.Notes, fmt.Sprintf("at bT = %g, %v", a.Horizons[i], refusal))
		} else if a.Gap[i] > 0 {
			x, y = append(x, a.Horizons[i]), append(y, math.Log(a.Gap[i]))
		}
	}
	if a.Slope = math.NaN(); len(x) > 1 {
		a.Slope = linalg.Dot(slopeWeights(x), y)
	}
	return a, nil
}

// shiftedPsi returns ψ − 𝒯_∞ψ at some rows, for a model with b > 0.
func shiftedPsi(model *potential.Model, rows []float64) []float64 {
	shift, _ := model.Bridge().StationaryMeanPsi()
	psi := make([]float64, len(rows)/model.Width())
	model.Bridge().Psi(psi, model.Frame().Encode(rows))
	return mapped(psi, func(v float64) float64 { return v - shift })
}
