package main

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

// A flow is a table that a model computes a batch at a time: from the rows of another
// table, or from nothing but their numbers.
type flow struct {
	model  *potential.Model
	rows   *table.Reader // or nil, for layout.Rows draws
	paired *pairing      // a second table that is read in step with rows, or nil
	layout table.Layout  // with rows, stream sets Rows and Carried; it always sets Format

	// wide is set if a row costs so much that batches are better wide than in the cache.
	wide bool

	// compute fills b.results. The Row of a potential.RowError counts within the batch.
	// Calls overlap.
	compute func(b *batch) error
}

// A batch is some rows on their way through a flow. Each worker reuses one.
type batch struct {
	first   int64 // the index of the first row
	n       int
	rows    table.Chunk
	pairs   []float64 // the values of the paired rows
	results []float64

	scratch      []float64               // for compute
	scores       []potential.Score       // for compute
	explanations []potential.Explanation // for compute

	piece *piece // of the paired table
	block table.Block
}

// maxRowValues bounds the results of one row, which are held at once.
const maxRowValues = 1 << 24

// batchRows returns the most rows in a batch: a power of two, so that blocks are full.
func (f *flow) batchRows() int {
	const (
		cached = 32 << 10  // values, which leave room in a level 2 cache for the model's work
		most   = 256 << 10 // values, which keep the memory of a worker to a few megabytes
		block  = 64        // rows; the model's blocks hold this many times a power of two
	)
	perRow := max(f.model.Width(), f.layout.Width*max(1, f.layout.Repeat))
	rows := min(max(cached/perRow, block), 64*block)
	if f.wide {
		rows = 32 * block
	}
	rows = max(1, min(rows, most/perRow))
	return 1 << (bits.Len(uint(rows)) - 1)
}

// stream computes a flow and writes it, in memory that does not grow with its length.
// A batch is the rows that have arrived, and is written as soon as it is computed.
func (c *call) stream(f flow, to destination) error {
	if perRow := int64(f.layout.Width) * int64(f.layout.Repeat); perRow > maxRowValues {
		return fmt.Errorf("each row would give %d values, which is over the limit of %d", perRow, maxRowValues)
	}
	if f.layout.Format = to.format; f.rows != nil {
		f.layout.Rows, f.layout.Carried = f.rows.Rows, f.rows.Carried
	}
	out, err := c.create(to.path)
	if err != nil {
		return err
	}
	writer, err := table.NewWriter(out, f.layout)
	if err != nil {
		return err
	}
	var next, incomplete int64
	limit, quiet := f.batchRows(), out == output(c.stdout) && isTerminal(c.stdout.dst)
	err = parallel.Pipeline(
		func(b *batch) (bool, error) {
			if err := f.cut(b, next, limit); err != nil {
				return false, err
			}
			next += int64(b.n)
			return b.n > 0, c.ctx.Err()
		},
		func(b *batch) error { return f.work(b, writer) },
		func(b *batch) error {
			incomplete += int64(len(b.rows.Incomplete))
			if f.paired != nil {
				f.paired.release(b)
			}
			if !quiet {
				c.progress("%d rows", b.first)
			}
			return writer.Write(&b.block)
		})
	if err != nil {
		return err
	}
	if err := writer.Finish(); err != nil {
		return err
	}
	if f.rows != nil {
		c.passOn(f.rows)
	}
	if f.paired != nil {
		c.passOn(f.paired.Reader)
	}
	if incomplete > 0 && f.layout.Keep == nil {
		c.note("left the results of %s empty", counted(incomplete, "incomplete row"))
	} else if incomplete > 0 {
		c.note("left out %s", counted(incomplete, "incomplete row"))
	}
	return out.Commit()
}

// cut takes into b at most limit rows, from the index first on.
func (f *flow) cut(b *batch, first int64, limit int) (err error) {
	b.first = first
	switch {
	case f.rows == nil:
		b.n = int(min(int64(limit), f.layout.Rows-first))
		return nil
	case f.paired == nil:
		_, err = f.rows.Cut(&b.rows, limit)
	default:
		err = f.paired.cut(b, f.rows, limit)
	}
	b.n = b.rows.Rows
	return err
}

// work takes a batch from stored rows to results that are ready to write.
func (f *flow) work(b *batch, writer *table.Writer) error {
	var read *table.Chunk
	if f.rows != nil {
		if err := f.parse(b); err != nil {
			return err
		}
		read = &b.rows
	}
	b.results = resize(b.results, b.n*f.layout.Width*max(1, f.layout.Repeat))
	if err := f.compute(b); err != nil {
		return f.locate(b, err)
	}
	writer.Encode(&b.block, b.first, b.results, read)
	return nil
}

// parse fills in the values of a batch. The model's centre stands in for incomplete rows,
// since zeros may be far out. A latent model takes any row.
func (f *flow) parse(b *batch) error {
	if err := f.rows.Parse(&b.rows); err != nil {
		return err
	}
	if f.paired != nil {
		if err := f.paired.parse(b); err != nil {
			return err
		}
	}
	if f.model.Latent() {
		return nil
	}
	center := f.model.Frame().Center
	for _, i := range b.rows.Incomplete {
		if copy(b.rows.Values[i*len(center):], center); f.paired != nil {
			copy(b.pairs[i*len(center):], center)
		}
	}
	return nil
}

// locate gives a potential.RowError its file, line and column.
func (f *flow) locate(b *batch, err error) error {
	fault, ok := errors.AsType[*potential.RowError](err)
	if !ok {
		return err
	}
	row := b.first + int64(fault.Row)
	if f.rows == nil {
		return fmt.Errorf("draw %d: %s", row+1, fault.Problem)
	}
	if at := fault.Row*f.rows.Width + fault.Column; f.paired != nil && fault.Column >= 0 && math.Abs(b.pairs[at]) > math.Abs(b.rows.Values[at]) {
		return rowError(&f.paired.Info, b.piece.Line(int(row-b.piece.First)), fault)
	}
	return rowError(&f.rows.Info, b.rows.Line(fault.Row), fault)
}

// resize returns s with length n. It keeps what s has up to its capacity.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// rowLayout returns the layout of rows like the model's: one for each input row if repeat
// is 0, and otherwise that many. rows, which may be nil, has the names that the model lacks.
func rowLayout(model *potential.Model, rows *table.Reader, repeat int) table.Layout {
	layout := table.Layout{Width: model.Width(), Repeat: repeat, Names: model.Columns, Levels: model.Levels(), Shape: model.Shape}
	if layout.Names == nil && rows != nil {
		layout.Names = rows.Names
	}
	if layout.Shape == nil {
		layout.Shape = []int{model.Width()}
	}
	if repeat > 0 {
		layout.Shape = slices.Concat([]int{repeat}, layout.Shape)
	}
	return layout
}

// rowNumber returns a column that numbers the input rows from 0, as a .npy's first index does.
func rowNumber(name string) table.Leading {
	return table.Leading{Name: name, Value: func(row int64, _ int) float64 { return float64(row) }}
}

// rowAndDraw are the leading columns of a table with several draws for each row.
var rowAndDraw = []table.Leading{rowNumber("row"), {Name: "draw", Value: func(_ int64, k int) float64 { return float64(k) }}}

// drawRepeatedly calls draw with each row of a batch repeated. It gives row i·draws + j of
// the stream to draw j of row i.
func drawRepeatedly(b *batch, draws int, stream rng.Stream, draw func(dst, rows []float64, stream rng.Stream) error) error {
	width := len(b.rows.Values) / b.n
	b.scratch = resize(b.scratch, len(b.results))
	for k := range b.n * draws {
		copy(b.scratch[k*width:], b.rows.Values[k/draws*width:][:width])
	}
	err := draw(b.results, b.scratch, stream.Skip(uint64(b.first)*uint64(draws)))
	if fault, ok := errors.AsType[*potential.RowError](err); ok {
		fault.Row /= draws
	}
	return err
}
