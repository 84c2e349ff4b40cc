package table

import (
	"bytes"
	"slices"
)

// earlyLines bounds the tries of startEarly, each of which goes over all the lines so far.
// It leaves room for a long preamble.
const earlyLines = 100

// startEarly opens a pipe at the first line that settles its layout, and reports whether
// there is one. It tries one line more at a time however many have arrived, so the outcome
// depends only on the text.
func (t *textSource) startEarly() (settled bool, err error) {
	fresh := *t.Reader
	for end, lines := 0, 0; lines < earlyLines && (end < headBytes || lines < 2); {
		n := bytes.IndexByte(t.unread[end:], '\n')
		if n < 0 {
			if t.ended || len(t.unread) > MaxLine {
				break
			}
			if err := t.fill(); err != nil {
				return false, t.locate(err, 0, 0)
			}
			continue
		}
		end, lines = end+n+1, lines+1
		if checkText(t.unread[:end]) != nil {
			break
		}
		if above, rows, err := t.findLayout(t.unread[:end], false); err == nil && t.settles(above, rows) {
			t.startAt(rows)
			return true, nil
		}
		*t.Reader, t.newline = fresh, '\n'
	}
	return false, nil
}

// settles reports whether the first lines, which give the wanted columns, leave no room
// for another layout.
func (t *textSource) settles(above, rows sample) bool {
	first, last := rows[0], rows[len(rows)-1]
	if len(last.cells) < len(t.columns) {
		return false
	}
	// A line above that is one cell short may be names that lack that of an index. A shorter
	// one is a title, such as a device's greeting, once a second row bears out the first.
	if len(above) > 0 {
		if short := first.width() - len(above[len(above)-1].cells); short == 1 || short > 1 && len(rows) == 1 {
			return false
		}
	}
	named := slices.ContainsFunc(above, func(r *sampleRow) bool { return r.places(t.options.Names) != nil })
	for j, c := range t.columns {
		cell := last.cells[j]
		_, isTruth := truth(cell.text)
		isGap := named && t.keepsGaps() && cell.kind <= missing && last.hasNumber()
		isLevel := c.known != nil && (named && last.hasNumber() || c.known.find(cell.text) != unseen)
		if c.use >= 0 && cell.kind != number && !isTruth && !isGap && !isLevel {
			return false
		}
	}
	if named {
		return true
	}
	// Columns go by position, so each must show what it holds. The first row must not be
	// names, and one with a label needs a second to show that it is not a setting.
	p := first.profile()
	mayBeNames := t.Names == nil && (p.quoted > p.kinds[word] || first.countsUp() && len(first.cells) > 1 || first.places(t.options.Names) != nil)
	mayBeSetting := t.Names == nil && len(rows) == 1 && first.cells[0].kind == word && !bytes.ContainsAny(first.cells[0].text, "0123456789")
	return !mayBeNames && !mayBeSetting && p.kinds[empty] == len(first.cells)-first.width() && !slices.ContainsFunc(above, (*sampleRow).hasNumber)
}
