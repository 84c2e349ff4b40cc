// Package flow computes a table with a model, a batch at a time. The command and the
// JavaScript library both write their files through it, so those have the same rows,
// columns and gaps.
package flow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
)

// A Flow is a table that a model computes a batch at a time: from the rows of another
// table, or from nothing but their numbers.
type Flow struct {
	Model  *potential.Model
	Rows   *table.Reader // or nil, for Layout.Rows draws
	Paired *Pairing      // a second table that is read in step with Rows, or nil
	Layout table.Layout  // with Rows, Write sets its Rows and Carried

	// Wide is set if a row costs so much that batches are better wide than in the cache.
	Wide bool

	// Compute fills b.Results. The Row of a potential.RowError counts within the batch.
	// Calls overlap.
	Compute func(b *Batch) error
}

// A Batch is some rows on their way through a flow. Each worker reuses one.
type Batch struct {
	First   int64 // the index of the first row
	Rows    table.Chunk
	Results []float64

	n     int
	pairs []float64 // the values of the paired rows

	scratch      []float64               // for Compute
	scores       []potential.Score       // for Compute
	explanations []potential.Explanation // for Compute

	piece *piece // of the paired table
	block table.Block
}

// MaxRowValues bounds the results of one row, which are held at once.
const MaxRowValues = 1 << 24

// batchRows returns the most rows in a batch: a power of two, so that blocks are full.
func (f *Flow) batchRows() int {
	const (
		cached = 32 << 10  // values, which leave room in a level 2 cache for the model's work
		most   = 256 << 10 // values, which keep the memory of a worker to a few megabytes
		block  = 64        // rows; the model's blocks hold this many times a power of two
	)
	perRow := max(f.Model.Width(), f.Layout.Width*max(1, f.Layout.Repeat))
	rows := min(max(cached/perRow, block), 64*block)
	if f.Wide {
		rows = 32 * block
	}
	rows = max(1, min(rows, most/perRow))
	return 1 << (bits.Len(uint(rows)) - 1)
}

// Write computes a flow and writes it, in memory that does not grow with its length.
// A batch is the rows that have arrived, and is written as soon as it is computed.
// progress, if not nil, is told how many rows are done. Write returns the number of incomplete rows.
func (f *Flow) Write(ctx context.Context, dst io.Writer, progress func(rows int64)) (incomplete int64, err error) {
	if perRow := int64(f.Layout.Width) * int64(f.Layout.Repeat); perRow > MaxRowValues {
		return 0, fmt.Errorf("each row would give %d values, which is over the limit of %d", perRow, MaxRowValues)
	}
	if f.Rows != nil {
		f.Layout.Rows, f.Layout.Carried = f.Rows.Rows, f.Rows.Carried
	}
	writer, err := table.NewWriter(dst, f.Layout)
	if err != nil {
		return 0, err
	}
	var next int64
	limit := f.batchRows()
	err = parallel.Pipeline(
		func(b *Batch) (bool, error) {
			if err := f.cut(b, next, limit); err != nil {
				return false, err
			}
			next += int64(b.n)
			return b.n > 0, ctx.Err()
		},
		func(b *Batch) error { return f.work(b, writer) },
		func(b *Batch) error {
			incomplete += int64(len(b.Rows.Incomplete))
			if f.Paired != nil {
				f.Paired.release(b)
			}
			if progress != nil {
				progress(b.First)
			}
			return writer.Write(&b.block)
		})
	if err != nil {
		return 0, err
	}
	return incomplete, writer.Finish()
}

// DescribeIncomplete says what Write did with n incomplete rows.
func (f *Flow) DescribeIncomplete(n int64) string {
	rows := option.Counted(n, "incomplete row")
	if f.Layout.Keep != nil {
		return "left out " + rows
	}
	return "left the results of " + rows + " empty"
}

// cut takes into b at most limit rows, from the index first on.
func (f *Flow) cut(b *Batch, first int64, limit int) (err error) {
	b.First = first
	switch {
	case f.Rows == nil:
		b.n = int(min(int64(limit), f.Layout.Rows-first))
		return nil
	case f.Paired == nil:
		_, err = f.Rows.Cut(&b.Rows, limit)
	default:
		err = f.Paired.cut(b, f.Rows, limit)
	}
	b.n = b.Rows.Rows
	return err
}

// work takes a batch from stored rows to results that are ready to write.
func (f *Flow) work(b *Batch, writer *table.Writer) error {
	var read *table.Chunk
	if f.Rows != nil {
		if err := f.parse(b); err != nil {
			return err
		}
		read = &b.Rows
	}
	b.Results = resize(b.Results, b.n*f.Layout.Width*max(1, f.Layout.Repeat))
	if err := f.Compute(b); err != nil {
		return f.locate(b, err)
	}
	writer.Encode(&b.block, b.First, b.Results, read)
	return nil
}

// parse fills in the values of a batch. The model's centre stands in for incomplete rows,
// since zeros may be far out. A latent model takes any row.
func (f *Flow) parse(b *Batch) error {
	if err := f.Rows.Parse(&b.Rows); err != nil {
		return err
	}
	if f.Paired != nil {
		if err := f.Paired.parse(b); err != nil {
			return err
		}
	}
	if f.Model.Latent() {
		return nil
	}
	center := f.Model.Frame().Center
	for _, i := range b.Rows.Incomplete {
		if copy(b.Rows.Values[i*len(center):], center); f.Paired != nil {
			copy(b.pairs[i*len(center):], center)
		}
	}
	return nil
}

// locate gives a potential.RowError its file, line and column.
func (f *Flow) locate(b *Batch, err error) error {
	fault, ok := errors.AsType[*potential.RowError](err)
	if !ok {
		return err
	}
	row := b.First + int64(fault.Row)
	if f.Rows == nil {
		return fmt.Errorf("draw %d: %s", row+1, fault.Problem)
	}
	if at := fault.Row*f.Rows.Width + fault.Column; f.Paired != nil && fault.Column >= 0 && math.Abs(b.pairs[at]) > math.Abs(b.Rows.Values[at]) {
		return RowError(&f.Paired.Info, b.piece.Line(int(row-b.piece.First)), fault)
	}
	return RowError(&f.Rows.Info, b.Rows.Line(fault.Row), fault)
}

// resize returns s with length n. It keeps what s has up to its capacity.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
