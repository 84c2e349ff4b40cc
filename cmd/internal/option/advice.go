package option

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/table"
)

// What a user can do about each kind of error and note. Options are in braces.
var (
	errorAdvice = map[table.ErrorKind]string{
		table.ErrIncomplete:    "{skip} passes over such rows",
		table.ErrNoCompleteRow: "leave out the columns with gaps, using {ignore}",
		table.ErrNotNumber:     "correct it, or leave the column out with {ignore}",
		table.ErrLateNumber:    "use it with {columns}, or leave it out with {ignore}",
		table.ErrColumnList:    "see {columns}, {ignore} and {weights}",
		table.ErrLeftOut:       "take it out of {ignore} and {weights}",
		table.ErrNames:         "rename them, or list them in order with {columns}",
		table.ErrWidth:         "choose columns with {columns} or {ignore}",
		table.ErrMostlyText:    "if it is, list the columns to use with {columns}",
	}
	noteAdvice = map[potential.NoteKind]string{
		table.NoteClockLeftOut:   "to keep a column, list it in {columns}",
		table.NoteDoubtfulColumn: "{ignore} leaves a column out",
	}
)

// An Adviser adds advice to the errors and notes of a table. Its fields are what one
// program calls the options.
type Adviser struct {
	Columns, Ignore, Weights, SkipIncomplete string
}

// Explain returns the text of any error, with advice if there is some for it.
func (a Adviser) Explain(err error) string {
	kind, _ := errors.AsType[table.ErrorKind](err)
	return a.join(err.Error(), errorAdvice[kind])
}

// Notes returns the text of each note, with advice if there is some for it. It is never nil.
func (a Adviser) Notes(notes []potential.Note) []string {
	texts := make([]string, len(notes))
	for i, note := range notes {
		texts[i] = a.join(note.Text, noteAdvice[note.Kind])
	}
	return texts
}

func (a Adviser) join(text, advice string) string {
	if advice == "" {
		return text
	}
	spelling := strings.NewReplacer("{columns}", a.Columns, "{ignore}", a.Ignore, "{weights}", a.Weights, "{skip}", a.SkipIncomplete)
	return text + "; " + spelling.Replace(advice)
}

// NoteKinds returns the kind of each note. It is never nil.
func NoteKinds(notes []potential.Note) []potential.NoteKind {
	kinds := make([]potential.NoteKind, len(notes))
	for i, note := range notes {
		kinds[i] = note.Kind
	}
	return kinds
}

// CourseNotes returns the notes on a whole course, and then those on each step, led by its times.
func CourseNotes(result *fit.CourseResult) []potential.Note {
	notes, times := slices.Clone(result.Notes), result.Chain.Times()
	for k, step := range result.Steps {
		for _, note := range step.Notes {
			note.Text = fmt.Sprintf("from time %g to %g: %s", times[k], times[k+1], note.Text)
			notes = append(notes, note)
		}
	}
	return notes
}
