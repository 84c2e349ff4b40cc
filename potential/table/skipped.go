package table

import "bytes"

// isRow reports whether a record below the header is a row, and not a blank line, a
// comment or a repeat of the header.
func (t *textSource) isRow(record []byte) bool {
	return t.isRowOfGaps(record) || !t.isBlank(record) && !t.header.has(record) && (!t.startsWithHash(record) || t.hasRowShape(t.split(record)))
}

// isPlainRow is a quick test that most rows pass, and that nothing else does: the record
// starts with a minus sign, a point or a digit, and no line of the header starts so.
func (t *textSource) isPlainRow(record []byte) bool {
	return len(record) > 0 && record[0] >= '-' && record[0] <= '9' && !t.header.starts[record[0]]
}

// A header is the lines above the first row, which come again where files were joined.
type header struct {
	lines  map[string]bool
	starts [256]bool // their first bytes, which spare most rows a look-up
}

// newHeader leaves out a line of numbers above rows of whole numbers, since a row may equal it.
func newHeader(above sample, first *sampleRow) header {
	h := header{lines: make(map[string]bool)}
	for _, row := range above {
		if row.profile().kinds[number] < len(row.cells) || row.cells[0].quoted || !first.profile().whole() && bytes.ContainsRune(first.record, '.') {
			h.lines[string(row.record)], h.starts[row.record[0]] = true, true
		}
	}
	return h
}

func (h *header) has(record []byte) bool { return h.starts[record[0]] && h.lines[string(record)] }

// skippedLines counts the lines that are skipped below the first row. Blank lines count only once
// something follows them.
type skippedLines struct {
	count, pending int64
	firstLine      int64
}

func (g *skippedLines) add(line int64, blank bool) {
	if g.firstLine == 0 {
		g.firstLine = line
	}
	if g.pending++; !blank {
		g.confirm()
	}
}

func (g *skippedLines) confirm() { g.count, g.pending = g.count+g.pending, 0 }

// noteSkippedLines says, once, how many lines were skipped, and how many empty ones were not.
func (t *textSource) noteSkippedLines() {
	const why = "blank, a comment or a repeat of the header"
	if g := t.skipped; g.count == 1 {
		t.notef(NoteSkippedLines, "skipped 1 line among the rows, line %d, as %s", g.firstLine, why)
	} else if g.count > 1 {
		t.notef(NoteSkippedLines, "skipped %d lines among the rows, from line %d on, each as %s", g.count, g.firstLine, why)
	}
	if t.emptyRows > 0 {
		t.notef(NoteGuessedLayout, "lines with nothing but separators, %d in all, are read as rows of gaps; delete them if they are not rows", t.emptyRows)
	}
	t.skipped, t.emptyRows = skippedLines{}, 0
}
