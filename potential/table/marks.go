package table

import (
	"bytes"
	"iter"
	"strings"
)

// numbersIn yields the cells of a record that are in use and are numbers, with their columns.
func (t *textSource) numbersIn(record []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		rest, more := record, true
		for j := 0; j < len(t.columns) && more; j++ {
			var c cell
			c, rest, more, _ = t.dialect.cut(rest)
			column := &t.columns[j]
			if (column.use >= 0 && (column.isNumeric() || column.startsEmpty) || column.use == asWeight) && isNumber(c.text) && !yield(j, c.text) {
				return
			}
		}
	}
}

// markOf returns the decimal mark in a number, or 0.
func markOf(text []byte) marks {
	switch {
	case bytes.IndexByte(text, ',') >= 0:
		return comma
	case bytes.IndexByte(text, '.') >= 0:
		return point
	}
	return 0
}

// showsMark reports whether a row has a number with a mark.
func (t *textSource) showsMark(record []byte) bool {
	for _, text := range t.numbersIn(record) {
		if markOf(text) != 0 {
			return true
		}
	}
	return false
}

// marksSoFar returns the marks to read by, which matters even if the head showed none.
func (t *textSource) marksSoFar() marks {
	switch {
	case t.marks != 0:
		return t.marks
	case t.separator == ';':
		return point | comma
	}
	return point
}

// findMarks takes the decimal mark from the first unread number that leaves no doubt.
// If a head's length of rows has only numbers such as 1,234, the mark may separate
// thousands. It is then taken as a decimal mark only between semicolons, and only if no
// column also has numbers without it.
func (t *textSource) findMarks() error {
	var example string
	shown := make([]marks, len(t.columns))
	bare := make([]bool, len(t.columns))
	for offset := 0; offset < headBytes; {
		record, size, _, err := t.await(offset)
		if err != nil {
			return err
		} else if size == 0 {
			break
		}
		if offset += size; !t.isRow(record) {
			continue
		}
		for j, text := range t.numbersIn(bytes.TrimPrefix(record, []byte(byteOrderMark))) {
			switch m := markOf(text); {
			case m == 0:
				bare[j] = true
			case !mayBeGrouped(text) || m == point && t.separator != ';':
				t.marks = m
				return nil
			default:
				if shown[j] = m; example == "" {
					example = string(text)
				}
			}
		}
	}
	if t.marks = point; t.separator != ';' {
		return nil // Parse refuses the commas
	}
	t.marks = markOf([]byte(example))
	for j := range t.columns {
		if shown[j] != 0 && (bare[j] || t.next > 0) {
			return t.errorf(ErrMalformed, "%s has whole numbers beside ones like %s, whose mark may be a decimal mark or a thousands separator; %s", t.describe(j), example, markAdvice)
		}
	}
	t.notef(NoteGuessedLayout, "the mark in numbers such as %s is read as a decimal mark, not a thousands separator", example)
	return nil
}

const markAdvice = "save the numbers with no grouping, or with four decimals"

// mayBeGrouped reports whether the mark in a number may separate thousands, as in 1,234.
func mayBeGrouped(text []byte) bool {
	before, after, _ := strings.Cut(strings.Replace(strings.Trim(string(text), "+- "), ",", ".", 1), ".")
	return isDigits(before) && len(before) <= 3 && before[0] != '0' && isDigits(after) && len(after) == 3
}
