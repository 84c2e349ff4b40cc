package table

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
)

// A sample is the first records of a text table, from which its layout is worked out.
type sample []*sampleRow

type sampleRow struct {
	cells   []sampleCell
	record  []byte
	offset  int // in the head of the file
	line    int64
	comment *sampleRow // the line above, if that is a comment
}

type sampleCell struct {
	cell
	kind kind
}

// A kind is what a cell looks like.
type kind uint8

const (
	empty kind = iota
	missing
	word
	dressed // see isDressed
	number
)

func kindOf(text []byte) kind {
	switch {
	case isNumber(text):
		return number
	case len(text) == 0:
		return empty
	case isMissing(text):
		return missing
	case isDressed(text):
		return dressed
	}
	return word
}

// split returns the cells of a record, stopping just past the limit on columns.
func (d *dialect) split(record []byte) (cells []sampleCell) {
	cells = make([]sampleCell, 0, min(bytes.Count(record, []byte{d.separator}), MaxColumns)+1)
	for more := true; more && len(cells) <= MaxColumns; {
		var c cell
		c, record, more, _ = d.cut(record) // a bad quote is reported if the record is a row
		kind := kindOf(c.text)
		if kind != number && d.codes.hasText(c.text) {
			kind = missing
		}
		cells = append(cells, sampleCell{c, kind})
	}
	return cells
}

// sample splits up to most records of head, which is the whole file if ended is set. It
// sets the shape of the rows, and leaves out blank lines and comments.
func (d *dialect) sample(head []byte, ended bool, most int) (s sample) {
	var all, plain sample
	for offset, line := 0, int64(1); len(plain) < most; {
		record, size, lines := d.record(head[offset:], ended)
		if size == 0 {
			break
		}
		if !d.isBlank(record) && (offset > 0 || declaredSeparator(head) == 0) {
			all = append(all, &sampleRow{cells: d.split(record), record: record, offset: offset, line: line})
			if !d.startsWithHash(record) {
				plain = append(plain, all[len(all)-1])
			}
		}
		offset, line = offset+size, line+int64(lines)
	}
	d.cells = cmp.Or(plain.usualWidth(), all.usualWidth())
	if d.wordsOnly = d.cells == 0 && len(plain) > 1 && len(plain[0].cells) > 1; d.wordsOnly {
		d.cells = len(plain[0].cells)
	}
	unspaced := slices.DeleteFunc(all.body(d.cells), func(r *sampleRow) bool { return bytes.HasPrefix(r.cells[0].text, []byte("# ")) })
	d.labelled = unspaced.profiles(1)[0].content() == labels
	var comment *sampleRow
	for _, row := range all {
		if d.startsWithHash(row.record) && !d.hasRowShape(row.cells) {
			comment = row
		} else {
			s, row.comment, comment = append(s, row), comment, nil
		}
	}
	return s
}

// body returns the rows that have a number and the given width.
func (s sample) body(width int) sample {
	return slices.DeleteFunc(slices.Clone(s), func(r *sampleRow) bool { return len(r.cells) != width || !r.hasNumber() })
}

// declaredSeparator returns the separator in a first line such as sep=; or else 0.
func declaredSeparator(head []byte) byte {
	rest, ok := bytes.CutPrefix(bytes.TrimPrefix(head, []byte{'"'}), []byte("sep="))
	if !ok || len(rest) < 2 || bytes.IndexByte([]byte(separators+":"), rest[0]) < 0 {
		return 0
	}
	return rest[0]
}

// separators are those that are recognised, in order of preference.
const separators = ",\t;| "

// findSeparator sets the separator under which most of the text reads as numbers.
func (d *dialect) findSeparator(head []byte, ended bool) {
	if d.separator = declaredSeparator(head); d.separator != 0 {
		return
	}
	if !bytes.ContainsAny(head, separators[1:]) {
		d.separator = separators[0]
		return
	}
	best, bestScore, bestWeight := separators[0], -1, 1
	for _, d.separator = range []byte(separators) {
		// Spaces are common inside names and labels, so they come in only if no header agrees.
		if d.separator != best && bytes.IndexByte(head, d.separator) < 0 || d.separator == ' ' && bestWeight > 1 {
			continue
		}
		s := d.sample(head, ended, 100)
		score, weight := 0, 1
		for i, row := range s {
			if len(row.cells) == 1 && d.separator != separators[0] {
				continue
			}
			for _, c := range row.cells {
				if c.kind == number {
					score += len(c.text) + 1
				}
			}
			if i > 0 && len(row.cells) > 1 && len(s[i-1].cells) == len(row.cells) && !s[i-1].hasNumber() && row.hasNumber() {
				weight = 4 // a header agrees
			}
		}
		if score == 0 && d.separator != ' ' && len(s) > 1 && len(s[0].cells) > 1 && len(s[0].cells) == len(s[1].cells) {
			score, weight = 1, 2 // a table of words
		}
		if score*weight > bestScore {
			best, bestScore, bestWeight = d.separator, score*weight, weight
		}
	}
	d.separator = best
}

func (r *sampleRow) hasNumber() bool {
	return slices.ContainsFunc(r.cells, func(c sampleCell) bool { return c.kind >= dressed })
}

// width returns the number of cells, less empty ones at the end.
func (r *sampleRow) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1].kind == empty {
		n--
	}
	return n
}

// usualWidth returns the commonest number of cells in the rows that hold a number.
func (s sample) usualWidth() (usual int) {
	count := make(map[int]int)
	for _, row := range s {
		if n := len(row.cells); row.hasNumber() {
			if count[n]++; count[n] > count[usual] || count[n] == count[usual] && n > usual {
				usual = n
			}
		}
	}
	return usual
}

// A profile sums up one column of a sample.
type profile struct {
	kinds    [number + 1]int
	quoted   int
	truths   int // words that are True or False
	integers int // numbers written with digits alone
	codes    int // integers that start with 0 and are longer than a padded hour, day or angle
	rises    int // integers above the one before
	steps    int // integers 1 above the one before
	last     int64
}

func (s sample) profiles(width int) []profile {
	profiles := make([]profile, width)
	for _, row := range s {
		for j, c := range row.cells[:min(width, len(row.cells))] {
			profiles[j].add(c)
		}
	}
	return profiles
}

// column returns the numbers in column j.
func (s sample) column(j int) (values []float64) {
	for _, row := range s {
		if j < len(row.cells) && row.cells[j].kind == number {
			x, _ := (point | comma).parse(row.cells[j].text)
			values = append(values, x)
		}
	}
	return values
}

func (p *profile) add(c sampleCell) {
	p.kinds[c.kind]++
	if c.quoted && c.kind != empty {
		p.quoted++
	}
	if c.kind == word {
		if _, ok := truth(c.text); ok {
			p.truths++
		}
	}
	if c.kind != number || bytes.IndexByte(c.text, '.') >= 0 || bytes.IndexByte(c.text, ',') >= 0 {
		return
	}
	if n, err := strconv.ParseInt(string(c.text), 10, 64); err == nil && n > math.MinInt64 {
		if p.integers > 0 && n > p.last {
			p.rises++
			if n-1 == p.last {
				p.steps++
			}
		}
		if c.text[0] == '0' && len(c.text) > len("hhmm") {
			p.codes++
		}
		p.integers, p.last = p.integers+1, n
	}
}

func (p profile) numbers() int { return p.kinds[number] + p.kinds[dressed] }

// content takes a column for labels only if under a tenth of it is numbers, so that
// mistakes in a column of numbers are reported.
func (p profile) content() content {
	switch {
	case p.kinds[word]-p.truths > 9*(p.numbers()+p.truths):
		return labels
	case p.numbers()+p.truths+p.kinds[missing] == 0:
		return nothing
	}
	return numbers
}

// whole reports whether the column's numbers are all integers.
func (p profile) whole() bool { return p.integers > 0 && p.integers == p.numbers() }

// isCoded reports whether the column's numbers are written as codes, such as the postcode 02139.
func (p profile) isCoded() bool { return p.codes > 0 && p.whole() }

// ascends reports whether the column is of integers that only go up.
func (p profile) ascends() bool { return p.whole() && p.rises == p.integers-1 }
