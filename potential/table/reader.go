package table

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/sbridge/sbridge/potential"
)

// Options say which columns to read. The zero value takes every column of numbers.
type Options struct {
	// Columns lists the only columns to use, in order. Ignore lists columns to leave
	// out, and Weights is the column of row weights. Each is a name or, if no column
	// has that name, a number from 1 that counts every column of the file.
	Columns, Ignore []string
	Weights         string

	// Group is a column that says which group each row is in, such as its time or its label.
	// It is never left out, and is not among the values. It is for ReadAll alone.
	Group string

	// Names and Width are those of a model or of another table, which this one must
	// match. Where both sides have names, columns come in the order of Names and the
	// others are carried. Otherwise they go by position, as they also do if Columns
	// lists columns with other names. Names may be nil, and Width 0 for any width.
	Names []string
	Width int

	// SkipIncomplete accepts rows that are short, or have an empty cell, NA, NaN or Inf.
	// ReadAll leaves them out, and Parse marks them.
	SkipIncomplete bool

	// Gaps reads an empty cell, NA, NaN and the like as NaN, unless SkipIncomplete is set.
	// Missing lists more values that stand for a gap, as numbers or text, such as "-999".
	Gaps    bool
	Missing []string

	// Categories has ReadAll read a column of text, or of True and False, as the numbers of
	// its levels, unless it holds ids, free text or dates. It has no effect with a Width.
	// Categorical lists columns, as Columns does, to read so whatever they hold. Both are
	// for ReadAll alone.
	Categories  bool
	Categorical []string

	// Levels are those of a model or of another table, for each of the Width columns, and
	// nil for one of numbers. A label is read as its index there, or as −1 if it is new.
	// One that is not UTF-8 also matches its LabelText.
	Levels [][]string

	// Size is the length in bytes of a regular file, or 0 for anything else. With it, a
	// truncated .npy fails in Open, and one that is an io.ReaderAt and an io.Seeker is
	// read in parallel.
	Size int64

	// MaxBytes, if positive, bounds the memory for values that are held at once. A larger
	// table is then an error, and not a crash.
	MaxBytes int64
}

// Info describes a table that is being read, or has been.
type Info struct {
	Name    string   // of the file, for messages
	Format  Format   // told by the first bytes
	Width   int      // values in a row, at least 1
	Names   []string // of those values, or nil if the file has none
	Shape   []int    // of a row, if a .npy has three or more dimensions and all are used
	Carried []string // names of the columns of a text table that are not values

	// Levels has the labels of each category, and nil for a column of numbers. It is nil if
	// there is no category. Those that ReadAll finds are in order of falling frequency.
	Levels [][]string
	// Categorical has the places in a row of the columns that Options.Categorical lists.
	// In a .npy they keep their numbers, and have no Levels.
	Categorical []int

	// Notes are what the user should be told. The text of each begins with Name.
	// Open makes most of them, and reaching the end of the table may add more.
	Notes []potential.Note
}

// A Reader reads the rows of one table, once, by one of ReadAll, Next and Cut. Callers do
// not change its fields.
type Reader struct {
	Info
	Rows int64 // in the file, incomplete ones too, or −1 if unknown, as for all text

	cursor      cursor
	options     Options
	source      source
	columns     []column
	declared    missingCodes
	textColumns int // of text that is no category
	weighed     bool
	next        int64 // index of the next row to cut
}

// A source is the part of a Reader that depends on the format.
type source interface {
	// cut sets c.Rows, which is 0 at the end, and takes what parse will need.
	cut(c *Chunk, maxRows int) error
	// parse fills the slices of c, which already have their lengths.
	parse(c *Chunk) error
}

// Open reads the top of the table in src. The name is only for messages.
// A table with no rows is an error. In a pipe of text, it reads no further than the first
// row if Options.Names or Options.Width settle the layout.
func Open(src io.Reader, name string, options Options) (*Reader, error) {
	if options.Names != nil {
		options.Width = len(options.Names)
	}
	r := &Reader{Info: Info{Name: name}, Rows: -1, options: options, declared: newMissingCodes(options.Missing)}
	head, err := io.ReadAll(io.LimitReader(src, 1)) // a line of text may be shorter than the magic
	if err == nil && string(head) == npyMagic[:1] {
		head, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(head), src), int64(len(npyMagic))))
	}
	switch {
	case err != nil:
		return nil, r.locate(err, 0, 0)
	case string(head) == npyMagic:
		r.Format = NPY
		r.source, err = openNPY(r, src)
	default:
		r.source, err = openText(r, src, head)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// A Chunk is a run of rows. Its zero value is ready for [Reader.Cut], and each use
// recycles the buffers of the last.
type Chunk struct {
	// Set by Cut.
	First int64 // index of the first row in the table, counting incomplete rows
	Rows  int

	// Set by Parse.
	Values     []float64 // Rows × Width
	Weights    []float64 // one for each row, or nil without Options.Weights
	Incomplete []int     // the incomplete rows of the chunk, ascending; their values are 0

	raw        []byte    // the rows as stored
	marks      marks     // the decimal marks of text
	spans      []span    // one for each row of text
	carried    []byte    // the carried cells in the form that Writer writes
	carriedEnd []int     // where each row's end in carried
	unpicked   []float64 // all the columns of a .npy
	rewritten  []byte    // the labels that differ from their cells
	surveyed   []surveyCell
}

// A span is where a row of text lies in Chunk.raw, and the line on which it starts.
type span struct {
	start, end int32
	line       int64
}

// Line returns the line of the file on which row i of the chunk starts, or for a .npy
// its row number from 1. [Info.Where] puts it in words.
func (c *Chunk) Line(i int) int64 {
	if len(c.spans) == 0 {
		return c.First + int64(i) + 1
	}
	return c.spans[i].line
}

// chunkValues is the number of values in a chunk that leaves room in a level 2 cache
// for their text and their results.
const chunkValues = 16 << 10

// Cut takes the next rows into c, and reports false if there are none. It takes as many
// as suit the cache, and at most maxRows if that is positive. Calls must not overlap.
// In a regular file, where chunks end depends only on the table and maxRows. From a pipe of
// text it takes the rows that have arrived, and waits only if there are none. At the end
// it adds a note if it has skipped lines.
func (r *Reader) Cut(c *Chunk, maxRows int) (bool, error) {
	if maxRows <= 0 {
		maxRows = math.MaxInt
	}
	c.First, c.Rows = r.next, 0
	c.raw, c.spans = c.raw[:0], c.spans[:0]
	if err := r.source.cut(c, maxRows); err != nil {
		return false, err
	}
	r.next += int64(c.Rows)
	return c.Rows > 0, nil
}

// Parse turns the rows that Cut took into numbers. Calls on different chunks may overlap
// with each other and with Cut. All values but gaps are finite, and no weight is negative.
func (r *Reader) Parse(c *Chunk) error {
	c.Values = resize(c.Values, c.Rows*r.Width)
	c.Incomplete, c.carried, c.carriedEnd = c.Incomplete[:0], c.carried[:0], c.carriedEnd[:0]
	c.rewritten, c.surveyed = c.rewritten[:0], c.surveyed[:0]
	if r.weighed {
		c.Weights = resize(c.Weights, c.Rows)
	} else {
		c.Weights = nil
	}
	if err := r.source.parse(c); err != nil {
		return err
	}
	for _, i := range c.Incomplete {
		clear(c.Values[i*r.Width:][:r.Width])
		if r.weighed {
			c.Weights[i] = 0
		}
	}
	for i, w := range c.Weights {
		if w < 0 {
			j := slices.IndexFunc(r.columns, func(c column) bool { return c.use == asWeight })
			return r.locate(ErrWeights.errorf("the weight %g is negative", w), c.Line(i), j+1)
		}
	}
	return nil
}

// resize returns a slice of length n, in the memory of s if that is enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Where names a line from [Chunk.Line] or [Table.Line] for a message, as in
// "a.csv, line 7" or "a.npy, row 7".
func (t *Info) Where(line int64) string {
	if t.Format == NPY {
		return fmt.Sprintf("%s, row %d", t.Name, line)
	}
	return fmt.Sprintf("%s, line %d", t.Name, line)
}

// checkValue returns what is wrong with x as a value, if anything.
func checkValue(x float64) error {
	switch {
	case math.Abs(x) <= MaxMagnitude:
		return nil
	case math.IsNaN(x) || math.IsInf(x, 0):
		return ErrIncomplete.errorf("the value is %g", x)
	}
	return tooLarge(fmt.Sprint(x))
}

func tooLarge(value string) error {
	return ErrTooLarge.errorf("%.40s is beyond the limit of ±%g; correct it or rescale the column", value, MaxMagnitude)
}
