package table

import (
	"bytes"
	"strings"
)

// isFormula reports whether a spreadsheet might act on a cell with this text.
func isFormula(text []byte) bool {
	text = bytes.TrimLeft(text, " ")
	return len(text) > 0 && strings.IndexByte("=+-@\t\r", text[0]) >= 0 || bytes.HasPrefix(text, []byte("sep="))
}

// unescape drops the apostrophe that keeps a name or a level from being a formula.
func unescape(text []byte) []byte {
	if len(text) > 0 && text[0] == '\'' && isFormula(bytes.TrimLeft(text, "'")) {
		return text[1:]
	}
	return text
}

// appendCell appends a carried cell, in whatever encoding it has. An apostrophe keeps it
// from being a formula, unless it is only a signed number.
func appendCell(dst, text []byte) []byte {
	if bytes.IndexByte(text, 0) >= 0 { // it would make the file look like UTF-16
		text = bytes.ReplaceAll(text, []byte{0}, []byte("\uFFFD"))
	}
	return appendText(dst, text, isFormula(text) && kindOf(text) != number, false)
}

// appendName appends a name so that nameOf returns it, and so that it cannot be taken
// for data, or its spaces for separators.
func appendName(dst []byte, name string) []byte {
	text := []byte(validName(name))
	plain := name == "" || kindOf(text) == word && !isMistyped(text) && !strings.ContainsAny(name, " =\uFEFF")
	return appendText(dst, text, isFormula(bytes.TrimLeft(text, "'")), !plain)
}

// appendText appends text as a cell, in quotes if asked or if it needs them.
func appendText(dst, text []byte, apostrophe, quote bool) []byte {
	quote = quote || bytes.ContainsAny(text, ",;|\"\t\r\n"+string(rune(endOfFileMark))) ||
		len(text) > 0 && (text[0] == '#' || text[0] == ' ' || text[len(text)-1] == ' ')
	if quote {
		dst = append(dst, '"')
	}
	if apostrophe {
		dst = append(dst, '\'')
	}
	if !quote {
		return append(dst, text...)
	}
	for _, b := range text {
		if dst = append(dst, b); b == '"' {
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}

// validName replaces stray bytes, and the NULs that would make a header look like UTF-16.
func validName(name string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(name, "\uFFFD"), "\x00", "\uFFFD")
}
