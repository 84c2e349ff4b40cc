package table

import (
	"bytes"
	"fmt"
	"math"
)

// fillNames returns the names of all the columns of a text table, in its own order. If it
// has none, those in use take the given names.
func (r *Reader) fillNames(inUse []string) []string {
	names := make([]string, len(r.columns))
	for j, c := range r.columns {
		switch {
		case r.Names != nil:
			names[j] = c.name
		case c.use >= 0:
			names[j] = inUse[c.use]
		default:
			names[j] = fmt.Sprint("column", j+1)
		}
	}
	return names
}

// appendFilled appends row i of a chunk of text with the given values in its gaps, and a line end.
func (w *Writer) appendFilled(dst []byte, from *Chunk, i int, values []float64) []byte {
	t := w.layout.Fill.source.(*textSource)
	cutter := dialect{separator: t.separator} // Cut may be changing the rest of the dialect
	record := from.raw[from.spans[i].start:from.spans[i].end]
	for _, column := range t.columns {
		var c cell
		c, record, _, _ = cutter.cut(record)
		switch use := column.use; {
		case use >= 0 && math.IsNaN(from.Values[i*t.Width+use]):
			dst = w.appendValue(dst, use, values[use])
		case use >= 0 && column.known == nil && bytes.IndexByte(c.text, ',') >= 0:
			dst = appendCell(dst, bytes.Replace(c.text, []byte{','}, []byte{'.'}, 1)) // one table, one decimal mark
		default:
			dst = appendCell(dst, c.unquoted())
		}
		dst = append(dst, ',')
	}
	dst[len(dst)-1] = '\n'
	return dst
}
