package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// A Layout describes a table to write. Each input row, which is a row that was read or a
// draw that was asked for, gives Repeat output rows of Width values.
type Layout struct {
	Format Format
	Width  int
	Repeat int // 0 means 1

	// Keep, if set, picks the input rows to write by their values, which are NaN for an
	// incomplete row. Calls may overlap. A row's place then no longer says which it is, so
	// a .npy has the Leading columns too. Its Shape must be nil, and Rows is not used.
	Keep func(values []float64) bool

	// For CSV, whose columns are Leading, then Carried, then the values.
	Leading []Leading
	Carried []string   // Reader.Carried, or nil to drop those cells
	Names   []string   // of the values; nil gives x1, x2, …
	Levels  [][]string // as in Info; a category is written as its label

	// AnyColumn, if not nil, has the levels of each column of some other table. The last
	// value is then a cell of that table, from the column whose number is the value before.
	AnyColumn [][]string

	// Fill, if it reads text, has a CSV repeat its rows after the Leading columns, cell for
	// cell, with the values only in their gaps. Carried is then not used.
	Fill *Reader

	// For .npy, which holds only the values, as float64.
	//
	// Shape is the dimensions after the first, and nil means {Width}. The first dimension
	// is whatever fits. So {Repeat, Width} gives (input rows, Repeat, Width), nil gives
	// (input rows × Repeat, Width), and an empty Shape gives one dimension.
	Shape []int
	Rows  int64 // input rows, or −1 if unknown, like Reader.Rows
}

// A Leading column says which row of a CSV is which, such as path, t or draw.
type Leading struct {
	Name string
	// Value gives the cell for output row k of an input row. Calls may overlap.
	Value func(row int64, k int) float64
}

// A Writer writes a table. It has no buffer of its own, so each block reaches the
// destination at once, and it never closes the destination. The errors of the
// destination are returned as they are.
type Writer struct {
	dst      io.Writer
	layout   Layout
	levels   [][][]byte // for each value, and then for each of AnyColumn, its levels as cells
	perRow   int        // values in a .npy for each input row
	perEntry int        // values for each index of a .npy's first dimension
	start    int64      // where a header that has to be replaced is
	rows     int64      // input rows written
}

// ErrRowCount is returned by NewWriter for a .npy of unknown length that cannot be rewound.
var ErrRowCount = errors.New("a .npy starts with its row count, which is not known yet, and this output cannot be rewound")

// Write writes a whole table, whose values lie one row after another. It sets layout.Rows,
// and there must be no carried columns.
func Write(dst io.Writer, layout Layout, values []float64) error {
	layout.Rows = int64(len(values) / (layout.Width * max(1, layout.Repeat)))
	w, err := NewWriter(dst, layout)
	if err != nil {
		return err
	}
	var block Block
	w.Encode(&block, 0, values, nil)
	if err := w.Write(&block); err != nil {
		return err
	}
	return w.Finish()
}

// NewWriter writes the header of a table. For a .npy with an unknown number of rows, dst
// must be an io.Seeker that works. It panics if the sizes in the layout disagree.
func NewWriter(dst io.Writer, layout Layout) (*Writer, error) {
	layout.Repeat = max(1, layout.Repeat)
	stored := layout.Width
	if layout.Keep != nil {
		stored, layout.Rows = stored+len(layout.Leading), -1
	}
	if layout.Shape == nil {
		layout.Shape = []int{stored}
	}
	if layout.Fill != nil && (layout.Fill.Format != CSV || layout.Format != CSV) {
		layout.Fill = nil
	}
	w := &Writer{dst: dst, layout: layout, perRow: stored * layout.Repeat, perEntry: 1}
	for _, n := range layout.Shape {
		w.perEntry *= n
	}
	if layout.Width < 1 || w.perEntry < 1 || w.perRow%w.perEntry != 0 || layout.Names != nil && len(layout.Names) != layout.Width {
		panic("table: the sizes in a Layout disagree")
	}
	var header []byte
	switch {
	case layout.Format == CSV:
		header, w.levels = w.csvHeader(), levelCells(layout.Levels, layout.Width)
		w.levels = append(w.levels, levelCells(layout.AnyColumn, len(layout.AnyColumn))...)
	case layout.Rows >= 0:
		header = w.npyHeader(layout.Rows)
	default:
		file, ok := dst.(io.Seeker)
		if !ok {
			return nil, ErrRowCount
		}
		var err error
		if w.start, err = file.Seek(0, io.SeekCurrent); err != nil {
			return nil, ErrRowCount
		}
		header = w.npyHeader(0)
	}
	if _, err := dst.Write(header); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Writer) npyHeader(rows int64) []byte {
	return appendNPYHeader(nil, rows*int64(w.perRow/w.perEntry), w.layout.Shape)
}

func (w *Writer) csvHeader() (header []byte) {
	names := slices.Clone(w.layout.Names)
	for j := len(names); j < w.layout.Width; j++ {
		names = append(names, placeholder(j))
	}
	carried := w.layout.Carried
	if w.layout.Fill != nil {
		names, carried = w.layout.Fill.fillNames(names), nil
	}
	last := len(names)
	for _, column := range w.layout.Leading {
		names = append(names, column.Name)
	}
	names = distinct(append(names, carried...)) // the values come first, to keep their names
	for _, name := range slices.Concat(names[last:], names[:last]) {
		header = append(appendName(header, name), ',')
	}
	header[len(header)-1] = '\n'
	return header
}

// A Block is rows that are ready to write. Its zero value is ready for [Writer.Encode],
// and each use recycles the buffer of the last.
type Block struct {
	rows   int
	bytes  []byte // buffer, or the caller's values
	buffer []byte
}

// Encode fills b with the results for the input rows from index first on. There are
// Repeat × Width values for each input row, which must stay unchanged until b is written.
//
// If the input rows were read, from is their chunk; otherwise it is nil. It supplies the
// carried cells. The results of its incomplete rows are set to NaN in values, and NaN is
// an empty cell in a CSV. Calls on different blocks may overlap with each other and Write.
func (w *Writer) Encode(b *Block, first int64, values []float64, from *Chunk) {
	perRow := w.layout.Width * w.layout.Repeat
	b.rows = len(values) / perRow
	if len(values)%perRow != 0 || from != nil && from.Rows != b.rows {
		panic("table: the number of values does not suit the rows")
	}
	if from != nil {
		for _, i := range from.Incomplete {
			for j := range perRow {
				values[i*perRow+j] = math.NaN()
			}
		}
	}
	if w.layout.Format == NPY && w.layout.Keep == nil {
		if b.bytes = byteView(values); b.bytes == nil {
			b.buffer = appendFloats(b.buffer[:0], values)
			b.bytes = b.buffer
		}
		return
	}
	out, start := b.buffer[:0], 0
	for i := range b.rows {
		var carried []byte
		if len(w.layout.Carried) > 0 {
			carried, start = from.carried[start:from.carriedEnd[i]], from.carriedEnd[i]
		}
		results := values[i*perRow:][:perRow]
		if w.layout.Keep != nil && !w.layout.Keep(results) {
			b.rows--
			continue
		}
		for k := range w.layout.Repeat {
			row := results[k*w.layout.Width:][:w.layout.Width]
			switch out = w.appendLeading(out, first+int64(i), k); {
			case w.layout.Format == NPY:
				out = appendFloats(out, row)
			case w.layout.Fill != nil:
				out = w.appendFilled(out, from, i, row)
			default:
				out = w.appendRow(append(out, carried...), row)
			}
		}
	}
	b.buffer, b.bytes = out, out
}

// appendLeading appends the leading cells of output row k of an input row.
func (w *Writer) appendLeading(dst []byte, row int64, k int) []byte {
	for _, column := range w.layout.Leading {
		if x := column.Value(row, k); w.layout.Format == NPY {
			dst = appendFloats(dst, []float64{x})
		} else {
			dst = append(appendNumber(dst, x), ',')
		}
	}
	return dst
}

// appendRow appends values and a line end.
func (w *Writer) appendRow(dst []byte, values []float64) []byte {
	if math.IsNaN(values[0]) && isSeparatorsOnly(dst) {
		dst = append(dst, `""`...) // readers skip a line with nothing but separators
	}
	for j, x := range values {
		if w.layout.AnyColumn != nil && j == len(values)-1 && values[j-1] >= 0 {
			j = len(values) + int(values[j-1])
		}
		dst = append(w.appendValue(dst, j, x), ',')
	}
	dst[len(dst)-1] = '\n'
	return dst
}

// appendValue appends the cell for value j of a row. It is empty for NaN, and for a level
// that has no label.
func (w *Writer) appendValue(dst []byte, j int, x float64) []byte {
	switch levels := w.levels[j]; {
	case levels == nil && !math.IsNaN(x):
		return appendNumber(dst, x)
	case x >= 0 && x < float64(len(levels)) && x == math.Floor(x):
		return append(dst, levels[int(x)]...)
	}
	return dst
}

// isSeparatorsOnly reports whether the last line of text has nothing but commas.
func isSeparatorsOnly(text []byte) bool {
	for len(text) > 0 && text[len(text)-1] == ',' {
		text = text[:len(text)-1]
	}
	return len(text) == 0 || text[len(text)-1] == '\n'
}

// Write writes a block. Calls come one at a time, in the order of the rows.
func (w *Writer) Write(b *Block) error {
	w.rows += int64(b.rows)
	if len(b.bytes) == 0 {
		return nil
	}
	_, err := w.dst.Write(b.bytes)
	return err
}

// Finish completes the table after its last block.
func (w *Writer) Finish() error {
	if w.layout.Format == CSV || w.rows == w.layout.Rows {
		return nil
	}
	if w.layout.Rows >= 0 {
		return fmt.Errorf("wrote %d rows to a .npy that declares %d", w.rows, w.layout.Rows)
	}
	file, header := w.dst.(io.WriteSeeker), w.npyHeader(w.rows)
	if _, err := file.Seek(w.start, io.SeekStart); err != nil {
		return err
	}
	if _, err := file.Write(header); err != nil {
		return err
	}
	// A file that was opened for appending seeks, but still writes at its end.
	if at, err := file.Seek(0, io.SeekCurrent); err != nil || at != w.start+int64(len(header)) && at != 0 {
		return ErrRowCount
	}
	_, err := file.Seek(0, io.SeekEnd)
	return err
}
