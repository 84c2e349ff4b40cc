package table

// A cursor is the state of reading one row at a time.
type cursor struct {
	chunk  Chunk
	rowErr error // in the current row
	err    error // that ended the reading
}

// Next moves to the next row, and reports false at the end of the table or when
// [Reader.Err] has an error. It waits for no more than that row, and allocates nothing for
// a sound one once its buffers have grown. Under Options.SkipIncomplete it passes over
// incomplete rows.
func (r *Reader) Next() bool {
	c := &r.cursor
	for c.err == nil {
		var more bool
		if more, c.err = r.Cut(&c.chunk, 1); !more {
			break
		}
		if c.rowErr = r.Parse(&c.chunk); c.rowErr != nil || len(c.chunk.Incomplete) == 0 {
			return true
		}
	}
	return false
}

// Row returns the values of the current row, which are valid until the next call of Next.
// An error concerns this row alone, so reading can go on.
func (r *Reader) Row() ([]float64, error) {
	if r.cursor.rowErr != nil {
		return nil, r.cursor.rowErr
	}
	return r.cursor.chunk.Values, nil
}

// Line returns the line on which the current row starts, as [Chunk.Line] does.
func (r *Reader) Line() int64 { return r.cursor.chunk.Line(0) }

// Err returns the error that stopped Next, or nil if it reached the end.
func (r *Reader) Err() error { return r.cursor.err }
