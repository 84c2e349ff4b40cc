package flow

import (
	"fmt"
	"slices"
	"sync"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential/table"
)

// A piece is a chunk of a flow's paired table. A batch takes no more rows than the piece
// has left, so neither table waits for rows that the other has yet to deliver. Several
// batches may thus share a piece, and the first to need its values parses it.
type piece struct {
	table.Chunk
	parsed sync.Once
	err    error
}

// end returns the index of the row after the piece.
func (p *piece) end() int64 { return p.First + int64(p.Rows) }

// A Pairing hands out the pieces of a table.
type Pairing struct {
	*table.Reader
	current *piece
	spare   sync.Pool // of pieces whose rows have all been written
}

// cut takes into b at most limit rows, and the piece that has their pairs. At the end it
// checks that neither table has a row left.
func (p *Pairing) cut(b *Batch, rows *table.Reader, limit int) error {
	if p.current == nil || p.current.end() == b.First {
		p.current = new(piece)
		if used, ok := p.spare.Get().(*piece); ok {
			p.current = used
		}
		p.current.parsed = sync.Once{}
		if _, err := p.Cut(&p.current.Chunk, limit); err != nil {
			return err
		}
	}
	b.piece = p.current
	left := int(b.piece.end() - b.First)
	more, err := rows.Cut(&b.Rows, max(1, left))
	if err != nil || more == (left > 0) {
		return err
	}
	short, long := rows, p.Reader
	if more {
		short, long = long, short
	}
	return fmt.Errorf("%s ends after %s, and %s goes on; they must pair row by row", short.Name, option.Counted(b.First, "row"), long.Name)
}

// parse fills in the pairs of a batch. A row counts as incomplete if its pair is.
func (p *Pairing) parse(b *Batch) error {
	b.piece.parsed.Do(func() { b.piece.err = p.Parse(&b.piece.Chunk) })
	if b.piece.err != nil {
		return b.piece.err
	}
	start := int(b.First - b.piece.First)
	b.pairs = append(b.pairs[:0], b.piece.Values[start*p.Width:][:b.n*p.Width]...)
	for _, i := range b.piece.Incomplete {
		if i >= start && i < start+b.n {
			b.Rows.Incomplete = append(b.Rows.Incomplete, i-start)
		}
	}
	slices.Sort(b.Rows.Incomplete)
	b.Rows.Incomplete = slices.Compact(b.Rows.Incomplete)
	return nil
}

// release is called for each batch in order, once it is done with.
func (p *Pairing) release(b *Batch) {
	if b.piece.end() == b.First+int64(b.n) {
		p.spare.Put(b.piece)
	}
}
