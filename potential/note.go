package potential

import "fmt"

// A Note tells the user of something that was left out, changed or left unfinished.
type Note struct {
	Kind NoteKind // for a program to test
	Text string   // for a person to read; its words may change between releases
}

// A NoteKind says what a note is about. The packages that make notes declare their kinds.
type NoteKind string

// Notef returns a note of this kind, with the text that fmt.Sprintf makes.
func (k NoteKind) Notef(format string, args ...any) Note {
	return Note{k, fmt.Sprintf(format, args...)}
}

// String returns the text.
func (n Note) String() string { return n.Text }
