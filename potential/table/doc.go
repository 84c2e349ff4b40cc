// Package table reads and writes tables of numbers, as delimited text or NumPy's .npy.
// It touches no files: it works on an [io.Reader] and an [io.Writer].
//
// [Open] reads the top of a table and decides which columns to use. Then either
// [Reader.ReadAll] returns all its rows, or the three stages of a parallel.Pipeline
// stream them, with one [Chunk] and one [Block] in each job:
//
//	produce   Reader.Cut
//	work      Reader.Parse, the caller's computation, Writer.Encode
//	consume   Writer.Write
//
// Values are row-major. Errors and notes are ready to print: they name the file, line
// and column, and the command's flag that would help. Lines, rows and columns count
// from 1 in messages, and rows from 0 in the API.
package table

// Limits on what is read.
const (
	MaxColumns   = 500_000
	MaxLine      = 16 << 20 // bytes in a line of text
	MaxMagnitude = 1e150    // so that squares and their sums stay finite
)

// A Format is a way to store a table.
type Format int

// The formats.
const (
	CSV Format = iota // delimited text
	NPY               // NumPy's array format
)
