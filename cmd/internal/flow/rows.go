package flow

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/sbridge/sbridge/cmd/internal/journey"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

// Transport returns the flow that draws where each row goes: once if draws is 0, and
// otherwise that many times.
func Transport(way journey.Journey, rows *table.Reader, draws int, stream rng.Stream) Flow {
	f := Flow{Model: way.Model, Rows: rows, Layout: RowLayout(way.Model, rows, draws)}
	if draws == 0 {
		f.Compute = func(b *Batch) error { return way.Transport(b.Results, b.Rows.Values, stream.Skip(uint64(b.First))) }
	} else {
		f.Compute = func(b *Batch) error { return drawRepeatedly(b, draws, stream, way.Transport) }
		f.Layout.Leading = rowAndDraw
	}
	return f
}

// Impute returns the flow that fills each gap: with its best value if draws is 0, and
// otherwise with that many draws. It counts the gaps as it is written.
func Impute(model *potential.Model, rows *table.Reader, draws int, stream rng.Stream) (f Flow, gaps *atomic.Int64) {
	f, gaps = Flow{Model: model, Rows: rows, Layout: RowLayout(model, rows, draws)}, new(atomic.Int64)
	f.Layout.Fill = rows
	if draws > 0 {
		f.Layout.Leading = rowAndDraw
	}
	f.Compute = func(b *Batch) error {
		gaps.Add(countGaps(b.Rows.Values))
		if draws == 0 {
			return model.Impute(b.Results, b.Rows.Values)
		}
		return drawRepeatedly(b, draws, stream, model.ImputeDraws)
	}
	return f, gaps
}

func countGaps(values []float64) (n int64) {
	for _, x := range values {
		if math.IsNaN(x) {
			n++
		}
	}
	return n
}

// drawRepeatedly calls draw with each row of a batch repeated. It gives row i·draws + j of
// the stream to draw j of row i.
func drawRepeatedly(b *Batch, draws int, stream rng.Stream, draw func(dst, rows []float64, stream rng.Stream) error) error {
	width := len(b.Rows.Values) / b.n
	b.scratch = resize(b.scratch, len(b.Results))
	for k := range b.n * draws {
		copy(b.scratch[k*width:], b.Rows.Values[k/draws*width:][:width])
	}
	err := draw(b.Results, b.scratch, stream.Skip(uint64(b.First)*uint64(draws)))
	if fault, ok := errors.AsType[*potential.RowError](err); ok {
		fault.Row /= draws
	}
	return err
}
