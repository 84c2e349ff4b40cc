package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// summaries are what spreadsheets call a row that sums up the others.
const summaries = ",total,totals,grand total,sum,mean,average,gesamt,summe,"

// summaryLabel returns the first cell of a row that is not empty, if it is one of the summaries.
func summaryLabel(cells []sampleCell) string {
	if j := slices.IndexFunc(cells, func(c sampleCell) bool { return c.kind != empty }); j >= 0 && cells[j].kind == word {
		if label := fold(strings.TrimSuffix(string(cells[j].text), ":")); strings.Contains(summaries, ","+label+",") {
			return label
		}
	}
	return ""
}

var errSummary = errors.New("so it seems to sum up the others; delete it, or change the label if it is data")

// checkLastRow refuses a table that ends in a summary, unless the label is an ordinary one
// that the first rows have too.
func (t *textSource) checkLastRow() error {
	if label := summaryLabel(t.split(t.last)); label != "" && (t.firstLabelled[label] == 0 || t.firstLabelled[label] == t.lastLine) {
		return fmt.Errorf("%s: the last row is labelled %q, %w", t.Where(t.lastLine), label, errSummary)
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
