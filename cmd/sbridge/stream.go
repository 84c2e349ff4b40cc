package main

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/internal/table"
	"github.com/sbridge/sbridge/potential"
)

// A flow is a table that a model computes a batch at a time: from the rows of another
// table, or from nothing but their numbers.
type flow struct {
	model  *potential.Model
	rows   *table.Reader // or nil, for layout.Rows draws
	paired *table.Reader // a second table that is read in step with rows, or nil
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

	scratch []float64         // for compute
	scores  []potential.Score // for compute

	pieces []table.Chunk // of the paired table, whose chunks may end elsewhere
	block  table.Block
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
	var next, blank int64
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
			if blank += int64(len(b.rows.Incomplete)); !quiet {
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
	if blank > 0 {
		c.note("left the results of %s empty", counted(blank, "incomplete row"))
	}
	return out.Commit()
}

// cut takes into b at most limit rows, from the index first on.
func (f *flow) cut(b *batch, first int64, limit int) error {
	if b.first = first; f.rows == nil {
		b.n = int(min(int64(limit), f.layout.Rows-first))
		return nil
	}
	if _, err := f.rows.Cut(&b.rows, limit); err != nil {
		return err
	}
	if b.n = b.rows.Rows; f.paired == nil {
		return nil
	}
	return f.cutPairs(b)
}

// cutPairs takes as many paired rows as b has rows, and at the end checks that none is left.
func (f *flow) cutPairs(b *batch) error {
	uneven := func(short, long *table.Reader, rows int64) error {
		return fmt.Errorf("%s ends after %s, and %s goes on; they must pair row by row", short.Name, counted(rows, "row"), long.Name)
	}
	if b.n == 0 {
		more, err := f.paired.Cut(new(table.Chunk), 1)
		if more {
			return uneven(f.rows, f.paired, b.first)
		}
		return err
	}
	b.pieces = b.pieces[:0]
	for taken := 0; taken < b.n; {
		b.pieces = resize(b.pieces, len(b.pieces)+1)
		piece := &b.pieces[len(b.pieces)-1]
		if more, err := f.paired.Cut(piece, b.n-taken); err != nil {
			return err
		} else if !more {
			return uneven(f.paired, f.rows, b.first+int64(taken))
		}
		taken += piece.Rows
	}
	return nil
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

// parse fills in the values of a batch. A row counts as incomplete if its pair is. The
// model's centre stands in for such rows, since zeros may be far out.
func (f *flow) parse(b *batch) error {
	if err := f.rows.Parse(&b.rows); err != nil {
		return err
	}
	b.pairs = b.pairs[:0]
	for k := range b.pieces {
		piece := &b.pieces[k]
		if err := f.paired.Parse(piece); err != nil {
			return err
		}
		b.pairs = append(b.pairs, piece.Values...)
		for _, i := range piece.Incomplete {
			b.rows.Incomplete = append(b.rows.Incomplete, int(piece.First-b.first)+i)
		}
	}
	slices.Sort(b.rows.Incomplete)
	b.rows.Incomplete = slices.Compact(b.rows.Incomplete)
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
		piece := &b.pieces[slices.IndexFunc(b.pieces, func(p table.Chunk) bool { return row < p.First+int64(p.Rows) })]
		return rowError(f.paired, piece.Line(int(row-piece.First)), fault)
	}
	return rowError(f.rows, b.rows.Line(fault.Row), fault)
}

// resize returns s with length n. It keeps what s has up to its capacity.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// rowLayout returns the layout of rows like the model's: one for each input row if repeat
// is 0, and otherwise that many. rows, which may be nil, has the names that the model lacks.
func rowLayout(model *potential.Model, rows *table.Reader, repeat int) table.Layout {
	layout := table.Layout{Width: model.Width(), Repeat: repeat, Names: model.Columns, Shape: model.Shape}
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
