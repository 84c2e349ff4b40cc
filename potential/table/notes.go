package table

import "github.com/sbridge/sbridge/potential"

// The kinds of note in [Info.Notes].
const (
	NoteSkippedLines   potential.NoteKind = "skipped-lines"   // a title, units, comments or a repeated header
	NoteExtraBytes     potential.NoteKind = "extra-bytes"     // a .npy goes on after its first array
	NoteGuessedLayout  potential.NoteKind = "guessed-layout"  // the names or the numbers have another reading
	NoteRenamed        potential.NoteKind = "renamed"         // a name is repeated, or is not UTF-8
	NoteLeftOut        potential.NoteKind = "left-out"        // columns of text, empty ones or an index
	NoteClockLeftOut   potential.NoteKind = "clock-left-out"  // row numbers or a clock, which Options.Columns can keep
	NoteDoubtfulColumn potential.NoteKind = "doubtful-column" // in use, but perhaps not data; Options.Ignore leaves it out
	NoteTotals         potential.NoteKind = "totals"          // the last row is the sum of the others
)

// mostNotes bounds the notes about single columns.
const mostNotes = 10

func (r *Reader) notef(kind potential.NoteKind, format string, args ...any) {
	note := kind.Notef(format, args...)
	note.Text = r.Name + ": " + note.Text
	r.Notes = append(r.Notes, note)
}
