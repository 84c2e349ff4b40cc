package potential_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
)

// A reference holds values of one model that were integrated from their definitions.
type reference struct {
	Model struct {
		Process struct {
			B, T  float64
			M     []float64
			Sigma any
		}
		Mixture struct {
			LogWeights             []float64 `json:"log_weights"`
			Means                  [][]float64
			Variances, Covariances []any
		}
	}
	Points []struct {
		X            []float64
		Psi          float64
		LogSemigroup []struct{ T, Value float64 } `json:"log_semigroup"`
		Drift        []struct {
			T     float64
			Value []float64
		}
		EndMean       []float64 `json:"end_mean"`
		EndCovariance any       `json:"end_covariance"`
		LogDensity    float64   `json:"log_density"`
	}
	LogStationaryMass *float64 `json:"log_stationary_mass"`
	StationaryMeanPsi *float64 `json:"stationary_mean_psi"`
}

// square converts a decoded JSON vector or matrix.
func square(decoded any) linalg.Square {
	s := linalg.Square{N: len(decoded.([]any))}
	for _, entry := range decoded.([]any) {
		if v, ok := entry.(float64); ok {
			s.Data = append(s.Data, v)
		} else {
			s.Data = append(s.Data, square(entry).Data...)
		}
	}
	return s
}

func references(t *testing.T) map[string]reference {
	var cases map[string]reference
	check(t, json.Unmarshal(must(os.ReadFile("../testdata/values.json")), &cases))
	return cases
}

func (r reference) model() *potential.Model {
	p, v := r.Model.Process, r.Model.Mixture
	var mixture potential.Mixture
	for k, covariance := range append(v.Variances, v.Covariances...) {
		mixture = append(mixture, potential.Component{LogWeight: v.LogWeights[k], Mean: v.Means[k], Covariance: square(covariance)})
	}
	return plainModel(ou.Process{B: p.B, M: p.M, Sigma: square(p.Sigma), T: p.T}, mixture)
}

func TestReferenceValues(t *testing.T) {
	for name, r := range references(t) {
		t.Run(name, func(t *testing.T) {
			model := r.model()
			bridge, one, row := model.Bridge(), make([]float64, 1), make([]float64, model.Width())
			for _, p := range r.Points {
				bridge.Psi(one, p.X)
				expect.Near(t, "ψ", one, []float64{p.Psi}, 1e-9)
				for _, s := range p.LogSemigroup {
					bridge.LogSemigroup(one, p.X, s.T)
					expect.Near(t, "semigroup", one, []float64{s.Value}, 1e-9)
				}
				for _, s := range p.Drift {
					check(t, model.Drift(row, p.X, s.T/bridge.Process().T))
					expect.Near(t, "drift", row, s.Value, 1e-8)
				}
				check(t, model.Mean(row, p.X, 1))
				expect.Near(t, "mean", row, p.EndMean, 1e-9)
				expect.Near(t, "mean of the law", bridge.EndLaw(p.X).Mean(), p.EndMean, 1e-9)
				expect.Near(t, "covariance", bridge.EndLaw(p.X).Covariance().Data, square(p.EndCovariance).Data, 1e-9)
				score := scores(t, model, p.X)[0]
				expect.Near(t, "density", []float64{score.LogDensity}, []float64{p.LogDensity}, min(1e-6, score.Error+1e-9))
			}
			if r.LogStationaryMass == nil {
				if _, err := bridge.LogStationaryMass(); err != ou.ErrNoStationaryLaw {
					t.Errorf("stationary mass at b = 0: error %v", err)
				}
				return
			}
			expect.Near(t, "stationary mass", []float64{must(bridge.LogStationaryMass())}, []float64{*r.LogStationaryMass}, 1e-9)
			expect.Near(t, "stationary mean", []float64{must(bridge.StationaryMeanPsi())}, []float64{*r.StationaryMeanPsi}, 1e-8)
		})
	}
}

func TestApproxLogDensityIsCloseAtALongHorizon(t *testing.T) {
	r := references(t)["long-horizon"]
	bridge, got := r.model().Bridge(), make([]float64, 1)
	logK := bridge.Process().LogK(bridge.Process().T)
	for _, p := range r.Points {
		check(t, bridge.ApproxLogDensity(got, p.X))
		expect.Near(t, "approximation", got, []float64{p.LogDensity}, logK*math.Abs(*r.LogStationaryMass-*r.StationaryMeanPsi)+0.005)
	}
}
