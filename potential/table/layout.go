package table

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// The layout of a text table is judged from its head: this many bytes, or more until
// they hold this many lines besides comments.
const (
	headBytes = 64 << 10
	headLines = 32
)

func openText(r *Reader, src io.Reader, start []byte) (source, error) {
	t := &textSource{Reader: r, src: src, buffer: start, unread: start, firstLabelled: make(map[string]int64)}
	t.newline, t.codes = '\n', r.declared
	if r.options.Size == 0 && r.options.Width > 0 {
		if settled, err := t.startEarly(); settled || err != nil {
			return t, err
		}
	}
	head, whole, err := t.readHead()
	if err != nil {
		return nil, r.locate(err, 0, 0)
	}
	_, rows, err := t.findLayout(head, whole)
	if err != nil {
		return nil, err
	}
	t.startAt(rows)
	return t, nil
}

// readHead returns the head, and whether that is the whole file.
func (t *textSource) readHead() (head []byte, whole bool, err error) {
	for size, lines := headBytes, 0; lines < headLines && !whole && len(head) <= MaxLine; size *= 2 {
		for len(t.unread) <= size && !t.ended {
			if err := t.fill(); err != nil {
				return nil, false, err
			}
		}
		head, whole, lines = t.unread[:min(size, len(t.unread))], len(t.unread) <= size, 0
		if err := checkText(head); err != nil {
			return nil, false, err
		}
		for line := range bytes.SplitSeq(head, []byte{lineEnd(head)}) {
			if line = bytes.TrimSpace(line); len(line) > 0 && !bytes.HasPrefix(line, []byte("# ")) {
				lines++
			}
		}
	}
	return head, whole, nil
}

// checkText refuses the files that are most often mistaken for UTF-8 text.
func checkText(head []byte) error {
	start := string(head[:min(4, len(head))])
	switch {
	case start == "":
		return ErrMalformed.errorf("the file is empty")
	case start == "PK\x03\x04":
		return ErrUnsupported.errorf("this is a zip archive, such as .xlsx or .npz; save the table as CSV or .npy")
	case strings.HasPrefix(start, "\x1f\x8b"):
		return ErrUnsupported.errorf("the file is compressed; unpack it with gunzip")
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"), strings.Contains(start, "\x00"):
		return ErrUnsupported.errorf(`the file is UTF-16 or binary; save it as UTF-8 ("CSV UTF-8" in Excel)`)
	}
	return nil
}

// findLayout works out the dialect and the columns. It returns the lines of the head that
// lie above the rows, and the rows.
func (t *textSource) findLayout(head []byte, whole bool) (above, rows sample, err error) {
	head = bytes.TrimPrefix(head, []byte(byteOrderMark))
	t.newline = lineEnd(head)
	t.findSeparator(head, whole)
	s := t.sample(head, whole, headBytes)
	if len(s) < 2 && len(head) > MaxLine {
		return nil, nil, t.locate(errLongLine, 0, 0)
	}
	names, rows, err := t.findHeader(s)
	if err != nil {
		return nil, nil, err
	}
	above = s[:len(s)-len(rows)]
	if len(rows) > 0 {
		t.header = newHeader(above, rows[0])
		rows = slices.DeleteFunc(rows, func(r *sampleRow) bool { return t.header.has(r.record) })
	}
	if len(rows) == 0 {
		return nil, nil, t.errorf(ErrMalformed, "found no rows below the names")
	}
	return above, rows, t.findColumns(names, rows)
}

// startAt makes the first of the rows in the head the next to be cut.
func (t *textSource) startAt(rows sample) {
	text, start := bytes.TrimPrefix(t.unread, []byte(byteOrderMark)), rows[0].offset
	for t.line = rows[0].line; start > 0; t.line-- { // a sample leaves out rows of gaps
		above := bytes.LastIndexByte(text[:start-1], t.newline) + 1
		if !t.isRowOfGaps(bytes.TrimRight(text[above:start], "\r\n")) {
			break
		}
		start = above
	}
	t.unread = text[start:]
	t.onlyNumbers = len(t.Carried) == 0 && !slices.ContainsFunc(t.columns, func(c column) bool { return !c.isNumeric() })
	t.singleLines = t.singleLines || t.onlyNumbers
}

// findColumns works out what each column holds, and chooses among them.
func (t *textSource) findColumns(names []sampleCell, rows sample) error {
	width := len(names)
	if names == nil {
		width = cmp.Or(rows.usualWidth(), len(rows[0].cells))
	}
	if max(width, len(rows[0].cells)) > MaxColumns {
		return t.errorf(ErrTooLarge, "there are more than the limit of %d columns", MaxColumns)
	}
	profiles := rows.profiles(width)
	for names == nil && width > 0 && profiles[width-1].content() == nothing {
		width-- // a trailing separator
	}
	written := make([]string, width)
	for j, c := range names {
		written[j] = nameOf(c.cell)
	}
	if j := slices.IndexFunc(names, func(c sampleCell) bool { return !utf8.Valid(c.text) }); j >= 0 {
		t.notef(NoteRenamed, `the name of column %d is not UTF-8, and is read as %.40q; save the file as UTF-8 ("CSV UTF-8" in Excel)`, j+1, written[j])
	}
	t.columns = make([]column, width)
	anyLevel := newDictionary(slices.Concat(t.options.Levels...))
	for j, name := range distinct(slices.Clone(written)) {
		p := profiles[j]
		c := column{name: name, content: p.content(), doubt: doubtAbout(name, p, rows, j)}
		c.startsEmpty = p.kinds[word]+p.numbers() == 0
		if t.findsCategories() && (p.kinds[word]-p.truths > p.numbers() || p.truths > 0 && p.numbers() == 0 || p.isCoded() && rows.mayBeCategory(j)) {
			c.content = labels
		}
		c.repeats = c.content == labels && rows.mayBeCategory(j)
		if c.content == labels && t.options.Levels != nil && rows.hasLevel(j, anyLevel) {
			c.content = numbers // so that it counts where columns go by position
		}
		if t.options.Width > 0 && t.options.Width < width {
			c.counts = isCounter(rows.column(j))
		}
		if names != nil && c.content == numbers && (name == "" && (j == 0 || p.whole()) || strings.HasPrefix(name, "Unnamed: 0")) {
			c.content = rowIndex
		}
		if t.columns[j] = c; name != written[j] && len(t.Notes) < mostNotes {
			t.notef(NoteRenamed, "%s is renamed, as an earlier column has its name", t.describe(j))
		}
	}
	return t.choose(names != nil)
}
