package table

import "slices"

// withGroup adds the column of Options.Group to those picked, as the last. ReadAll reads it with
// the values, as a category if it holds text, and then splits it off.
func (r *Reader) withGroup(picked []int, byName nameIndex) []int {
	if r.options.Group == "" {
		return picked
	}
	j, _ := r.findColumn(byName, r.options.Group) // resolve has found it
	if c := &r.columns[j]; c.content == labels {
		c.forced, c.content = true, numbers
	}
	return append(picked, j)
}

// splitGroups moves the column of Options.Group from a table's values to its Groups.
func (r *Reader) splitGroups(t *Table) {
	last := r.Width - 1
	for row := range slices.Chunk(t.Values, r.Width) {
		t.Groups = append(t.Groups, row[last])
	}
	if r.Levels != nil {
		t.GroupLevels = r.Levels[last]
	}
	kept := make([]int, last)
	for j, c := range r.columns {
		if c.use >= 0 && c.use < last {
			kept[c.use] = j
		}
	}
	r.keepOnly(t, kept)
	if r.Shape = nil; !slices.ContainsFunc(r.Levels, func(levels []string) bool { return levels != nil }) {
		r.Levels = nil
	}
}
