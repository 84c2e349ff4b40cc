package potential

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// ErrLatent reports a call that follows paths through a model whose columns are mapped or
// categorical. [Model.Inner] can follow them in the model's own coordinates.
var ErrLatent = errors.New("the model has categories or mapped columns, which exist only at the end of a path: a category has no drift, no mean and no state on the way")

// WithKinds returns a model whose rows have a column of each kind. The columns of m are those
// that have a coordinate, in order; if none has, m has one column that stands for nothing.
// The result keeps the kinds, and has none of m's exported fields.
//
// Maps, probabilities and relations make the model latent. Its law is then the mixture that a
// start at 0 ends in, so m must have a normal start, and forget it.
func (m *Model) WithKinds(kinds []Kind) (*Model, error) {
	coordinates, latent := 0, false
	for j := range kinds {
		k := &kinds[j]
		if err := k.validate(kinds, len(m.bridge.mixture)); err != nil {
			return nil, fmt.Errorf("column %d: %w", j+1, err)
		}
		if k.HasCoordinate() {
			coordinates++
		}
		latent = latent || k.Map != nil || k.Relation != nil || len(k.Probabilities) > 0
	}
	if len(kinds) == 0 || max(1, coordinates) != m.frame.Width() {
		return nil, fmt.Errorf("%d of the %d columns have a coordinate, where the frame has %d", coordinates, len(kinds), m.frame.Width())
	}
	next := m.with(kinds, latent)
	if latent {
		if _, err := next.law(); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// with returns a model of the same frame and bridge, and nothing else of m.
func (m *Model) with(kinds []Kind, latent bool) *Model {
	next := &Model{frame: m.frame, bridge: m.bridge, source: m.source, limit: m.limit, fingerprint: m.fingerprint, kinds: kinds, latent: latent}
	next.width, next.law = cmp.Or(len(kinds), m.frame.Width()), sync.OnceValues(next.newRowLaw)
	return next
}

// Kinds returns the kind of each column, which must not be changed, or nil if all are plain.
func (m *Model) Kinds() []Kind { return m.kinds }

// Latent reports whether the frame's columns differ from those of a row, by maps, categories or relations.
func (m *Model) Latent() bool { return m.latent }

// Levels returns the names of each column's levels, which are nil for numbers, or nil if no column has any.
func (m *Model) Levels() (levels [][]string) {
	for j, k := range m.kinds {
		if len(k.Levels) > 0 {
			levels = append(append(levels, make([][]string, j-len(levels))...), k.Levels)
		}
	}
	if levels != nil {
		levels = append(levels, make([][]string, m.width-len(levels))...)
	}
	return levels
}

// Inner returns the plain model of the columns that have a coordinate, with their names.
func (m *Model) Inner() *Model {
	if m.kinds == nil {
		return m
	}
	inner := m.with(nil, false)
	for j, name := range m.Columns {
		if m.kinds[j].HasCoordinate() {
			inner.Columns = append(inner.Columns, name)
		}
	}
	if inner.Shape = m.Shape; m.Fit != nil {
		inner.Fit = new(*m.Fit)
		inner.Fit.HeldOut, inner.Fit.Detector = nil, nil
	}
	return inner
}

// Encode returns rows as Inner takes them. A coordinate that a row leaves open, by a gap, a
// spike or an impossible value, is drawn from its law given the rest of the row.
func (m *Model) Encode(rows []float64, stream rng.Stream) ([]float64, error) {
	if !m.latent && !slices.ContainsFunc(rows, math.IsNaN) {
		return rows, nil
	}
	const fork = 1 << 32 // so that the same stream can go on to drive paths from the rows
	n := m.count(rows)
	encoded := make([]float64, n*m.frame.Width())
	return encoded, m.infer(&job{n: n, dst: encoded, ends: rows, stream: stream.Fork(fork)}, (*Model).encodeStep)
}

// snap gives the end points of a model that is not latent the bounds, steps and spikes of their kinds.
func (m *Model) snap(rows linalg.Matrix) {
	for j := range m.kinds {
		for i := range rows.Rows {
			rows.Data[i*rows.Stride+j] = m.kinds[j].snap(rows.Data[i*rows.Stride+j])
		}
	}
}

// clamp keeps the means of end points within the bounds of their kinds.
func (m *Model) clamp(rows linalg.Matrix) {
	for j := range m.kinds {
		for i := range rows.Rows {
			rows.Data[i*rows.Stride+j] = m.kinds[j].Clamp(rows.Data[i*rows.Stride+j])
		}
	}
}
