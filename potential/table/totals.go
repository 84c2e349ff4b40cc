package table

import (
	"bytes"
	"math"
	"strings"
)

// summaries are what spreadsheets call a row that sums up the others.
var summaries = []string{"total", "totals", "grand total", "sum", "mean", "average", "gesamt", "summe"}

// summaryLabel returns the first cell of a row that is not empty, if it is one of the summaries.
func (d *dialect) summaryLabel(record []byte) string {
	var c cell
	for more := true; more && len(c.text) == 0; {
		c, record, more, _ = d.cut(record)
	}
	text := bytes.TrimSpace(bytes.TrimSuffix(c.text, []byte(":")))
	for _, label := range summaries {
		if bytes.EqualFold(text, []byte(label)) {
			return label
		}
	}
	return ""
}

// isSubtotal reports whether a label marks the sum of a group of rows, wherever it stands.
func isSubtotal(label []byte) bool {
	if len(label) < len("subtotal") || label[0]|0x20 != 's' && label[0]|0x20 != 'z' {
		return false // most labels, at little cost
	}
	for _, start := range [...]string{"subtotal", "sub-total", "sub total", "zwischensumme"} {
		if len(label) >= len(start) && strings.EqualFold(string(label[:len(start)]), start) {
			return true
		}
	}
	return false
}

func subtotal(label []byte) error {
	return ErrSummary.errorf("the row is labelled %.40q, %s", label, summaryAdvice)
}

const summaryAdvice = "so it seems to sum up the others; delete it, or change the label if it is data"

// checkLastRow refuses a table that ends in a summary, unless the label is an ordinary one
// that the first rows have too.
func (t *textSource) checkLastRow() error {
	if first, _, _, _ := t.dialect.cut(t.last); t.columns[0].known.find(first.text) != unseen {
		return nil
	}
	if label := t.summaryLabel(t.last); label != "" && (t.firstLabelled[label] == 0 || t.firstLabelled[label] == t.lastLine) {
		return t.locate(ErrSummary.errorf("the last row is labelled %q, %s", label, summaryAdvice), t.lastLine, 0)
	}
	return nil
}

// endsInSums reports whether the last row is the sum of the others, to the rounding of a
// spreadsheet's display.
func endsInSums(values []float64, width int) bool {
	above := len(values) - width
	if above < 4*width {
		return false
	}
	standsOut := false
	for j, last := range values[above:] {
		var sum, size, most float64
		for i := j; i < above; i += width {
			sum, size, most = sum+values[i], size+math.Abs(values[i]), max(most, math.Abs(values[i]))
		}
		if math.Abs(last-sum) > 1e-4*size {
			return false
		}
		standsOut = standsOut || math.Abs(last) > most
	}
	return standsOut
}
