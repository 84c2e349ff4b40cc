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
	if names, rows, ok := t.headerOfWords(s); ok {
		return names, rows, nil
	}
	if width == 0 {
		return t.headerOfMissing(s)
	}
	profiles := s.body(width).profiles(width)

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
	switch first, places := s[at+1], s[0].places(wanted); {
	case len(s) > 1 && len(s[0].cells) == width && places != nil && (at <= 0 || !s[at].hasWordAt(places)):
		at = 0 // the wanted names settle it
	case at >= 0 && t.fitsAsNames(s[at], width):
	case len(first.cells) == width && first.isNumberedHeader(s[at+2:]):
		at++
	case at < 0 || !s[at].namesAllButIndex(profiles):
		t.noteSkipped(s[:at+1], "a title")
		if names = t.namesInComment(first, width); names == nil {
			err = t.doubtUnnamed(s[:at+1], s[at+1:], profiles)
		}
		return names, s[at+1:], err
	}
	top := s[:at+1].namesLine(wanted)
	header, rows := s[top], s[at+1:]
	t.noteSkipped(s[:top], "a title")
	t.noteSkipped(s[top+1:at+1], "units")
	if header.hasNumber() {
		t.notef(NoteGuessedLayout, "line %d is read as column names, though it has numbers; if it is data, put a line of names above it", header.line)
	}
	names = header.cells[:header.width()]
	if header.namesAllButIndex(profiles) && len(rows) > 0 {
		names = append([]sampleCell{{}}, names...)
	}
	return names, rows, nil
}

// doubtUnnamed reports the other ways to read whole numbers that have no names.
func (t *textSource) doubtUnnamed(title, rows sample, profiles []profile) error {
	first := rows[0]
	if first.countsFromZero() && len(first.cells) > 1 {
		t.notef(NoteGuessedLayout, "line %d is read as data, though it may be the names that pandas gives to columns; if so, delete it", first.line)
		return nil
	}
	if t.separator != ',' || len(profiles) != 2 || !profiles[0].whole() || !profiles[1].whole() {
		return nil
	}
	oneName := len(title) > 0 && first.line == title[len(title)-1].line+1 && !bytes.ContainsAny(title[len(title)-1].record, ", ")
	if !oneName && (t.options.Width == 2 || t.options.Columns != nil || slices.ContainsFunc(rows, func(r *sampleRow) bool { return kindOf(r.record) != number })) {
		return nil
	}
	const advice = `name both columns, or for a decimal comma add the first line "sep=;"`
	if oneName || slices.ContainsFunc(rows, func(r *sampleRow) bool { return bytes.Contains(r.record[:len(r.record)-1], []byte(",0")) }) {
		return t.errorf(ErrMalformed, "%.40q on line %d may be two numbers or one; %s", first.record, first.line, advice)
	}
	t.notef(NoteGuessedLayout, "%.40q on line %d is read as two numbers, though it may be one; %s", first.record, first.line, advice)
	return nil
}

// headerOfWords handles a table of categories alone. Its first full line is names, unless
// that line's labels are those of rows.
func (t *textSource) headerOfWords(s sample) (names []sampleCell, rows sample, ok bool) {
	if len(s) < 2 || !t.findsCategories() && t.options.Categorical == nil && t.options.Levels == nil {
		return nil, nil, false
	}
	width := len(s[len(s)/2].cells)
	top := slices.IndexFunc(s, func(r *sampleRow) bool { return len(r.cells) == width && r.width() >= min(2, width) })
	numeric := func(p profile) bool { return p.numbers() > 0 && p.numbers() >= p.kinds[word] }
	if top < 0 || slices.ContainsFunc(s[max(top+1, len(s)/2):].profiles(width), numeric) {
		return nil, nil, false
	}
	first, below := s[top], s[top+1:]
	if first.profile().kinds[number] > 0 || len(s[:top].body(s.usualWidth())) > 1 {
		return nil, nil, false // rows of numbers, above gaps or footnotes
	}
	t.noteSkipped(s[:top], "a title")
	if first.places(t.options.Names) == nil && first.isLikeRows(below) {
		return nil, s[top:], true
	}
	return first.cells[:first.width()], below, true
}

// isLikeRows reports whether a row's labels come again below it, in most of the columns whose
// labels repeat. Copies of the whole row prove nothing alone, since joined files repeat their names.
func (r *sampleRow) isLikeRows(below sample) bool {
	recurring, repeating, elsewhere := 0, 0, false
	for j, c := range r.cells {
		counts, most := make(map[string]int), 0
		for _, other := range below {
			if j < len(other.cells) && other.cells[j].kind == word {
				label := string(other.cells[j].text)
				counts[label]++
				most = max(most, counts[label])
				elsewhere = elsewhere || label == string(c.text) && !bytes.Equal(other.record, r.record)
			}
		}
		if counts[string(c.text)] > 0 {
			recurring, repeating = recurring+1, repeating+1
		} else if c.kind == word && most > 1 {
			repeating++
		}
	}
	return elsewhere && 2*recurring > repeating
}

// headerOfMissing handles a sample with no number: rows can follow names only if they
// have missing values, or True and False.
func (t *textSource) headerOfMissing(s sample) ([]sampleCell, sample, error) {
	if len(s) > 1 && s[0].profile().truths < s[0].width() && (s[1].profile().truths > 0 || slices.ContainsFunc(s[1].cells, func(c sampleCell) bool { return c.kind <= missing })) {
		return s[0].cells[:s[0].width()], s[1:], nil
	}
	return nil, nil, t.errorf(ErrMalformed, "found no rows of numbers; cells are separated by commas, semicolons, tabs or spaces, and a line that starts with # is a comment")
}

func (t *textSource) noteSkipped(lines sample, as string) {
	if n := len(lines); n == 1 {
		t.notef(NoteSkippedLines, "line %d is skipped as %s", lines[0].line, as)
	} else if n > 1 {
		t.notef(NoteSkippedLines, "lines %d to %d are skipped as %s", lines[0].line, lines[n-1].line, as)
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
	if t.options.Names == nil && width == t.options.Width && len(r.cells) < width {
		return false // the rows are as wide as is wanted, and it is not
	}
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
	if p := profiles[0]; r.cells[0].kind == empty && (p.ascends() || p.content() == labels && p.kinds[empty] == 0 && r.profile().whole()) {
		return true // it is above an unnamed index
	}
	quoted := true
	for j, c := range r.cells {
		p := profiles[j]
		unlikeBelow := p.quoted < max(1, p.numbers()) && (!bytes.ContainsRune(c.text, ',') || p.quoted == 0 && !p.whole())
		quoted = quoted && (c.kind < dressed || c.quoted && (unlikeBelow || p.content() == labels))
	}
	return quoted && r.hasNumber() || r.countsUp() && r.standsOut(below, profiles)
}

// profile sums up a row as if it were a column.
func (r *sampleRow) profile() (p profile) {
	for _, c := range r.cells {
		p.add(c)
	}
	return p
}

// countsFromZero reports whether the numbers of a row are pandas' default names 0, 1, 2.
func (r *sampleRow) countsFromZero() bool {
	p := r.profile()
	return p.whole() && p.steps == p.integers-1 && p.last == int64(p.steps)
}

// countsUp reports whether a row counts from zero, or is a run of years beside a name.
func (r *sampleRow) countsUp() bool {
	p := r.profile()
	return r.countsFromZero() || p.whole() && p.steps == p.integers-1 && p.steps > 0 && p.last >= 1000 && p.kinds[word]+p.kinds[empty] > 0
}

// standsOut reports whether a row that counts up is unlike the rows below it: it counts
// too far for chance, or it has a number above fractions or outside their range.
func (r *sampleRow) standsOut(below sample, profiles []profile) bool {
	const longRun = 5
	p := r.profile()
	for j, c := range r.cells {
		if values := below.column(j); c.kind == number && len(values) > 0 {
			x, _ := point.parse(c.text)
			outside := len(values) >= fewestRows && p.integers > 1 && !profiles[j].ascends() && (x < slices.Min(values) || x > slices.Max(values))
			if outside || profiles[j].integers == 0 {
				return p.integers > 1 || p.kinds[word] == 0
			}
		}
	}
	return p.integers >= longRun || r.cells[0].kind == empty
}

// Words that stand under names, folded: the units that no sign gives away, and the
// statistics that data loggers put under the units.
const (
	commonUnits = " - m cm mm km g kg mg t s ms sec min h d yr k c degc deg rad pa hpa kpa bar v mv a ma w kw kwh n j hz l ml ppm usd eur " +
		"unit units metres meters grams kilograms seconds minutes hours days years degrees kelvin celsius volts percent "
	statistics = " smp avg min max tot std wvc sample average mean total sum "
)

// among counts the cells of a row that are empty or in a list of words.
func (r *sampleRow) among(words string) (n int) {
	for _, c := range r.cells {
		if c.kind == empty || strings.Contains(words, " "+fold(string(c.text))+" ") {
			n++
		}
	}
	return n
}

// namesLine returns which of the lines above the rows has the names. Among the last lines
// that have one shape, it is the one with the wanted names, or else the one above the
// units, or else the last.
func (s sample) namesLine(wanted []string) int {
	last := len(s) - 1
	top := last
	for top > 0 && s[top-1].line+1 == s[top].line && len(s[top-1].cells) == len(s[top].cells) && !s[top-1].hasNumber() {
		top--
	}
	found := last
	for k := last; k > top; k-- {
		if k-2 >= top && s[k].among(statistics) == len(s[k].cells) && s[k-2].width() == len(s[k].cells) {
			found = k - 2
		} else if s[k].isUnitsOf(s[k-1]) {
			found = min(found, k-1)
		}
	}
	if k := slices.IndexFunc(s[top:], func(r *sampleRow) bool { return r.places(wanted) != nil }); k >= 0 && s[found].places(wanted) == nil {
		return top + k
	}
	return found
}

// isUnitsOf reports whether a row of text gives units for the names in the row above.
func (r *sampleRow) isUnitsOf(above *sampleRow) bool {
	if above.width() < max(min(2, len(r.cells)), r.width()) {
		return false
	}
	shorter, known := 0, r.among(commonUnits)
	for j, c := range r.cells {
		if bytes.IndexAny(c.text, "([°%") == 0 || j > 0 && c.kind == word && bytes.Equal(c.text, r.cells[j-1].text) {
			return true
		}
		if len(c.text) <= 4 && len(c.text) < len(above.cells[j].text) {
			shorter++
		}
		if len(c.text) <= 6 && bytes.ContainsAny(c.text, "/^²³µ") {
			known++
		}
	}
	return shorter == len(r.cells) && shorter > 2 || 2*known > len(r.cells) && known > 1
}

func (r *sampleRow) hasWordAt(places []int) bool {
	return slices.ContainsFunc(places, func(j int) bool { return j < len(r.cells) && r.cells[j].kind == word })
}

// places returns where a row has each of the wanted names, or nil if it lacks one.
// A number counts as a name only in quotes, or in a row that counts up.
func (r *sampleRow) places(wanted []string) []int {
	if wanted == nil {
		return nil
	}
	byName, numbered := newNameIndex(), r.countsUp()
	for j, c := range r.cells {
		if c.kind != number || c.quoted || numbered {
			byName.add(nameOf(c.cell), j)
		}
	}
	if places, absent := match(wanted, byName, nil, nil); absent == nil {
		return places
	}
	return nil
}

// namesInComment returns the names in a comment just above the first row, where
// numpy.savetxt puts them. It must have a name for each column, and the wanted names.
// A # that starts a name of several words, as in "# of units", belongs to the name.
func (t *textSource) namesInComment(first *sampleRow, width int) []sampleCell {
	if first.comment == nil {
		return nil
	}
	text := bytes.TrimLeft(first.comment.record, "# \t")
	names, prose := t.split(text), width == 1 || bytes.Contains(text, []byte(", "))
	if t.separator != ' ' && bytes.ContainsRune(names[0].text, ' ') {
		names = first.comment.cells
	}
	found := t.options.Names == nil
	for j, c := range names {
		if c.kind != word && (c.kind != empty || j > 0 || width == 1) || prose && bytes.ContainsRune(c.text, ' ') {
			return nil
		}
		found = found || slices.Contains(t.options.Names, nameOf(c.cell))
	}
	if len(names) != width || !found {
		return nil
	}
	t.notef(NoteGuessedLayout, "the comment above line %d is read as column names", first.line)
	return names
}

// nameOf returns the name in a cell of the header, as valid UTF-8.
func nameOf(c cell) string {
	return validName(string(unescape(c.unquoted())))
}
