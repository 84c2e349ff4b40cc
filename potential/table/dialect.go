package table

import (
	"bytes"
	"slices"
)

// A dialect says how text divides into records and cells. A record is a line, or several
// if a quoted cell holds line breaks.
type dialect struct {
	newline     byte
	separator   byte // a space stands for any run of spaces and tabs
	singleLines bool // the text at hand is known to have no line break in a cell
	codes       missingCodes

	// The shape of the rows, which tells one that starts with # from a comment.
	cells     int
	labelled  bool // the first column holds labels
	wordsOnly bool // no row has a number
}

// record returns the first record of text, without its line end, with its length in
// bytes and in lines. The length is 0 if the record may go on beyond text.
func (d *dialect) record(text []byte, atEnd bool) (record []byte, size, lines int) {
	end := bytes.IndexByte(text, d.newline)
	lines = 1
	if end > 0 && !d.singleLines && bytes.IndexByte(text[:end], '"') >= 0 && bytes.Count(text[:end], []byte{'"'})%2 == 1 && !bytes.HasPrefix(text, []byte("# ")) {
		end = d.endOfQuoted(text)
		lines += bytes.Count(text[:max(end, 0)], []byte{d.newline})
	}
	size = end + 1
	if end < 0 {
		if !atEnd {
			return nil, 0, 0
		}
		end, size = len(text), len(text)
	}
	for end > 0 && (text[end-1] == '\r' || text[end-1] == endOfFileMark) {
		end--
	}
	return text[:end], size, lines
}

// lineEnd returns the byte that ends lines, judged by what lies outside quotes.
func lineEnd(text []byte) byte {
	var returns, feeds, parts int
	unpaired := bytes.Count(text, []byte{'"'})%2 == 1
	for part := range bytes.SplitSeq(text, []byte{'"'}) {
		if parts++; parts%2 == 1 || unpaired {
			returns, feeds = returns+bytes.Count(part, []byte{'\r'}), feeds+bytes.Count(part, []byte{'\n'})
		}
	}
	if returns > 2*feeds {
		return '\r'
	}
	return '\n'
}

// endOfFileMark ends text files from DOS and from some data loggers.
const endOfFileMark = 0x1a

// endOfQuoted returns the place of the first line end outside quotes, or −1.
// A quote in the middle of a cell, as in 5" pipe, is an ordinary character.
func (d *dialect) endOfQuoted(text []byte) int {
	atStart := true
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == d.newline:
			return i
		case b == '"' && atStart:
			n := closingQuote(text[i+1:])
			if n < 0 {
				return -1
			}
			i, atStart = i+1+n, false
		case d.separates(b):
			atStart = true
		case !d.pads(b):
			atStart = false
		}
	}
	return -1
}

// closingQuote returns the place of the first quote that is not doubled, or −1.
func closingQuote(text []byte) int {
	for i := 0; ; i += 2 {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return -1
		}
		if i += n; i+1 == len(text) || text[i+1] != '"' {
			return i
		}
	}
}

func (d *dialect) separates(b byte) bool { return b == d.separator || d.separator == ' ' && b == '\t' }

func (d *dialect) pads(b byte) bool { return b == ' ' || b == '\t' && d.separator != '\t' }

func (d *dialect) skipPadding(text []byte) []byte {
	for len(text) > 0 && d.pads(text[0]) {
		text = text[1:]
	}
	return text
}

// isBlank reports whether a record has only separators and padding.
func (d *dialect) isBlank(record []byte) bool {
	for _, b := range record {
		if b != d.separator && b != ' ' && b != '\t' {
			return false
		}
	}
	return true
}

// startsWithHash reports whether a record is a comment unless it has the shape of a row.
func (d *dialect) startsWithHash(record []byte) bool {
	record = d.skipPadding(record)
	return len(record) > 0 && record[0] == '#'
}

// hasRowShape reports whether cells that start with # are a row: there are as many as in
// other rows, and they hold a value. Only a label can start with a # and a space.
func (d *dialect) hasRowShape(cells []sampleCell) bool {
	first := cells[0]
	spaced := bytes.HasPrefix(first.text, []byte("# ")) || len(first.text) == 1 && d.separator == ' '
	hasValue := slices.ContainsFunc(cells, func(c sampleCell) bool { return c.kind >= dressed || c.kind == missing })
	return first.kind == missing || len(cells) == d.cells && (hasValue || d.wordsOnly) && (!spaced || d.labelled && d.separator != ' ')
}

// A cell is the text between two separators, less its padding and outer quotes.
type cell struct {
	text   []byte
	quoted bool // quotes inside text are doubled
}

func (c cell) unquoted() []byte {
	if c.quoted && bytes.IndexByte(c.text, '"') >= 0 {
		return bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`))
	}
	return c.text
}

var errQuote = ErrMalformed.errorf("a quote is not closed at the end of its cell; write a quote inside a cell as two")

// cut splits the first cell from a record, and reports whether another follows.
func (d *dialect) cut(record []byte) (c cell, rest []byte, more bool, err error) {
	record = d.skipPadding(record)
	end := -1
	switch {
	case len(record) > 0 && record[0] == '"':
		n := closingQuote(record[1:])
		if n < 0 {
			return cell{text: record}, nil, false, errQuote
		}
		c, rest = cell{record[1 : 1+n], true}, d.skipPadding(record[2+n:])
		switch {
		case len(rest) == 0:
			return c, nil, false, nil
		case rest[0] == d.separator:
			return c, rest[1:], true, nil
		case d.separator == ' ' && d.pads(record[2+n]):
			return c, rest, true, nil
		}
		return cell{text: record}, nil, false, errQuote
	case d.separator == ' ':
		if end = bytes.IndexAny(record, " \t"); end >= 0 {
			rest = d.skipPadding(record[end:])
			return cell{text: record[:end]}, rest, len(rest) > 0, nil
		}
	default:
		if end = bytes.IndexByte(record, d.separator); end >= 0 {
			record, rest = record[:end], record[end+1:]
		}
	}
	for len(record) > 0 && d.pads(record[len(record)-1]) {
		record = record[:len(record)-1]
	}
	return cell{text: record}, rest, end >= 0, nil
}
