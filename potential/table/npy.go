package table

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/sbridge/sbridge/internal/kernel"
)

// An npySource reads a NumPy array.
type npySource struct {
	*Reader
	npyHeader
	stream  io.Reader   // read in cut, unless data is set
	data    io.ReaderAt // the elements, read in parse
	partial []byte      // the start of a row from stream whose end is yet to come
	asIs    bool        // every column is used, in order
}

func openNPY(r *Reader, src io.Reader) (source, error) {
	h, err := readNPYHeader(src)
	if err != nil {
		return nil, r.locate(err, 0, 0)
	}
	n := &npySource{Reader: r, npyHeader: h, stream: src, asIs: true}
	if err := n.findData(); err != nil {
		return nil, err
	}
	r.Rows, r.columns = h.rows, make([]column, h.width)
	if err := r.choose(false); err != nil {
		return nil, err
	}
	for j, c := range r.columns {
		n.asIs = n.asIs && c.use == j
	}
	if n.asIs && len(h.shape) > 1 {
		r.Shape = h.shape
		r.options.Gaps = r.options.Gaps && !r.findsCategories() // images are fitted as plain numbers
	}
	return n, nil
}

// findData checks the size of the file, and sets n.data if it can or must.
func (n *npySource) findData() error {
	need := n.dataBytes()
	if size := n.options.Size; size > 0 {
		start := n.length
		if file, ok := n.stream.(interface {
			io.ReaderAt
			io.Seeker
		}); ok {
			if at, err := file.Seek(0, io.SeekCurrent); err == nil {
				start, n.data = at, io.NewSectionReader(file, at, need)
			}
		}
		if have := size - start; have < need {
			return n.errorf(ErrMalformed, "%d rows of %d need %d bytes, but there are %d: %s", n.rows, n.width, need, have, cutShort)
		} else if have > need {
			n.notef(NoteExtraBytes, "%d bytes after the first array are not read", have-need)
		}
	}
	if n.fortran = n.fortran && n.width > 1; n.fortran && n.data == nil {
		// The stored form is held beside the values that ReadAll makes of it.
		if need > n.maxBytes()/2 {
			return n.errorf(ErrTooLarge, "the array is in Fortran order and too large to read from a pipe; give it as a file")
		}
		all, err := readExactly(n.stream, int(need))
		if err != nil {
			return n.locate(err, 0, 0)
		}
		n.data = bytes.NewReader(all)
	}
	return nil
}

func (n *npySource) cut(c *Chunk, maxRows int) error {
	rows := max(1, 2*chunkValues/n.width)
	if n.fortran { // each column takes a read of its own
		rows = max(rows, min(256, MaxColumns/n.width))
	}
	c.Rows = int(min(int64(min(rows, maxRows)), n.rows-c.First))
	if n.data != nil || c.Rows == 0 {
		return nil
	}
	// A pipe gives the rows that have arrived, and is waited on only for the first.
	_, stored, _ := n.buffers(c)
	rowBytes, have := n.width*n.element.size, copy(stored, n.partial)
	got, err := io.ReadAtLeast(n.stream, stored[have:], rowBytes-have)
	if err != nil {
		return n.locate(truncated(err), 0, 0)
	}
	c.Rows = (have + got) / rowBytes
	n.partial = append(n.partial[:0], stored[c.Rows*rowBytes:have+got]...)
	return nil
}

// buffers returns where c keeps all its columns, and their stored form. Those are the
// same memory if there is nothing to decode.
func (n *npySource) buffers(c *Chunk) (all []float64, stored []byte, same bool) {
	buffer := &c.Values
	if !n.asIs || n.fortran {
		buffer = &c.unpicked
	}
	*buffer = resize(*buffer, c.Rows*n.width)
	if view := byteView(*buffer); view != nil && n.element == (element{class: 'f', size: 8}) {
		return *buffer, view, true
	}
	c.raw = resize(c.raw, len(*buffer)*n.element.size)
	return *buffer, c.raw, false
}

func (n *npySource) parse(c *Chunk) error {
	all, stored, same := n.buffers(c)
	if n.data != nil {
		if err := n.read(stored, c.First); err != nil {
			return n.locate(truncated(err), 0, 0)
		}
	}
	if !same {
		n.element.decode(all, stored)
	}
	if !n.asIs || n.fortran {
		n.pick(c, all)
	}
	n.replaceCodes(c)
	// The sum of squares is small only if every value is.
	if kernel.Dot(c.Values, c.Values)+kernel.Dot(c.Weights, c.Weights) < MaxMagnitude*MaxMagnitude/2 {
		return nil
	}
	return n.check(c)
}

// replaceCodes puts NaN in place of the missing codes, except among the numbers of levels.
func (n *npySource) replaceCodes(c *Chunk) {
	if n.declared.numbers == nil {
		return
	}
	single := n.element.class == 'f' && n.element.size == 4
	for i, x := range c.Values {
		isLevel := n.Levels != nil && n.Levels[i%n.Width] != nil
		for _, code := range n.declared.numbers {
			if !isLevel && (x == code || single && x == float64(float32(code))) { // a float32 has rounded the code
				c.Values[i] = math.NaN()
			}
		}
	}
}

// read fills dst with the rows from first on, in the order in which they are stored.
func (n *npySource) read(dst []byte, first int64) error {
	runs, size := 1, int64(n.element.size)
	offset := first * int64(n.width) * size
	if n.fortran {
		runs, offset = n.width, first*size
	}
	length := len(dst) / runs
	for k := range runs {
		if got, err := n.data.ReadAt(dst[k*length:][:length], offset+int64(k)*n.rows*size); got < length {
			return err
		}
	}
	return nil
}

// pick copies the columns in use from all, which is in the order of the file.
func (n *npySource) pick(c *Chunk, all []float64) {
	for j, column := range n.columns {
		from, step := j, n.width
		if n.fortran {
			from, step = n.fortranColumn(j)*c.Rows, 1
		}
		if column.use == asWeight {
			gather(c.Weights, 1, all[from:], step, c.Rows)
		} else if column.use >= 0 {
			gather(c.Values[column.use:], n.Width, all[from:], step, c.Rows)
		}
	}
}

func gather(dst []float64, dstStep int, src []float64, srcStep, n int) {
	for i := range n {
		dst[i*dstStep] = src[i*srcStep]
	}
}

// fortranColumn returns the place in Fortran order of the column that is j in C order.
func (n *npySource) fortranColumn(j int) (place int) {
	for k := len(n.shape) - 1; k >= 0; k-- {
		place, j = place*n.shape[k]+j%n.shape[k], j/n.shape[k]
	}
	return place
}

// check looks at each value of c, and marks or reports the rows that are not usable.
func (n *npySource) check(c *Chunk) error {
	for i := range c.Rows {
		complete := true
		for j, column := range n.columns {
			var err error
			if column.use == asWeight {
				err = checkValue(c.Weights[i])
			} else if column.use >= 0 && !(n.keepsGaps() && math.IsNaN(c.Values[i*n.Width+column.use])) {
				err = checkValue(c.Values[i*n.Width+column.use])
			}
			if err != nil && !(n.options.SkipIncomplete && errors.Is(err, ErrIncomplete)) {
				return n.locate(err, c.Line(i), j+1)
			}
			complete = complete && err == nil
		}
		if !complete {
			c.Incomplete = append(c.Incomplete, i)
		}
	}
	return nil
}
