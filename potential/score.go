package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
)

// A Score says how likely a row is.
type Score struct {
	LogDensity float64 // in the data's units
	Error      float64 // an estimate of the size of the numerical error of LogDensity
	Tail       float64 // the share of new rows like the fitted ones that would be more unusual; NaN if unknown
}

// HasTail reports whether the model knows the tail probabilities of its scores.
func (m *Model) HasTail() bool {
	return m.source == NormalStart && m.Fit != nil && m.Fit.HeldOut != nil
}

// Score sets dst[i] to the score of row i under the law of the end point. The density
// is a closed form at a long horizon, and an integral over the start at a short one. With a
// long horizon a row may have gaps, and then gets the density of the cells that are there.
//
// Categories, spikes and whole numbers count by their probability. A cell that the model never
// draws counts as a gap, and takes 30 from the log-density.
func (m *Model) Score(dst []Score, rows []float64) error {
	if m.source != NormalStart {
		return ErrNoLaw
	}
	checkLength(len(dst), m.count(rows))
	j := job{n: len(dst), scores: dst, ends: rows}
	if m.latent {
		return m.infer(&j, (*Model).latentScoreStep)
	}
	if !math.IsNaN(kernel.Sum(rows)) {
		return m.run(&j, 0, (*Model).scoreStep)
	}
	_, refusal := m.law()
	if refusal == nil {
		return m.infer(&j, (*Model).gappedScoreStep)
	}
	err := m.run(&j, 0, (*Model).scoreStep)
	if fault, ok := err.(*RowError); ok && fault.Column >= 0 && math.IsNaN(m.rows(rows).At(fault.Row, fault.Column)) {
		fault.Problem += "; " + refusal.Error()
	}
	return err
}

// ScoreGiven sets dst[i] to the score of row i as the end point from row i of starts.
// That density is exact, and has no tail probability.
func (m *Model) ScoreGiven(dst []Score, rows, starts []float64) error {
	checkLength(len(dst), m.count(rows))
	checkLength(len(starts), len(rows))
	if m.latent {
		return ErrLatent
	}
	return m.run(&job{n: len(dst), scores: dst, ends: rows, from: starts}, 0, (*Model).givenStep)
}

func (m *Model) scoreStep(j job, arena *block.Arena) {
	m.scoreComplete(&j, arena)
	m.setTails(&j, arena)
}

// scoreComplete scores the rows of a plain model, and leaves their typicality in each Tail.
func (m *Model) scoreComplete(j *job, arena *block.Arena) {
	g := m.bridge.density()
	var end forms.Block
	end.Init(g.joint, g.coef.Rows, kernel.Pad(j.n), arena)
	m.frame.inverse.LoadShifted(end.Points, m.rows(j.ends), g.shift, arena)
	g.score(j.scores, &end, arena)
	m.toDataUnits(j, arena)
	for i := range j.scores {
		j.scores[i].Tail = j.scores[i].LogDensity
	}
}

// gappedScoreStep scores the complete rows of a plain model as scoreStep does, and the others by their posterior.
func (m *Model) gappedScoreStep(j job, arena *block.Arena) {
	if j.n == 1 && slices.ContainsFunc(j.ends, math.IsNaN) { // a lone reading, which has no time for both
		m.latentScoreStep(j, arena)
		return
	}
	rows, filled := m.rows(j.ends), j
	filled.ends = arena.Floats(len(j.ends))
	for at, v := range j.ends {
		if filled.ends[at] = v; math.IsNaN(v) {
			filled.ends[at] = m.frame.Center[at%m.width]
		}
	}
	m.scoreComplete(&filled, arena)
	j.law.overRows(rows, false, arena, func(i int, p posterior) {
		if p.gaps > 0 {
			j.scores[i] = j.law.scoreOf(&p)
		}
	})
	m.setTails(&j, arena)
}

func (m *Model) latentScoreStep(j job, arena *block.Arena) {
	j.law.overRows(m.rows(j.ends), false, arena, func(i int, p posterior) { j.scores[i] = j.law.scoreOf(&p) })
	m.setTails(&j, arena)
}

// scoreOf leaves the row's typicality in the Tail.
func (l *rowLaw) scoreOf(p *posterior) Score {
	return Score{p.logMass + p.logMeasure + logImpossible*float64(p.impossible), l.error + math.Abs(p.correction), l.typicality(p)}
}

// typicality is the log-density that the row's point and levels would have on average, were its
// gaps filled. It does not depend on the columns' units, and compares across patterns of gaps.
// A map squeezes a stretch that few rows are in, as between two modes, to a short one among the
// scores. So a cell there also loses the factor by which its slope is below the map's mean slope.
func (l *rowLaw) typicality(p *posterior) float64 {
	sparseness := 1.0
	for j := range l.columns {
		if c := &l.columns[j]; c.Map != nil && !math.IsNaN(p.below[c.coordinate]) {
			v, s, i := c.Map.Values, c.Map.Scores, segment(c.Map.Values, p.row[j])
			if own, mean := (s[i+1]-s[i])*(v[len(v)-1]-v[0]), (s[len(s)-1]-s[0])*(v[i+1]-v[i]); own < mean {
				sparseness = max(sparseness*max(own/mean, 1e-9), 1e-300)
			}
		}
	}
	return p.logMass - p.entropy - l.logVolume + math.Log(sparseness) + logImpossible*float64(p.impossible)
}

// Typicality sets dst[i] to the statistic of row i that Record.HeldOut describes.
// For a complete row of a plain model it is the log-density, with the start taken as forgotten.
func (m *Model) Typicality(dst, rows []float64) error {
	checkLength(len(dst), m.count(rows))
	return m.infer(&job{n: len(dst), dst: dst, ends: rows}, func(m *Model, j job, arena *block.Arena) {
		j.law.overRows(m.rows(j.ends), false, arena, func(i int, p posterior) { j.dst[i] = j.law.typicality(&p) })
	})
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
