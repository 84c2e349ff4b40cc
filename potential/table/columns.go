package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A column is a column of the file.
type column struct {
	name    string
	content content
	doubt   string // why it may not be meant as data
	counts  bool   // its first rows are row numbers or a clock
	use     int    // its place in a row of values, or one of the uses below

	startsEmpty bool        // its first rows have only gaps
	repeats     bool        // its first rows may be those of a category
	forced      bool        // Options.Categorical lists it
	known       *dictionary // its levels, if the options give them
	survey      *survey     // if ReadAll is to find them
}

// isNumeric reports whether the column's cells are read as numbers, if it is in use.
func (c *column) isNumeric() bool { return c.known == nil && c.survey == nil }

// The uses of a column that is not among the values.
const (
	asCarried = -1 - iota
	asWeight
	asVacant // left out because it starts empty, so a number in it is an error
)

// content is what the first rows show a column to hold.
type content int

const (
	numbers content = iota
	labels
	rowIndex
	counter
	nothing
)

// A nameIndex finds a column by its name or, failing that, as the only one whose name
// differs from it just in letter case and padding.
type nameIndex struct {
	exact, folded map[string]int // −1 for several columns
}

func newNameIndex() nameIndex { return nameIndex{make(map[string]int), make(map[string]int)} }

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func (x nameIndex) add(name string, j int) {
	if name == "" {
		return
	}
	x.exact[name] = j
	name = fold(name)
	if _, taken := x.folded[name]; taken {
		j = -1
	}
	x.folded[name] = j
}

func (x nameIndex) find(name string) (j int, ok bool) {
	if j, ok = x.exact[name]; !ok {
		j, ok = x.folded[fold(name)]
	}
	return j, ok && j >= 0
}

// choose applies the options to r.columns and fills in the fields that follow from them.
func (r *Reader) choose(named bool) error {
	o := r.options
	byName := newNameIndex()
	for j := range r.columns {
		r.columns[j].use = asCarried
		byName.add(r.columns[j].name, j)
	}
	picked, barred, err := r.resolve(byName)
	if err != nil {
		return err
	}
	matched, absent := match(o.Names, byName, picked, barred)
	switch {
	case len(matched) > 0 && absent == nil:
		picked = matched
	case picked != nil:
		if named && o.Names != nil {
			if err := r.checkOrder(byName, picked); err != nil {
				return err
			}
		}
	default:
		picked = r.pickNumbers(barred)
		if named && o.Names != nil && (len(matched) > 0 || !placeholders(o.Names) && !placeholders(r.namesOf(picked))) {
			for _, name := range absent {
				if j, ok := byName.find(name); ok && barred[j] {
					return r.errorf(ErrLeftOut, "%s is needed, since the model or the other table has it", r.describe(j))
				}
			}
			return r.errorf(ErrNames, "no column is named %s: wanted %d (%s) and found %d (%s)",
				list(absent), o.Width, list(o.Names), len(picked), list(r.namesOf(picked)))
		}
	}
	if len(picked) == 0 {
		return r.errorf(ErrWidth, "no column of numbers is left to use")
	}
	if o.Width > 0 && len(picked) != o.Width {
		return r.errorf(ErrWidth, "the width is %d where %d is wanted", len(picked), o.Width)
	}
	r.use(r.withGroup(picked, byName), named)
	r.knowLevels()
	r.startSurveys()
	return nil
}

// use makes the picked columns the values, and fills in the fields that follow from them.
func (r *Reader) use(picked []int, named bool) {
	r.Width, r.Carried, r.Categorical = len(picked), nil, nil
	for place, j := range picked {
		if r.columns[j].use = place; r.columns[j].forced {
			r.Categorical = append(r.Categorical, place)
		}
	}
	if named {
		r.Names = r.namesOf(picked)
	}
	for j, c := range r.columns {
		if c.use < 0 && r.Format == CSV {
			if !named {
				c.name = fmt.Sprint("column", j+1)
			}
			r.Carried = append(r.Carried, c.name)
		}
	}
}

// resolve finds the columns that the options list, and those that they bar from the values.
func (r *Reader) resolve(byName nameIndex) (picked []int, barred map[int]bool, err error) {
	o := r.options
	barred = make(map[int]bool)
	seen := make(map[int]bool)
	keys := slices.Concat(o.Columns, o.Ignore)
	if o.Group != "" {
		keys = append(keys, o.Group)
	}
	if r.weighed = o.Weights != ""; r.weighed {
		keys = append(keys, o.Weights)
	}
	for k, key := range keys {
		j, err := r.findColumn(byName, key)
		if err != nil {
			return nil, nil, err
		}
		if seen[j] {
			return nil, nil, r.errorf(ErrColumnList, "%s is given twice", r.describe(j))
		}
		seen[j] = true
		if barred[j] = k >= len(o.Columns); !barred[j] {
			picked = append(picked, j)
		} else if r.weighed && k == len(keys)-1 {
			r.columns[j].use = asWeight
		}
	}
	for _, key := range o.Categorical {
		j, err := r.findColumn(byName, key)
		if err != nil {
			return nil, nil, err
		}
		if barred[j] || picked != nil && !seen[j] {
			return nil, nil, r.errorf(ErrColumnList, "%s is to be a category, but is left out", r.describe(j))
		}
		r.columns[j].forced, r.columns[j].content = true, numbers
	}
	return picked, barred, nil
}

// findColumn finds a column by its name, or else by its number from 1.
func (r *Reader) findColumn(byName nameIndex, key string) (int, error) {
	if j, ok := byName.find(strings.TrimSpace(key)); ok {
		return j, nil
	}
	n, err := strconv.Atoi(strings.TrimSpace(key))
	if err != nil || n < 1 || n > len(r.columns) {
		return 0, r.unknownColumn(key)
	}
	return n - 1, nil
}

func (r *Reader) unknownColumn(key string) error {
	var names []string
	for _, c := range r.columns {
		if c.name != "" {
			names = append(names, c.name)
		}
	}
	if names == nil {
		return r.errorf(ErrColumnList, "there is no column %q; the columns have no names, so give a number from 1 to %d", key, len(r.columns))
	}
	return r.errorf(ErrColumnList, "there is no column %q; give one of %s, or a number from 1 to %d", key, list(names), len(r.columns))
}

// match looks for the wanted names among the columns that the options allow.
func match(wanted []string, byName nameIndex, picked []int, barred map[int]bool) (matched []int, absent []string) {
	taken := make(map[int]bool)
	for _, name := range wanted {
		j, ok := byName.find(name)
		if _, listed := barred[j]; !ok || taken[j] || barred[j] || picked != nil && !listed {
			absent = append(absent, name)
		} else {
			matched, taken[j] = append(matched, j), true
		}
	}
	if picked != nil && len(picked) != len(matched) {
		return nil, absent
	}
	return matched, absent
}

// checkOrder refuses a list of columns that puts one wanted name in the place of another.
func (r *Reader) checkOrder(byName nameIndex, picked []int) error {
	wanted := r.options.Names
	for k, name := range wanted {
		j, ok := byName.find(name)
		if place := slices.Index(picked, j); ok && len(picked) == len(wanted) && place >= 0 && place != k {
			return r.errorf(ErrColumnList, "the list of columns puts %s in the place of %q; list them in the order %s", r.describe(j), wanted[place], list(wanted))
		}
	}
	return nil
}

// pickNumbers returns the columns of numbers and those to survey, and notes what it leaves out.
// Row numbers and clocks are left out here only if that gives the wanted width.
func (r *Reader) pickNumbers(barred map[int]bool) []int {
	var holding [nothing + 1][]int
	for j, c := range r.columns {
		if barred[j] {
			continue
		}
		if c.content == labels && !c.repeats {
			r.textColumns++
		}
		if r.findsCategories() && (c.content == labels || c.content == nothing && c.name != "") {
			c.content = numbers
		}
		holding[c.content] = append(holding[c.content], j)
	}
	for _, j := range holding[nothing] {
		r.columns[j].use = asVacant
	}
	var counters, others []int
	for _, j := range holding[numbers] {
		if r.columns[j].counts {
			counters = append(counters, j)
		} else {
			others = append(others, j)
		}
	}
	if len(others) == r.options.Width {
		holding[numbers], holding[counter] = others, counters
	}
	for content, why := range [...]string{labels: "text", rowIndex: "an unnamed index", counter: "row numbers or a clock", nothing: "empty"} {
		if why != "" && holding[content] != nil {
			r.notef(NoteLeftOut, "left out as %s: %s", why, r.describeAll(holding[content]))
		}
	}
	return holding[numbers]
}

// placeholder returns the name that column j gets if it has none.
func placeholder(j int) string { return "x" + strconv.Itoa(j+1) }

// placeholders reports whether names only number the columns, as pandas, R and Writer do
// when they have no names.
func placeholders(names []string) bool {
	for j, name := range names {
		if name != placeholder(j) && name != strconv.Itoa(j) && name != "V"+strconv.Itoa(j+1) {
			return false
		}
	}
	return true
}

func (r *Reader) namesOf(picked []int) []string {
	names := make([]string, len(picked))
	for place, j := range picked {
		if names[place] = r.columns[j].name; names[place] == "" {
			names[place] = placeholder(j)
		}
	}
	return distinct(names)
}

// distinct renames the repeats of a name to name.1, name.2 and so on, in place.
func distinct(names []string) []string {
	taken := make(map[string]bool, len(names))
	for _, name := range names {
		taken[name] = true
	}
	suffix := make(map[string]int, len(names))
	for j, name := range names {
		n, repeated := suffix[name]
		for repeated && name != "" && taken[names[j]] {
			n++
			names[j] = name + "." + strconv.Itoa(n)
		}
		suffix[name], taken[names[j]] = n, true
	}
	return names
}

// describe names column j of the file for a message.
func (r *Reader) describe(j int) string {
	if j < len(r.columns) && r.columns[j].name != "" {
		return fmt.Sprintf("column %d (%.40q)", j+1, r.columns[j].name)
	}
	return fmt.Sprintf("column %d", j+1)
}

func (r *Reader) describeAll(columns []int) string {
	described := make([]string, len(columns))
	for k, j := range columns {
		described[k] = r.describe(j)
	}
	return abridge(described)
}

// list quotes names for a message.
func list(names []string) string {
	quoted := make([]string, len(names))
	for j, name := range names {
		quoted[j] = fmt.Sprintf("%.40q", name)
	}
	return abridge(quoted)
}

func abridge(items []string) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
