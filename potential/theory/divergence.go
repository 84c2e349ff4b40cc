package theory

import (
	"math"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

// klRows is how many fresh rows of each law measure a KL, to about 2% of its value.
const klRows = 1 << 14

// A klEstimator measures the KL from one model to others, always with the same random numbers.
//
// The plain mean of log(p/q) over draws of p has an error of √(2·KL/rows), which swamps
// a small KL. But with r = q/p, KL is also the integral of (p + q)(r − 1 − log r)/(1 + r).
// That integrand is never negative and is of second order in r − 1, so over draws of
// both laws its error is a fixed share of the KL, however small that is.
type klEstimator struct {
	from       *potential.Model
	stream     rng.Stream
	rows, logP []float64
}

func newKLEstimator(from *potential.Model, stream rng.Stream) (p klEstimator, err error) {
	p = klEstimator{from: from, stream: stream}
	if p.rows, err = draw(from, klRows, stream.Fork(0)); err == nil {
		p.logP, err = logDensities(from, p.rows)
	}
	return p, err
}

// kl returns the KL from the estimator's model to q.
func (p klEstimator) kl(q *potential.Model) (float64, error) {
	theirs, err := newKLEstimator(q, p.stream.Fork(1))
	if err != nil {
		return 0, err
	}
	qAtOurs, err := logDensities(q, p.rows)
	if err != nil {
		return 0, err
	}
	pAtTheirs, err := logDensities(p.from, theirs.rows)
	if err != nil {
		return 0, err
	}
	sum := 0.0
	for i := range klRows {
		sum += excess(qAtOurs[i]-p.logP[i]) + excess(theirs.logP[i]-pAtTheirs[i])
	}
	return sum / klRows, nil
}

// excess returns (r − 1 − log r)/(1 + r), given log r.
func excess(logRatio float64) float64 {
	logRatio = min(logRatio, 50) // beyond which it is 1
	rise := math.Expm1(logRatio)
	return (rise - logRatio) / (2 + rise)
}

// inOwnCoordinates returns the model of a bridge from a normal start, with no frame around it.
func inOwnCoordinates(bridge *potential.Bridge) *potential.Model {
	model, _ := potential.NewModel(potential.IdentityFrame(bridge.Dim()), bridge, potential.NormalStart) // that frame fits any bridge
	return model
}

func draw(model *potential.Model, n int, stream rng.Stream) ([]float64, error) {
	rows := make([]float64, n*model.Width())
	return rows, model.Sample(rows, stream)
}

func logDensities(model *potential.Model, rows []float64) ([]float64, error) {
	scores := make([]potential.Score, len(rows)/model.Width())
	err := model.Score(scores, rows)
	return mapped(scores, func(s potential.Score) float64 { return s.LogDensity }), err
}
