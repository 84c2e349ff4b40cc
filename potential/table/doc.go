// Package table reads and writes tables of numbers and categories, as delimited text or NumPy's .npy.
// It touches no files: it works on an [io.Reader] and an [io.Writer].
//
// There are three ways to read:
//
//   - [Read] returns a whole table, ready for a fit.
//   - [Open] and [Reader.Next] give one row at a time, as from a sensor.
//   - [Open], [Reader.Cut] and [Reader.Parse] give chunks of rows, so that several
//     goroutines can parse them, compute and call [Writer.Encode].
//
// To match the columns of a model, set Names, Width, Levels and Missing in the [Options].
// A gap is NaN, and a category is the number of its level.
//
// Values are row-major. What goes wrong in reading is an [*Error], which has a kind and a
// position. Guesses and omissions are reported in [Info.Notes]. Lines and columns count
// from 1, and indexes of rows from 0.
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
