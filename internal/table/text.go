package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A textSource reads delimited text.
type textSource struct {
	*Reader
	dialect
	src    io.Reader
	ended  bool // src has no more
	buffer []byte
	unread []byte // the end of buffer
	line   int64  // on which unread starts

	last          []byte // the latest row
	lastLine      int64
	firstLabelled map[string]int64 // the first line in the sample with each summaryLabel
}

// The layout of a text table is judged from its head: this many bytes, or more until
// they hold this many lines besides comments.
const (
	headBytes = 64 << 10
	headLines = 32
)

func openText(r *Reader, src io.Reader, start []byte) (source, error) {
	t := &textSource{Reader: r, src: src}
	head, ended, err := t.readHead(src, start)
	if err != nil {
		return nil, r.errorf("%w", err)
	}
	t.findSeparator(head, ended)
	s := t.sample(head, ended, headBytes)
	if len(s) < 2 && len(head) > MaxLine {
		return nil, r.errorf("%w", errLongLine)
	}
	names, rows, err := t.findHeader(s)
	if err != nil {
		return nil, err
	}
	if err := t.findColumns(names, rows); err != nil {
		return nil, err
	}
	if t.findMarks(rows, r.columns) {
		r.notef("the point in numbers such as 1.234 is read as a decimal point, not a thousands separator")
	}

	t.firstLabelled = make(map[string]int64)
	for _, row := range slices.Backward(rows) {
		t.firstLabelled[summaryLabel(row.cells)] = row.line
	}

	// The rows start after the line above the first in the sample, which took any label
	// with a # for a comment.
	t.hashLabels = r.columns[0].content == labels
	offset := rows[0].offset
	t.line = rows[0].line
	if above := len(s) - len(rows) - 1; t.hashLabels && above >= 0 {
		_, size, lines := t.record(head[s[above].offset:], ended)
		offset, t.line = s[above].offset+size, s[above].line+int64(lines)
	}
	t.buffer, t.unread, t.ended = head, head[offset:], ended
	return t, nil
}

var errLongLine = fmt.Errorf("a line is longer than the limit of %d MiB; look for an unclosed quote, or use .npy", MaxLine>>20)

// readHead returns the head without its byte-order mark, and sets the line end.
func (t *textSource) readHead(src io.Reader, head []byte) (_ []byte, ended bool, err error) {
	for lines := 0; lines < headLines && !ended && len(head) <= MaxLine; {
		if head, ended, err = readMore(head, src, max(headBytes, len(head))); err != nil {
			return nil, false, err
		}
		if err := checkText(head); err != nil {
			return nil, false, err
		}
		t.newline, lines = lineEnd(head), 0
		for line := range bytes.SplitSeq(head, []byte{t.newline}) {
			if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
				lines++
			}
		}
	}
	return bytes.TrimPrefix(head, []byte("\uFEFF")), ended, nil
}

// checkText refuses the files that are most often mistaken for UTF-8 text.
func checkText(head []byte) error {
	start := string(head[:min(4, len(head))])
	switch {
	case start == "":
		return errors.New("the file is empty")
	case start == "PK\x03\x04":
		return errors.New("this is a zip archive, such as .xlsx or .npz; save the table as CSV or .npy")
	case strings.HasPrefix(start, "\x1f\x8b"):
		return errors.New("the file is compressed; unpack it with gunzip")
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"), strings.Contains(start, "\x00"):
		return errors.New(`the file is UTF-16 or binary; save it as UTF-8 ("CSV UTF-8" in Excel)`)
	}
	return nil
}

// findColumns works out what each column holds, and chooses among them.
func (t *textSource) findColumns(names []sampleCell, rows sample) error {
	width := len(names)
	if names == nil {
		width = rows.usualWidth()
	}
	if max(width, len(rows[0].cells)) > MaxColumns {
		return t.errorf("there are more than the limit of %d columns", MaxColumns)
	}
	profiles := rows.profiles(width)
	for names == nil && width > 0 && profiles[width-1].content() == nothing {
		width-- // a trailing separator
	}
	written := make([]string, width)
	for j, c := range names {
		written[j] = nameOf(c.cell)
	}
	t.columns = make([]column, width)
	for j, name := range distinct(slices.Clone(written)) {
		p := profiles[j]
		c := column{name: name, content: p.content(), doubt: doubtAbout(name, p, rows, j)}
		if names != nil && c.content == numbers && (name == "" && (j == 0 || p.whole()) || strings.HasPrefix(name, "Unnamed: 0")) {
			c.content = rowIndex
		}
		if t.columns[j] = c; name != written[j] && len(t.Notes) < mostNotes {
			t.notef("%s is renamed, as an earlier column has its name", t.describe(j))
		}
	}
	if err := t.choose(names != nil); err != nil {
		return err
	}
	for j, c := range t.columns {
		if c.use < 0 {
			if names == nil {
				c.name = fmt.Sprint("column", j+1)
			}
			t.Carried = append(t.Carried, c.name)
		}
	}
	return nil
}

// doubtAbout says why column j of the rows may not be meant as data, if there is a reason.
func doubtAbout(name string, p profile, rows sample, j int) string {
	switch {
	case p.truths > 0:
		return "has True and False, which are read as 1 and 0"
	case looksLikeDates(name, rows, j):
		return "looks like dates stored as numbers but is used as data"
	case looksLikeID(name, p):
		return "looks like a row id but is used as data"
	}
	return ""
}

// looksLikeDates reports whether a column has large numbers under a name for dates, or only
// the serial numbers that spreadsheets give to the days of the years 2000 to 2039.
func looksLikeDates(name string, rows sample, j int) bool {
	name = fold(name)
	named := name == "day" || strings.Contains(name, "date") || strings.Contains(name, "time")
	count := 0
	for _, row := range rows {
		if j < len(row.cells) && row.cells[j].kind == number {
			x, _ := (point | comma).parse(row.cells[j].text)
			if count++; x < 20000 || !named && (x < 36526 || x > 51135) {
				return false
			}
		}
	}
	return count >= 4 || count > 0 && named
}

// looksLikeID reports whether a column of integers numbers the rows, or is named as if it did.
func looksLikeID(name string, p profile) bool {
	lower := strings.ToLower(name)
	named := lower == "id" || lower == "index" || strings.HasSuffix(lower, "_id") || strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID")
	return p.whole() && named || p.ascends() && (p.integers >= 10 || p.integers >= 4 && p.steps == p.rises)
}

func (t *textSource) cut(c *Chunk, maxRows int) error {
	const chunkBytes = 256 << 10
	maxRows = min(maxRows, max(1, chunkValues/t.Width))
	taken := 0 // bytes of t.unread
	for c.Rows < maxRows && taken < chunkBytes {
		record, size, lines := t.record(t.unread[taken:], t.ended)
		if size == 0 && t.ended {
			break
		} else if size == 0 {
			if err := t.refill(len(t.unread) - taken); err != nil {
				return fmt.Errorf("%s: %w", t.Where(t.line), err)
			}
			continue
		}
		if !t.isBlank(record) && !t.isComment(record) {
			c.spans = append(c.spans, span{int32(taken), int32(taken + len(record)), t.line})
			c.Rows++
		}
		if t.line += int64(lines); c.Rows > 0 {
			taken += size
		} else {
			t.unread = t.unread[size:]
		}
	}
	c.raw, t.unread = append(c.raw, t.unread[:taken]...), t.unread[taken:]
	if c.Rows > 0 {
		row := c.spans[c.Rows-1]
		t.last, t.lastLine = append(t.last[:0], c.raw[row.start:row.end]...), row.line
	}
	if t.ended && len(t.unread) == 0 {
		return t.checkLastRow()
	}
	return nil
}

// refill adds to t.unread, which ends in a part of a record of the given length.
func (t *textSource) refill(part int) (err error) {
	if part > MaxLine {
		return errLongLine
	}
	t.buffer, t.ended, err = readMore(append(t.buffer[:0], t.unread...), t.src, max(headBytes, min(part, MaxLine-part)))
	t.unread, t.quoteless = t.buffer, bytes.IndexByte(t.buffer, '"') < 0
	return err
}

func (t *textSource) parse(c *Chunk) error {
	for i, row := range c.spans {
		if j, err := t.parseRow(c, i, c.raw[row.start:row.end]); err != nil {
			if !t.options.SkipIncomplete || !errors.Is(err, ErrIncomplete) {
				if c.First == 0 && i == 0 && t.Names != nil && 2*(&sampleRow{cells: t.split(c.raw[row.start:row.end])}).profile().kinds[number] < t.Width {
					err = fmt.Errorf("if this line gives units, delete it; otherwise %w", err)
				}
				return t.cellError(row.line, j, err)
			}
			c.Incomplete = append(c.Incomplete, i)
		}
		c.carriedEnd = append(c.carriedEnd, len(c.carried))
	}
	return nil
}

// parseRow fills row i of c. It returns the gravest fault and its column: a wrong number
// of cells explains a bad cell, and a gap must not hide one.
func (t *textSource) parseRow(c *Chunk, i int, record []byte) (at int, fault error) {
	values := c.Values[i*t.Width:][:t.Width]
	more, cells, mark := true, 0, t.marks.usual()
	for j := 0; j < len(t.columns) || more; j++ {
		// Most cells are bare numbers, whose end is found by reading them.
		if j < len(t.columns) && mark != t.separator {
			use := t.columns[j].use
			if x, n := scanDecimal(record, mark); n > 0 && (n == len(record) || record[n] == t.separator) && (use >= 0 || use == asCarried && mark == '.') {
				if use >= 0 {
					values[use] = x
				} else {
					c.carried = append(append(c.carried, record[:n]...), ',')
				}
				rest := t.skipPadding(record[min(n+1, len(record)):])
				record, more, cells = rest, len(rest) > 0 || n < len(record) && t.separator != ' ', cells+1
				continue
			}
		}
		var next cell
		var err error
		if more {
			if next, record, more, err = t.dialect.cut(record); err != nil {
				return j, err
			}
			cells++
		}
		if j >= len(t.columns) {
			if len(next.text) > 0 {
				return j, fmt.Errorf("the row goes on past the table's %d columns, with %.40q; look for a missing name or an unquoted separator", len(t.columns), next.text)
			}
			continue
		}
		switch use := t.columns[j].use; {
		case use >= 0:
			values[use], err = t.marks.value(next.text)
		case use == asWeight:
			c.Weights[i], err = t.marks.value(next.text)
			fallthrough
		default:
			c.carried = append(appendCell(c.carried, next.unquoted()), ',')
			if use == asVacant && kindOf(next.text) == number {
				err = errors.New("a number follows the empty cells at the top of the column; use it with -columns, or leave it out with -ignore")
			}
		}
		if err != nil && (fault == nil || errors.Is(fault, ErrIncomplete) && !errors.Is(err, ErrIncomplete)) {
			at, fault = j, err
		}
	}
	for _, absent := range t.columns[min(cells, len(t.columns)):] {
		if absent.content != nothing {
			return cells, fmt.Errorf("the row ends after %d of %d cells; %w", cells, len(t.columns), ErrIncomplete)
		}
	}
	return at, fault
}
