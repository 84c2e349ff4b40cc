package api

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/sbridge/sbridge/potential/table"
)

// An origin is an Origin of sbridge.d.ts.
type origin struct {
	File    octets   `json:"file"`
	Carried []string `json:"carried"`
	Places  []int    `json:"places"`
	Lines   *floats  `json:"lines"`
	Skipped int64    `json:"skipped"`
}

// describeOrigin returns the origin of a table that has been read. JavaScript adds the file.
func (e *Engine) describeOrigin(reader *table.Reader, t *table.Table) object {
	lines := make([]float64, t.Rows)
	for i := range lines {
		lines[i] = float64(t.Line(i))
	}
	return object{"carried": append([]string{}, t.Carried...), "places": reader.Places(), "lines": e.array(lines), "skipped": t.Skipped}
}

func (e *Engine) readHeader(a struct {
	File    octets `json:"file"`
	Options struct {
		Name string `json:"name"`
	} `json:"options"`
}) (any, error) {
	return e.header(a.File, cmp.Or(a.Options.Name, unnamedTable))
}

func (e *Engine) header(array octets, name string) ([]string, error) {
	file, err := e.readFile(array)
	if err != nil {
		return nil, err
	}
	reader, err := table.Open(file, name, table.Options{Gaps: true, Categories: true, Size: file.Size()})
	if err != nil {
		return nil, err
	}
	return reader.Header(), nil
}

// reopen opens the file of an origin for its lines and its carried cells alone. Every column
// in use is read as a category with no levels, so that no cell can be an error.
func (e *Engine) reopen(from *origin) (*table.Reader, error) {
	header, err := e.header(from.File, unnamedTable)
	if err != nil {
		return nil, err
	}
	file, err := e.readFile(from.File)
	if err != nil {
		return nil, err
	}
	options := table.Options{Width: len(from.Places), SkipIncomplete: true, Size: file.Size()}
	for _, j := range from.Places {
		key := strconv.Itoa(j + 1)
		if slices.Contains(header, key) && j >= 0 && j < len(header) {
			key = header[j] // a name comes before a number
		}
		options.Columns, options.Levels = append(options.Columns, key), append(options.Levels, []string{})
	}
	return table.Open(file, unnamedTable, options)
}

// writeInPlace writes a row for each row of an origin's file: its carried cells, and then
// the row of values that came from its line, or nothing if it was skipped.
func (e *Engine) writeInPlace(dst io.Writer, layout table.Layout, values []float64, from *origin) error {
	lines, err := e.readFloats("the lines of origin", from.Lines)
	if err != nil {
		return err
	}
	if len(values) != len(lines)*layout.Width {
		return fmt.Errorf("there are %d rows, and %d were read from the file; for other rows, leave out origin", len(values)/layout.Width, len(lines))
	}
	reader, err := e.reopen(from)
	if err != nil {
		return err
	}
	layout.Carried, layout.Rows = reader.Carried, reader.Rows
	writer, err := table.NewWriter(dst, layout)
	if err != nil {
		return err
	}
	var (
		chunk table.Chunk
		block table.Block
	)
	for {
		if more, err := reader.Cut(&chunk, 0); err != nil || !more {
			return err
		}
		if err := reader.Parse(&chunk); err != nil {
			return err
		}
		results := make([]float64, chunk.Rows*layout.Width)
		chunk.Incomplete = nil // only the rows that the first reading skipped are left empty
		for i := range chunk.Rows {
			if row, found := slices.BinarySearch(lines, float64(chunk.Line(i))); found {
				copy(results[i*layout.Width:], values[row*layout.Width:][:layout.Width])
			} else {
				chunk.Incomplete = append(chunk.Incomplete, i)
			}
		}
		writer.Encode(&block, chunk.First, results, &chunk)
		if err := writer.Write(&block); err != nil {
			return err
		}
	}
}
