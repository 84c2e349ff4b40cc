package table

import (
	"io"
	"runtime/debug"
	"slices"
	"sort"

	"github.com/sbridge/sbridge/internal/parallel"
)

// A Table is all the rows of a file, less those that Options.SkipIncomplete leaves out.
type Table struct {
	Info
	Values  []float64 // Rows × Width
	Weights []float64 // one for each row and not all zero, or nil without Options.Weights
	Rows    int       // at least 1
	Skipped int64     // incomplete rows that were left out

	// Groups has each row's cell in the column of Options.Group. If that holds text,
	// they are indexes into GroupLevels.
	Groups      []float64
	GroupLevels []string

	runs []run
}

// A run is rows on consecutive lines, from the given one up to the next run.
type run struct {
	row  int
	line int64
}

func (r run) lineOf(row int) int64 { return r.line + int64(row-r.row) }

// Line returns the line of the file on which a row starts, as [Chunk.Line] does.
func (t *Table) Line(row int) int64 {
	return t.runs[sort.Search(len(t.runs), func(k int) bool { return t.runs[k].row > row })-1].lineOf(row)
}

// addRow counts a row that starts on the given line.
func (t *Table) addRow(line int64) {
	if n := len(t.runs); n == 0 || t.runs[n-1].lineOf(t.Rows) != line {
		t.runs = append(t.runs, run{t.Rows, line})
	}
	t.Rows++
}

// Read reads the whole table in src. It is [Open] followed by [Reader.ReadAll].
func Read(src io.Reader, name string, options Options) (*Table, error) {
	r, err := Open(src, name, options)
	if err != nil {
		return nil, err
	}
	return r.ReadAll()
}

// ReadAll reads the whole table in parallel, in little more memory than its values take.
// A table with no complete row is an error.
//
// Unless the options say which columns to use, it leaves row numbers and clocks out of a
// text table, and changes the Reader's Width, Names and Carried to match.
func (r *Reader) ReadAll() (*Table, error) {
	if err := r.checkMostlyNumbers(); err != nil {
		return nil, err
	}
	if err := r.checkRowCount(r.Rows); err != nil {
		return nil, err
	}
	var (
		t               Table
		values, weights pile
		whole           []float64 // if the file's size vouches for the row count
	)
	if r.Rows > 0 && r.options.Size > 0 {
		whole = make([]float64, int(r.Rows)*r.Width)
	}
	cut := func(c *Chunk) (bool, error) {
		if whole != nil {
			c.Values = whole[int(r.next)*r.Width:] // so that chunks are parsed in place
		}
		return r.Cut(c, 0)
	}
	err := parallel.Pipeline(cut, r.Parse, func(c *Chunk) error {
		if err := r.checkRowCount(int64(t.Rows + c.Rows)); err != nil {
			return err
		}
		if len(c.surveyed) > 0 {
			if err := r.source.(*textSource).surveyChunk(c, t.Rows); err != nil {
				return err
			}
		}
		from := 0
		for _, to := range append(c.Incomplete, c.Rows) {
			if rows := c.Values[from*r.Width : to*r.Width]; whole == nil {
				values.add(rows)
			} else if t.Skipped > 0 {
				copy(whole[t.Rows*r.Width:], rows)
			}
			if r.weighed {
				weights.add(c.Weights[from:to])
			}
			for i := from; i < to; i++ {
				t.addRow(c.Line(i))
			}
			if from = min(to+1, c.Rows); to < c.Rows {
				t.Skipped++
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := r.checkSomeComplete(&t); err != nil {
		return nil, err
	}
	if whole != nil {
		t.Values = whole[:t.Rows*r.Width]
	} else {
		t.Values = values.join()
	}
	if r.weighed {
		t.Weights = weights.join()
	}
	if r.Format == CSV {
		if err := r.finishSurveys(&t); err != nil {
			return nil, err
		}
	}
	if r.options.Group != "" {
		r.splitGroups(&t)
	}
	r.reviewColumns(&t)
	if r.Format == CSV && endsInSums(t.Values, r.Width) {
		r.notef(NoteTotals, "line %d is the sum of the rows above it but is used as data; delete it if it is a row of totals", t.Line(t.Rows-1))
	}
	if r.weighed && slices.Max(t.Weights) == 0 {
		return nil, r.errorf(ErrWeights, "the weights in column %q are all zero", r.options.Weights)
	}
	t.Info = r.Info
	return &t, nil
}

func (r *Reader) checkSomeComplete(t *Table) error {
	if t.Rows == 0 {
		return r.errorf(ErrNoCompleteRow, "none of the %d rows is complete", t.Skipped)
	}
	return nil
}

// A pile collects an unknown number of values without the copies that append leaves behind.
type pile struct {
	blocks [][]float64
	count  int
}

func (p *pile) add(x []float64) {
	const largestBlock = 1 << 17
	for len(x) > 0 {
		if n := len(p.blocks); n == 0 || len(p.blocks[n-1]) == cap(p.blocks[n-1]) {
			p.blocks = append(p.blocks, make([]float64, 0, min(p.count+len(x), largestBlock)))
		}
		last := &p.blocks[len(p.blocks)-1]
		n := min(len(x), cap(*last)-len(*last))
		*last, x, p.count = append(*last, x[:n]...), x[n:], p.count+n
	}
}

// join moves the values into one slice. The pages of a new slice take up memory only once
// they are written, so giving blocks back to the system on the way keeps the peak low.
func (p *pile) join() []float64 {
	batch := max(p.count/16, 1<<20)
	if p.count > batch {
		debug.FreeOSMemory() // or the runtime may clear all the pages, for starting in used ones
	}
	all := make([]float64, 0, p.count)
	released := 0
	for k := range p.blocks {
		all, p.blocks[k] = append(all, p.blocks[k]...), nil
		if len(all)-released > batch {
			debug.FreeOSMemory()
			released = len(all)
		}
	}
	return all
}
