package table

import (
	"bytes"
	"slices"
	"strings"
)

// findHeader divides a sample into the names, if any, and the rows. What lies above the
// rows is never dropped without a note.
func (t *textSource) findHeader(s sample) (names []sampleCell, rows sample, err error) {
	width := s.usualWidth()
	if width == 0 {
		return t.headerOfMissing(s)
	}
	body := slices.DeleteFunc(slices.Clone(s), func(r *sampleRow) bool { return len(r.cells) != width || !r.hasNumber() })
	profiles := body.profiles(width)

	// Find the first sound row, then look upwards: faulty rows may lie between it and the names.
	sound := slices.IndexFunc(s, func(r *sampleRow) bool {
		figures, words := r.tally(profiles)
		return len(r.cells) >= width && figures > 0 && words == 0
	})
	if sound < 0 {
		sound = slices.IndexFunc(s, (*sampleRow).hasNumber)
	}
	at := sound - 1
	for at >= 0 && !s[at].isText(profiles) {
		at--
	}
	if at > 0 && s[at].width() == 1 && width > 1 && s[at-1].width() == width && s[at-1].isText(profiles) {
		at-- // a row with nothing but a label, under the names
	}
	wanted := t.options.Names
	units := func() bool { return at > 0 && s[at].isUnitsOf(s[at-1], wanted) }
	top := s[0].places(wanted)
	if top != nil && len(s) > 1 && len(s[0].cells) == width && (at <= 0 || !slices.Equal(top, s[at].places(wanted)) && !units()) {
		at = 0 // the wanted names settle it
		t.noteNumbered(s[0])
	} else if at < 0 || !t.fitsAsNames(s[at], width) {
		first := s[at+1]
		if len(first.cells) == width && first.isNumberedHeader(s[at+2:]) {
			at++
			t.noteNumbered(first)
		} else if at < 0 || !s[at].namesAllButIndex(profiles) {
			if at >= 0 && t.separator == ',' && width == 2 && first.line == s[at].line+1 && !bytes.ContainsRune(s[at].cells[0].text, ' ') &&
				len(s[at].cells) == 1 && profiles[0].whole() && profiles[1].whole() {
				return nil, nil, t.errorf(`line %d has one name, but the rows have two numbers or a decimal comma; name both columns, or add the first line "sep=;"`, s[at].line)
			}
			t.noteTitle(s[:at+1])
			return t.namesInComment(first, width), s[at+1:], nil
		}
	}
	rows = s[at+1:]
	if units() {
		t.notef("line %d is skipped as units", s[at].line)
		at--
	}
	t.noteTitle(s[:at])
	names = s[at].cells[:s[at].width()]
	if s[at].namesAllButIndex(profiles) && len(rows) > 0 {
		names = append([]sampleCell{{}}, names...)
	}
	return names, rows, nil
}

// headerOfMissing handles a sample with no number: rows can follow names only if they
// have missing values, or True and False.
func (t *textSource) headerOfMissing(s sample) ([]sampleCell, sample, error) {
	if len(s) > 1 && s[0].profile().truths < s[0].width() && (s[1].profile().truths > 0 || slices.ContainsFunc(s[1].cells, func(c sampleCell) bool { return c.kind <= missing })) {
		return s[0].cells[:s[0].width()], s[1:], nil
	}
	return nil, nil, t.errorf("found no rows of numbers; cells are separated by commas, semicolons, tabs or spaces, and a line that starts with # is a comment")
}

func (t *textSource) noteNumbered(names *sampleRow) {
	if names.hasNumber() {
		t.notef("line %d is read as column names, though it has numbers; if it is data, put a line of names above it", names.line)
	}
}

func (t *textSource) noteTitle(title sample) {
	if n := len(title); n == 1 {
		t.notef("line %d is skipped as a title", title[0].line)
	} else if n > 1 {
		t.notef("lines %d to %d are skipped as a title", title[0].line, title[n-1].line)
	}
}

// tally counts the numbers and the words that a row has in columns of numbers.
func (r *sampleRow) tally(profiles []profile) (figures, words int) {
	for j, c := range r.cells[:min(len(r.cells), len(profiles))] {
		switch p := profiles[j]; {
		case p.numbers() == 0 || p.numbers() < p.kinds[word]:
		case c.kind >= dressed, c.kind == word && isMistyped(c.text):
			figures++
		case c.kind == word, c.kind == missing && c.quoted && p.quoted == 0:
			words++
		}
	}
	return figures, words
}

// isMistyped reports whether a word is more likely a number with a slip than a name.
func isMistyped(text []byte) bool {
	rest := bytes.TrimLeft(text, "+-0123456789")
	return len(rest) > 0 && len(rest) < len(text) && rest[0] == '.' && len(bytes.Trim(rest, ".0123456789")) <= 1
}

// isText reports whether a row is names or a title, not data.
func (r *sampleRow) isText(profiles []profile) bool {
	figures, words := r.tally(profiles)
	if words == 0 && figures == 0 && len(r.cells) < len(profiles) && r.width() > 0 {
		return r.cells[0].kind == word && (r.line == 1 || profiles[0].numbers() > 0) || r.width() > 1 && r.cells[r.width()-1].kind == word
	}
	return words > figures
}

// fitsAsNames reports whether a row of text is names, not a title.
func (t *textSource) fitsAsNames(r *sampleRow, width int) bool {
	if t.separator == ' ' {
		return r.width() == width
	}
	return r.width() > 1 || width == 1 || width == 2 && len(r.cells) == 2
}

// namesAllButIndex reports whether a row names every column but a first one of row
// names, as R's write.table does.
func (r *sampleRow) namesAllButIndex(profiles []profile) bool {
	first, last := profiles[0], profiles[len(profiles)-1]
	return len(r.cells) == len(profiles)-1 && r.width() == len(r.cells) && last.content() != nothing &&
		(first.quoted > 0 && r.cells[0].quoted || len(r.cells) > 1 && (first.content() == labels || first.ascends()))
}

// isNumberedHeader reports whether a first row with numbers is names all the same.
func (r *sampleRow) isNumberedHeader(below sample) bool {
	if len(below) == 0 {
		return false
	}
	profiles := below.profiles(len(r.cells))
	if p := profiles[0]; r.cells[0].kind == empty && (p.whole() || p.content() == labels && p.kinds[empty] == 0 || p.ascends()) {
		if p.ascends() || p.content() == labels && r.allIntegers() {
			return true // it is above an unnamed index
		}
	}
	quoted := true
	for j, c := range r.cells {
		p := profiles[j]
		unlikeBelow := p.quoted < max(1, p.numbers()) && (!bytes.ContainsRune(c.text, ',') || p.quoted == 0 && !p.whole())
		quoted = quoted && (c.kind < dressed || c.quoted && (unlikeBelow || p.content() == labels))
	}
	return quoted && r.hasNumber() || r.countsUp(profiles)
}

func (r *sampleRow) allIntegers() bool {
	return r.profile().whole()
}

// profile sums up a row as if it were a column.
func (r *sampleRow) profile() (p profile) {
	for _, c := range r.cells {
		p.add(c)
	}
	return p
}

// countsUp reports whether a row is pandas' default names 0, 1, 2, or a run of years
// beside a name, and unlike the rows below it.
func (r *sampleRow) countsUp(below []profile) bool {
	p := r.profile()
	fromZero := p.last == int64(p.integers-1)
	if !p.whole() || p.steps != p.integers-1 || !fromZero && (p.integers < 2 || p.last < 1000 || p.kinds[word]+p.kinds[empty] == 0) {
		return false
	}
	for j, c := range r.cells {
		if c.kind == number && below[j].integers == 0 && below[j].numbers() > 0 {
			return p.integers > 1 || p.kinds[word] == 0
		}
	}
	return p.integers >= 5 || r.cells[0].kind == empty
}

// commonUnits are those that no sign gives away, folded.
const commonUnits = " - m cm mm km g kg mg t s ms sec min h d yr k c degc deg rad pa hpa kpa bar v mv a ma w kw kwh n j hz l ml ppm usd eur " +
	"unit units metres meters grams kilograms seconds minutes hours days years degrees kelvin celsius volts percent "

// isUnitsOf reports whether a row of text gives units for the names in the row above.
// The wanted names decide, unless the two rows are alike as to them.
func (r *sampleRow) isUnitsOf(above *sampleRow, wanted []string) bool {
	if above.line+1 != r.line || above.hasNumber() || len(above.cells) != len(r.cells) || above.width() < max(min(2, len(r.cells)), r.width()) {
		return false
	}
	if places := above.places(wanted); !slices.Equal(places, r.places(wanted)) {
		return slices.ContainsFunc(places, func(j int) bool { return r.cells[j].kind == word })
	}
	shorter, known := 0, 0
	for j, c := range r.cells {
		if bytes.IndexAny(c.text, "([°%") == 0 || j > 0 && c.kind == word && bytes.Equal(c.text, r.cells[j-1].text) {
			return true
		}
		if len(c.text) <= 4 && len(c.text) < len(above.cells[j].text) {
			shorter++
		}
		if c.kind == empty || len(c.text) <= 6 && bytes.ContainsAny(c.text, "/^²³µ") || strings.Contains(commonUnits, " "+fold(string(c.text))+" ") {
			known++
		}
	}
	return shorter == len(r.cells) && shorter > 2 || 2*known > len(r.cells) && known > 1
}

// places returns where a row has each of the wanted names, or nil if it lacks one.
// A number counts as a name only in quotes.
func (r *sampleRow) places(wanted []string) []int {
	if wanted == nil {
		return nil
	}
	byName := newNameIndex()
	for j, c := range r.cells {
		if c.kind != number || c.quoted {
			byName.add(nameOf(c.cell), j)
		}
	}
	if places, absent := match(wanted, byName, nil, nil); absent == nil {
		return places
	}
	return nil
}

// namesInComment returns the names in a comment just above the first row, where
// numpy.savetxt puts them. It must have one word for each column, and the wanted names.
func (t *textSource) namesInComment(first *sampleRow, width int) []sampleCell {
	names := t.split(first.comment)
	found := t.options.Names == nil
	for j, c := range names {
		if c.kind != word && (c.kind != empty || j > 0 || width == 1) || bytes.ContainsRune(c.text, ' ') {
			return nil
		}
		found = found || slices.Contains(t.options.Names, nameOf(c.cell))
	}
	if len(names) != width || !found {
		return nil
	}
	t.notef("the comment above line %d is read as column names", first.line)
	return names
}

// nameOf returns the name in a cell of the header, as valid UTF-8.
func nameOf(c cell) string {
	name := c.unquoted()
	if len(name) > 0 && name[0] == '\'' && isFormula(bytes.TrimLeft(name, "'")) {
		name = name[1:] // added by appendName
	}
	return validName(string(name))
}
