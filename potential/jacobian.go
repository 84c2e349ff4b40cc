package potential

import "github.com/sbridge/sbridge/internal/block"

// LogJacobians returns, for each row, what a log-density of its coordinates must gain to
// become that of the row. Rows differ in it only by their distance off the basis.
func (f Frame) LogJacobians(rows []float64) ([]float64, error) {
	m := &Model{frame: f, projection: f.Projection(), logVolume: f.logVolume(), limit: 1e150}
	scores := make([]Score, m.count(rows))
	err := m.run(&job{n: len(scores), scores: scores, ends: rows}, 128, func(m *Model, j job, arena *block.Arena) {
		m.toDataUnits(&j, arena)
	})
	gains := make([]float64, len(scores))
	for i, s := range scores {
		gains[i] = s.LogDensity
	}
	return gains, err
}
