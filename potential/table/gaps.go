package table

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

// missingCodes are the values of Options.Missing.
type missingCodes struct {
	texts   []string
	numbers []float64 // of the texts that are numbers
}

func newMissingCodes(texts []string) (m missingCodes) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		m.texts = append(m.texts, string(levelKey([]byte(text))))
		if x, ok := point.parse([]byte(text)); ok {
			m.numbers = append(m.numbers, x)
		} else if strings.EqualFold(strings.TrimLeft(text, "+-"), "inf") {
			m.numbers = append(m.numbers, math.Inf(1), math.Inf(-1))
		}
	}
	return m
}

func (m *missingCodes) hasText(text []byte) bool {
	return slices.ContainsFunc(m.texts, func(code string) bool { return code == string(levelKey(text)) })
}

func (m *missingCodes) hasNumber(x float64) bool { return slices.Contains(m.numbers, x) }

// keepsGaps reports whether a gap is read as NaN, and is not a fault of its row.
func (r *Reader) keepsGaps() bool { return r.options.Gaps && !r.options.SkipIncomplete }

// gap reads a cell that has no value.
func (r *Reader) gap(text []byte) (float64, error) {
	if r.keepsGaps() {
		return math.NaN(), nil
	}
	return 0, incomplete(text)
}

func incomplete(text []byte) error {
	if len(text) == 0 {
		return ErrIncomplete.errorf("the cell is empty")
	}
	return ErrIncomplete.errorf("the value is %.40q", text)
}

// number reads a cell of a column of numbers. An infinity is no gap unless it is declared
// one, since it may be the very fault that a score should show.
func (t *textSource) number(m marks, text []byte) (float64, error) {
	if len(text) == 0 || string(text) == "NA" || string(text) == "NaN" || t.declared.hasText(text) {
		return t.gap(text) // the usual gaps, with no allocation
	}
	x, err := m.value(text)
	if err == nil && !t.declared.hasNumber(x) {
		return x, nil
	}
	if code, ok := m.parse(text); ok && t.declared.hasNumber(code) {
		return t.gap(text)
	}
	infinite := bytes.Contains(bytes.ToLower(text), []byte("inf"))
	if isMissing(text) && (!infinite || t.declared.hasNumber(math.Inf(1))) {
		return t.gap(text)
	}
	return x, err
}

// isRowOfGaps reports whether a blank record is a row all the same. It is where results
// must line up with the rows of a model's table, if it has just the separators of a row.
func (t *textSource) isRowOfGaps(record []byte) bool {
	return t.keepsGaps() && t.options.Width > 0 && t.separator != ' ' && len(t.columns) > 1 &&
		bytes.Count(record, []byte{t.separator}) == len(t.columns)-1 && t.isBlank(record)
}
