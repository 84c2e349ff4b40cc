package table

import (
	"bytes"
	"io"
	"slices"
)

// A textSource cuts delimited text into rows.
type textSource struct {
	*Reader
	dialect
	src    io.Reader
	ended  bool // src has no more
	buffer []byte
	unread []byte // the end of buffer
	line   int64  // on which unread starts
	passed int64  // bytes of the rows so far, counted until they fill a head

	// No cell is text, so a stray quote spoils one line and does not swallow the next ones.
	onlyNumbers bool

	marks   marks // 0 until a row shows its decimal mark
	header  header
	skipped skippedLines

	emptyRows int64 // see isRowOfGaps

	last          []byte // the latest row
	lastLine      int64
	firstLabelled map[string]int64 // the first line in the head with each summaryLabel
}

const byteOrderMark = "\uFEFF"

var errLongLine = ErrTooLarge.errorf("a line is longer than the limit of %d MiB; look for an unclosed quote, or use .npy", MaxLine>>20)

// fill adds to t.unread. It waits only for the end of one more line, so that a slow pipe
// holds nothing back.
func (t *textSource) fill() error {
	if len(t.unread) < len(t.buffer) {
		t.buffer = append(t.buffer[:0], t.unread...)
	}
	for start := len(t.buffer); !t.ended; {
		t.buffer = slices.Grow(t.buffer, headBytes)
		space := t.buffer[len(t.buffer):][:headBytes]
		n, err := t.src.Read(space)
		if t.ended = err == io.EOF; err != nil && !t.ended {
			return err
		}
		t.buffer = t.buffer[:len(t.buffer)+n]
		if bytes.IndexByte(space[:n], t.newline) >= 0 || len(t.buffer)-start >= max(headBytes, min(start, MaxLine-start)) {
			break
		}
	}
	t.unread, t.singleLines = t.buffer, t.onlyNumbers || bytes.IndexByte(t.buffer, '"') < 0
	return nil
}

// await returns the record at an offset in t.unread, reading more if it must. The size is
// 0 at the end of the table.
func (t *textSource) await(offset int) (record []byte, size, lines int, err error) {
	for {
		if record, size, lines = t.record(t.unread[offset:], t.ended); size > 0 || t.ended {
			return record, size, lines, nil
		}
		if err = errLongLine; len(t.unread)-offset <= MaxLine {
			err = t.fill()
		}
		if err != nil {
			return nil, 0, 0, t.locate(err, t.line, 0)
		}
	}
}

func (t *textSource) cut(c *Chunk, maxRows int) (err error) {
	const chunkBytes = 256 << 10
	maxRows = min(maxRows, max(1, chunkValues/t.Width))
	taken := 0 // bytes of t.unread
	shared := false
	for c.Rows < maxRows && taken < chunkBytes {
		record, size, lines := t.record(t.unread[taken:], t.ended)
		if size == 0 && (c.Rows == 0 || t.options.Size > 0) { // only a pipe can keep rows waiting
			if record, size, lines, err = t.await(taken); err != nil {
				return err
			}
		}
		if size == 0 {
			break
		}
		if !shared && maxRows > 1 && t.options.Size == 0 && !t.ended {
			maxRows, shared = t.evenShare(maxRows), true
		}
		end := taken + len(record)
		isRow := t.isPlainRow(record)
		if !isRow {
			record = bytes.TrimPrefix(record, []byte(byteOrderMark))
			if isRow = t.isRow(record); isRow && t.isBlank(record) {
				t.emptyRows++
			}
		}
		if isRow && t.passed < headBytes {
			if t.marks == 0 && t.showsMark(record) {
				if c.Rows > 0 {
					break // finding the mark may have to wait for more rows
				}
				if err := t.findMarks(); err != nil {
					return err
				}
				continue
			}
			t.passHeadRow(record)
		}
		if isRow {
			t.skipped.confirm()
			c.spans = append(c.spans, span{int32(end - len(record)), int32(end), t.line})
			c.Rows++
		} else {
			t.skipped.add(t.line, t.isBlank(record))
		}
		if t.line += int64(lines); c.Rows > 0 {
			taken += size
		} else {
			t.unread = t.unread[size:]
		}
	}
	c.raw, t.unread, c.marks = append(c.raw, t.unread[:taken]...), t.unread[taken:], t.marksSoFar()
	if c.Rows == 0 {
		t.noteSkippedLines()
		return t.checkLastRow()
	}
	row := c.spans[c.Rows-1]
	t.last, t.lastLine = append(t.last[:0], c.raw[row.start:row.end]...), row.line
	return nil
}

// evenShare divides the lines that have arrived into equal chunks of at most maxRows. A
// short chunk after a long one would leave its worker waiting for its turn to write.
func (t *textSource) evenShare(maxRows int) int {
	lines := max(1, bytes.Count(t.unread, []byte{t.newline}))
	chunks := (lines + maxRows - 1) / maxRows
	return (lines + chunks - 1) / chunks
}

// passHeadRow counts a row in the head, and remembers its label if that could be a summary's.
func (t *textSource) passHeadRow(record []byte) {
	if label := t.summaryLabel(record); label != "" && t.firstLabelled[label] == 0 {
		t.firstLabelled[label] = t.line
	}
	t.passed += int64(len(record))
}
