package potential

import (
	"math"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
)

// A Score says how likely a row is.
type Score struct {
	LogDensity float64 // in the data's units
	Error      float64 // an estimate of the size of the numerical error of LogDensity
	Tail       float64 // the share of new rows like the fitted ones that would score lower; NaN if unknown
}

// HasTail reports whether the model knows the tail probabilities of its scores.
func (m *Model) HasTail() bool {
	return m.source == NormalStart && m.Fit != nil && m.Fit.HeldOut != nil
}

// Score sets dst[i] to the score of row i under the law of the end point. The density
// is a closed form at a long horizon, and an integral over the start at a short one.
func (m *Model) Score(dst []Score, rows []float64) error {
	if m.source != NormalStart {
		return ErrNoLaw
	}
	checkLength(len(dst), m.count(rows))
	return m.run(&job{n: len(dst), scores: dst, ends: rows}, 0, (*Model).scoreStep)
}

// ScoreGiven sets dst[i] to the score of row i as the end point from row i of starts.
// That density is exact, and has no tail probability.
func (m *Model) ScoreGiven(dst []Score, rows, starts []float64) error {
	checkLength(len(dst), m.count(rows))
	checkLength(len(starts), len(rows))
	return m.run(&job{n: len(dst), scores: dst, ends: rows, from: starts}, 0, (*Model).givenStep)
}

func (m *Model) scoreStep(j job, arena *block.Arena) {
	g := m.bridge.density()
	var end forms.Block
	end.Init(g.joint, g.coef.Rows, kernel.Pad(j.n), arena)
	m.frame.inverse.LoadShifted(end.Points, m.rows(j.ends), g.shift, arena)
	g.score(j.scores, &end, arena)
	m.toDataUnits(&j, arena)
	if m.HasTail() {
		for i := range j.scores {
			j.scores[i].Tail = m.Fit.HeldOut.Tail(j.scores[i].LogDensity)
		}
	}
}

func (m *Model) givenStep(j job, arena *block.Arena) {
	y := m.frame.load(m.rows(j.ends), arena)
	for i, value := range m.bridge.logConditional(y, m.frame.load(m.rows(j.from), arena), arena)[:j.n] {
		j.scores[i] = Score{LogDensity: value}
	}
	m.toDataUnits(&j, arena)
}

// toDataUnits turns the job's log-densities of the coordinates into those of its rows.
func (m *Model) toDataUnits(j *job, arena *block.Arena) {
	for i, gain := range m.frame.logJacobians(m.rows(j.ends), arena) {
		j.scores[i].LogDensity += gain
		j.scores[i].Tail = math.NaN()
	}
}
