package table

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// What tells a category from ids and free text.
const (
	maxLabels     = 10_000 // distinct ones that are remembered, which bounds the memory
	maxLabelBytes = 200    // a longer cell is prose
	maxLevels     = 300    // common ones: enough for countries
	commonCount   = 3      // rows that make a level common, since a model keeps no rarer one
	fewLevels     = 20     // so few are a category even in a short table
	rowsPerLevel  = 10     // on average, which more levels need; ids repeat less often
)

// A survey finds out what a column holds as ReadAll goes through its rows, in order.
type survey struct {
	*dictionary
	counts    []int // of each level
	others    int   // cells whose labels were too many or too long to remember
	firstWord *surveyCell

	// A column that starts with gaps is of numbers if its first value is one.
	undecided   bool
	numeric     bool
	firstNumber int // the row of that value
}

// A surveyCell is a cell that Parse leaves for a survey.
type surveyCell struct {
	row, column int // in the chunk, and in the file
	label       []byte
	line        int64
}

// startSurveys gives a survey to each column in use that is a category or may be one.
func (r *Reader) startSurveys() {
	for j, c := range r.columns {
		open := r.findsCategories() && (c.content == labels || c.startsEmpty)
		if c.use >= 0 && c.known == nil && r.Format == CSV && (c.forced || open) {
			r.columns[j].survey = &survey{dictionary: newDictionary(nil), undecided: c.startsEmpty && !c.forced}
			r.columns[j].doubt = ""
		}
	}
}

func (r *Reader) findsCategories() bool { return r.options.Categories && r.options.Width == 0 }

// surveyChunk fills in the cells that Parse left. rows is the number of rows before the chunk.
func (t *textSource) surveyChunk(c *Chunk, rows int) (err error) {
	for _, cell := range c.surveyed {
		skipped, incomplete := slices.BinarySearch(c.Incomplete, cell.row)
		if incomplete {
			continue
		}
		column := &t.columns[cell.column]
		s, value := column.survey, &c.Values[cell.row*t.Width+column.use]
		isGap := t.isGapLabel(cell.label)
		if s.undecided && !isGap && !isMissing(cell.label) {
			s.undecided, s.numeric, s.firstNumber = false, kindOf(cell.label) >= dressed, rows+cell.row-skipped
		}
		switch {
		case isGap || s.numeric && isMissing(cell.label):
			*value = math.NaN()
		case !s.numeric:
			*value = s.count(cell)
		default:
			if *value, err = c.marks.value(cell.label); err != nil {
				return t.locate(err, cell.line, cell.column+1)
			} else if t.declared.hasNumber(*value) {
				*value = math.NaN()
			}
		}
	}
	return nil
}

// count returns the number of a cell's level, in the order in which they were first seen.
func (s *survey) count(cell surveyCell) float64 {
	level := s.find(cell.label)
	if level == unseen {
		if len(s.levels) == maxLabels || len(cell.label) > maxLabelBytes {
			s.others++
			return math.NaN()
		}
		level, s.counts = s.add(cell.label), append(s.counts, 0)
		if s.firstWord == nil && kindOf(cell.label) == word {
			s.firstWord = &surveyCell{label: slices.Clone(cell.label), line: cell.line}
		}
	}
	s.counts[level]++
	return float64(level)
}

// cellsWhere counts the remembered cells whose label passes a test.
func (s *survey) cellsWhere(test func(label string) bool) (cells int) {
	for k, level := range s.levels {
		if test(level) {
			cells += s.counts[k]
		}
	}
	return cells
}

// objection says what a column of text holds if it is not a category, and is otherwise empty.
func (s *survey) objection(name string) string {
	var cells, common, commonCells int
	for _, n := range s.counts {
		if cells += n; n >= commonCount {
			common, commonCells = common+1, commonCells+n
		}
	}
	switch {
	case 2*s.cellsWhere(isDateOrTime) > cells:
		return "dates or times"
	case len(s.levels) == maxLabels, 2*commonCells <= cells+s.others, common > maxLevels,
		common > fewLevels && (commonCells < rowsPerLevel*common || isNamedAsID(name)):
		return "ids or free text"
	}
	return ""
}

// finishSurveys leaves out the columns that prove empty or no category, and numbers the
// levels of the others.
func (r *Reader) finishSurveys(t *Table) error {
	var kept []int
	leftOut := make(map[string][]int)
	for j, c := range r.columns {
		if c.use < 0 {
			continue
		}
		why, err := r.judge(t, j)
		switch {
		case err != nil:
			return err
		case why == "":
			kept = append(kept, j)
		case why == "empty" && (c.forced || !r.choseByDefault()):
			return r.errorf(ErrColumnList, "%s has no value in any row", r.describe(j))
		case !r.choseByDefault():
			return r.errorf(ErrNotNumber, "%s holds %s, not numbers or a category", r.describe(j), why)
		default:
			leftOut[why] = append(leftOut[why], j)
		}
	}
	for _, why := range []string{"ids or free text", "dates or times", "empty"} {
		if columns := leftOut[why]; columns != nil {
			r.notef(NoteLeftOut, "left out as %s: %s", why, r.describeAll(columns))
			if kept == nil {
				return r.errorf(ErrWidth, "no column of numbers or categories is left to use: %s would be left out as %s", r.describeAll(columns), why)
			}
		}
	}
	if len(leftOut) > 0 {
		r.keepOnly(t, kept)
	}
	for _, c := range r.columns {
		if c.use >= 0 && c.survey != nil && !c.survey.numeric {
			if r.Levels = slices.Clone(r.Levels); r.Levels == nil {
				r.Levels = make([][]string, r.Width)
			}
			r.Levels[c.use] = c.survey.renumber(t.Values[c.use:], r.Width)
		}
	}
	return r.refuseGaps(t)
}

// judge says why column j cannot be used, if there is a reason.
func (r *Reader) judge(t *Table, j int) (why string, err error) {
	c := r.columns[j]
	s := c.survey
	switch {
	case s == nil:
	case s.undecided:
		return "empty", nil
	case s.numeric:
		for i := range s.firstNumber { // words such as None were gaps after all
			t.Values[i*r.Width+c.use] = math.NaN()
		}
	case c.forced && s.others > 0:
		return "", r.errorf(ErrTooLarge, "%s cannot be a category: the limits are %d levels, of %d bytes each", r.describe(j), maxLabels, maxLabelBytes)
	case !c.forced && len(s.levels)+s.others > 0:
		numbers := s.cellsWhere(func(label string) bool { return isNumber([]byte(label)) })
		if word := s.firstWord; word != nil && 2*numbers > s.cellsWhere(func(string) bool { return true }) {
			return "", r.locate(ErrNotNumber.errorf("%.40q is not a number", word.label), word.line, j+1)
		}
		return s.objection(c.name), nil
	}
	for i := c.use; i < len(t.Values); i += r.Width {
		if !math.IsNaN(t.Values[i]) || r.options.Width > 0 {
			return "", nil
		}
	}
	return "empty", nil
}

// renumber puts the levels in order of falling frequency, and returns them. It changes
// every stride-th of the values to match.
func (s *survey) renumber(values []float64, stride int) []string {
	levels := slices.Clone(s.levels)
	count := func(level string) int { return s.counts[s.find([]byte(level))] }
	slices.SortFunc(levels, func(a, b string) int { return cmp.Or(count(b)-count(a), cmp.Compare(a, b)) })
	numbers := make([]float64, len(levels))
	for k, level := range levels {
		numbers[s.find([]byte(level))] = float64(k)
	}
	for i := 0; i < len(values); i += stride {
		if !math.IsNaN(values[i]) {
			values[i] = numbers[int(values[i])]
		}
	}
	return levels
}

// refuseGaps leaves out or reports the rows with a gap, unless gaps are wanted. For a surveyed
// column this has to wait until it is known to be in use.
func (r *Reader) refuseGaps(t *Table) error {
	if r.keepsGaps() || !slices.ContainsFunc(r.columns, func(c column) bool { return c.survey != nil }) {
		return nil
	}
	all := *t
	t.Values, t.Weights, t.Rows, t.runs = t.Values[:0], t.Weights[:0], 0, nil
	for i := range all.Rows {
		row := all.Values[i*r.Width:][:r.Width]
		switch place := slices.IndexFunc(row, math.IsNaN); {
		case place < 0:
			t.Values = append(t.Values, row...)
			if t.addRow(all.Line(i)); r.weighed {
				t.Weights = append(t.Weights, all.Weights[i])
			}
		case r.options.SkipIncomplete:
			t.Skipped++
		default:
			j := slices.IndexFunc(r.columns, func(c column) bool { return c.use == place })
			return r.locate(ErrIncomplete.errorf("the cell has no value"), all.Line(i), j+1)
		}
	}
	return r.checkSomeComplete(t)
}

// mayBeCategory reports whether column j of the first rows repeats its labels, and they are not dates.
func (s sample) mayBeCategory(j int) bool {
	seen := make(map[string]bool)
	for _, row := range s {
		if j < len(row.cells) {
			seen[string(row.cells[j].text)] = true
		}
	}
	return 2*len(seen) <= len(s) && !slices.ContainsFunc(slices.Collect(maps.Keys(seen)), isDateOrTime)
}

// hasLevel reports whether column j of the first rows has a label that is in the dictionary.
func (s sample) hasLevel(j int, known *dictionary) bool {
	return slices.ContainsFunc(s, func(r *sampleRow) bool {
		return j < len(r.cells) && known.find(new(Chunk).label(r.cells[j].cell)) != unseen
	})
}
