// Package jsonfmt lays out the JSON of model files and reports for people to read.
package jsonfmt

import (
	"bytes"
	"encoding/json"
	"io"
)

// Write writes a value as indented JSON, with one line for each array of numbers or
// strings. It writes nothing if encoding/json refuses the value.
func Write(w io.Writer, value any) error {
	var indented bytes.Buffer
	encoder := json.NewEncoder(&indented)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(joinVectors(indented.Bytes()))
	return err
}

// joinVectors puts on one line each array that starts with neither an array nor an object.
// It can go by lines, since a JSON string holds no raw line break.
func joinVectors(indented []byte) (text []byte) {
	inVector := false
	for line := range bytes.Lines(indented) {
		entry := bytes.TrimLeft(line, " ")
		if bytes.HasSuffix(text, []byte("[\n")) {
			inVector = entry[0] != '[' && entry[0] != '{'
		}
		if inVector {
			text, line = text[:len(text)-1], entry
			if text[len(text)-1] == ',' {
				text = append(text, ' ')
			}
			inVector = entry[0] != ']'
		}
		text = append(text, line...)
	}
	return text
}
