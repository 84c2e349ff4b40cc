package table

import (
	"errors"
	"math"
	"slices"
)

func (t *textSource) parse(c *Chunk) error {
	for i, row := range c.spans {
		record := c.raw[row.start:row.end]
		if j, err := t.parseRow(c, i, record); t.options.SkipIncomplete && errors.Is(err, ErrIncomplete) {
			c.Incomplete = append(c.Incomplete, i)
		} else if err != nil {
			return t.locate(t.explain(err, record, j, c.First == 0 && i == 0), row.line, j+1)
		}
		c.carriedEnd = append(c.carriedEnd, len(c.carried))
	}
	return nil
}

// explain improves the fault in column j of a record that may be totals or units, and no row.
func (t *textSource) explain(fault error, record []byte, j int, isFirst bool) error {
	if label := t.summaryLabel(record); label != "" && j == 0 {
		return ErrSummary.errorf("the row is labelled %q, %s", label, summaryAdvice)
	}
	row := sampleRow{cells: t.split(record)}
	if e, ok := fault.(*Error); ok && isFirst && t.Names != nil && 2*row.profile().kinds[number] < t.numericWidth() {
		return e.Kind.errorf("if this line gives units, delete it; otherwise %w", e.Err)
	}
	return fault
}

// parseRow fills row i of c. It returns the gravest fault and its column: a wrong number
// of cells explains a bad cell, and a gap must not hide one.
func (t *textSource) parseRow(c *Chunk, i int, record []byte) (at int, fault error) {
	values := c.Values[i*t.Width:][:t.Width]
	more, cells, mark := true, 0, c.marks.usual()
	markKnown := c.marks != point|comma
	columns, codes := t.columns, t.declared.numbers
	for j := 0; j < len(columns) || more; j++ {
		// Most cells are bare numbers, whose end is found by reading them.
		if j < len(columns) && mark != t.separator && columns[j].isNumeric() {
			use := columns[j].use
			if x, n := scanDecimal(record, mark); n > 0 && (n == len(record) || record[n] == t.separator) && (use >= 0 || use == asCarried && mark == '.') &&
				(markKnown || markOf(record[:n]) == 0) && !slices.Contains(codes, x) {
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
				return j, ErrMalformed.errorf("the row goes on past the table's %d columns, with %.40q; look for a missing name or an unquoted separator", len(t.columns), next.text)
			}
			continue
		}
		switch use := t.columns[j].use; {
		case use >= 0 && t.columns[j].known != nil:
			values[use], err = t.level(t.columns[j].known, c.label(next))
		case use >= 0 && t.columns[j].survey != nil:
			if isSubtotal(next.text) {
				return j, subtotal(next.text)
			}
			values[use] = math.NaN()
			c.surveyed = append(c.surveyed, surveyCell{i, j, c.label(next), c.spans[i].line})
		case use >= 0:
			values[use], err = t.number(c.marks, next.text)
		case use == asWeight:
			if c.Weights[i], err = t.number(c.marks, next.text); math.IsNaN(c.Weights[i]) {
				err = incomplete(next.text)
			}
			fallthrough
		default:
			c.carried = append(appendCell(c.carried, next.unquoted()), ',')
			if isSubtotal(next.text) {
				return j, subtotal(next.text)
			}
			if use == asVacant && kindOf(next.text) == number {
				err = ErrLateNumber.errorf("a number follows the empty cells at the top of the column")
			}
		}
		if err != nil && (fault == nil || errors.Is(fault, ErrIncomplete) && !errors.Is(err, ErrIncomplete)) {
			at, fault = j, err
		}
	}
	for _, absent := range t.columns[min(cells, len(t.columns)):] {
		if absent.content != nothing {
			return cells, ErrIncomplete.errorf("the row ends after %d of %d cells", cells, len(t.columns))
		}
	}
	return at, fault
}

// numericWidth counts the columns in use that are read as numbers.
func (t *textSource) numericWidth() (n int) {
	for _, c := range t.columns {
		if c.use >= 0 && c.isNumeric() {
			n++
		}
	}
	return n
}
