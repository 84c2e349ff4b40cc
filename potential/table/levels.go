package table

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// unseen is the value of a label that is not among Options.Levels.
const unseen = -1

// A dictionary numbers the levels of a category.
type dictionary struct {
	levels  []string
	numbers map[string]int // by levelKey
}

func newDictionary(levels []string) *dictionary {
	d := &dictionary{numbers: make(map[string]int)}
	for _, level := range levels {
		d.add([]byte(level))
	}
	return d
}

func (d *dictionary) add(label []byte) int {
	d.numbers[string(levelKey(label))] = len(d.levels)
	d.levels = append(d.levels, string(label))
	return len(d.levels) - 1
}

// find returns the number of a label, or unseen. A nil dictionary has no levels.
func (d *dictionary) find(label []byte) int {
	if d != nil {
		if number, ok := d.numbers[string(levelKey(label))]; ok {
			return number
		}
	}
	return unseen
}

// LabelText returns a label as UTF-8. One that is not UTF-8 already is read as Latin-1.
func LabelText(label string) string {
	if utf8.ValidString(label) {
		return label
	}
	var text []rune
	for _, b := range []byte(label) {
		text = append(text, rune(b))
	}
	return string(text)
}

var truthKeys = [2][]byte{[]byte("false"), []byte("true")}

// levelKey returns what the spellings of one level share. Spreadsheets turn True into TRUE,
// and pandas writes 7 as 7.0 in a column that has a gap.
func levelKey(label []byte) []byte {
	if x, ok := truth(label); ok {
		return truthKeys[int(x)]
	}
	if whole, ok := bytes.CutSuffix(label, []byte(".0")); ok && len(bytes.TrimLeft(whole, "-0123456789")) == 0 {
		return whole
	}
	return label
}

// label returns the text of a category's cell, in its own encoding, with plain spaces and without the
// apostrophe that levelCells adds. It is valid until the chunk is parsed again.
func (c *Chunk) label(from cell) []byte {
	text := bytes.TrimSpace(from.text)
	if from.quoted && bytes.IndexByte(text, '"') >= 0 {
		start := len(c.rewritten)
		for i := 0; i < len(text); i++ {
			if c.rewritten = append(c.rewritten, text[i]); text[i] == '"' {
				i++
			}
		}
		text = c.rewritten[start:]
	}
	if noBreak := []byte("\u00a0"); bytes.Contains(text, noBreak) {
		start := len(c.rewritten)
		for part := range bytes.SplitSeq(text, noBreak) {
			c.rewritten = append(append(c.rewritten, part...), ' ')
		}
		text = c.rewritten[start : len(c.rewritten)-1]
	}
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, []byte("\uFFFD"))
	}
	return unescape(text)
}

// level reads a cell of a category whose levels are known.
func (t *textSource) level(known *dictionary, label []byte) (float64, error) {
	if t.isGapLabel(label) {
		return t.gap(label)
	}
	number := known.find(label)
	if number == unseen && !utf8.Valid(label) {
		number = known.find([]byte(LabelText(string(label))))
	}
	return float64(number), nil
}

// isGapLabel reports whether a cell of a category has no value. Words such as None and ?
// are often levels, so fewer count than in a column of numbers.
func (t *textSource) isGapLabel(label []byte) bool {
	switch string(label) {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", `\N`:
		return true
	}
	return t.declared.hasText(label)
}

// knowLevels gives the columns in use the levels of the options.
func (r *Reader) knowLevels() {
	r.Levels = r.options.Levels
	for j, c := range r.columns {
		if c.use >= 0 && c.use < len(r.Levels) && r.Levels[c.use] != nil {
			r.columns[j].known = newDictionary(r.Levels[c.use])
		}
	}
}

// isDateOrTime reports whether a label has a form such as 2024-01-31, 2024-01, 31 Jan 2024
// or 12:30. The index:value cells of a libsvm file have the last.
func isDateOrTime(label string) bool {
	const months = " jan feb mar apr may jun jul aug sep oct nov dec "
	runs := strings.FieldsFunc(label, func(r rune) bool { return r < '0' || r > '9' })
	if len(runs) < 2 {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(label), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if len(word) >= 3 && strings.Contains(months, " "+word[:3]+" ") {
			return true
		}
	}
	rest, startsWithDigits := strings.CutPrefix(label, runs[0])
	hasYear := len(runs[0]) == 4 && len(runs[1]) == 2 || len(runs) > 2 && (len(runs[0]) == 4 || len(runs[2]) == 4 || len(runs[2]) == 2)
	return startsWithDigits && (rest[0] == ':' || hasYear && strings.IndexByte("-/.", rest[0]) >= 0)
}

// levelCells returns each level of each column as a cell, in the form that label reads back.
func levelCells(levels [][]string, width int) [][][]byte {
	cells := make([][][]byte, width)
	for j, column := range levels {
		for _, level := range column {
			text := []byte(level)
			formula := isFormula(bytes.TrimLeft(text, "'")) && !isNumber(text)
			cells[j] = append(cells[j], appendText(nil, text, formula, width == 1 && strings.Contains(level, " ")))
		}
	}
	return cells
}
