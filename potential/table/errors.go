package table

import (
	"errors"
	"fmt"
)

// An Error is a fault in a table, with its position. [errors.Is] matches its Kind and its cause.
type Error struct {
	Kind   ErrorKind
	Name   string // of the table
	Line   int64  // of text, or row of a .npy, from 1; 0 if no single one is at fault
	Column int    // of the file, from 1; 0 if the fault is not in one cell
	Err    error  // the cause, without the position

	position string // in words
}

func (e *Error) Error() string   { return e.position + ": " + e.Err.Error() }
func (e *Error) Unwrap() []error { return []error{e.Kind, e.Err} }

// An ErrorKind says what is wrong, so that a program can react or give its own advice.
type ErrorKind string

func (k ErrorKind) Error() string { return string(k) }

// The kinds of [Error].
const (
	ErrRead        ErrorKind = "read failed"        // the io.Reader returned an error
	ErrMalformed   ErrorKind = "malformed table"    // broken, empty, or open to two readings
	ErrUnsupported ErrorKind = "unsupported format" // such as .xlsx, UTF-16 or complex numbers
	ErrTooLarge    ErrorKind = "over a limit"       // a value, a line, the width or the whole table
	ErrSummary     ErrorKind = "row of totals"
	ErrWeights     ErrorKind = "unusable weights" // one is negative, or all are zero

	ErrIncomplete    ErrorKind = "incomplete row"  // Options.SkipIncomplete accepts it
	ErrNoCompleteRow ErrorKind = "no complete row" // Options.SkipIncomplete left none
	ErrNotNumber     ErrorKind = "not a number"    // a cell in use holds other text
	ErrLateNumber    ErrorKind = "late number"     // in a column that was left out because it starts empty

	ErrColumnList ErrorKind = "bad list of columns" // the options list one that is unknown, repeated or out of order
	ErrLeftOut    ErrorKind = "column left out"     // one of Options.Names is also ignored, or is the weights
	ErrNames      ErrorKind = "names differ"        // no column has one of Options.Names
	ErrWidth      ErrorKind = "wrong width"         // it is 0, or is not Options.Width
	ErrMostlyText ErrorKind = "mostly text"         // more columns are text than numbers
)

// errorf returns an Error that has no position yet.
func (k ErrorKind) errorf(format string, args ...any) error {
	return &Error{Kind: k, Err: fmt.Errorf(format, args...)}
}

// errorf returns an Error about the whole table.
func (r *Reader) errorf(kind ErrorKind, format string, args ...any) error {
	return r.locate(kind.errorf(format, args...), 0, 0)
}

// locate gives err the table's name, a line and a column, which count from 1 and may be 0.
// An error that this package did not make comes from the io.Reader.
func (r *Reader) locate(err error, line int64, column int) error {
	e := &Error{Kind: ErrRead, Name: r.Name, Line: line, Column: column, Err: err, position: r.Name}
	if own, ok := errors.AsType[*Error](err); ok && own.position == "" {
		e.Kind, e.Err = own.Kind, own.Err
	}
	if line > 0 {
		e.position = r.Where(line)
	}
	if column > 0 {
		e.position += ", " + r.describe(column-1)
	}
	return e
}
