package table

// Header returns the name of every column of the file, in use or not. A column with no
// name has an empty one.
func (r *Reader) Header() []string {
	names := make([]string, len(r.columns))
	for j, c := range r.columns {
		names[j] = c.name
	}
	return names
}

// Places returns, for each value of a row, the index of its column in [Reader.Header].
func (r *Reader) Places() []int {
	places := make([]int, r.Width)
	for j, c := range r.columns {
		if c.use >= 0 {
			places[c.use] = j
		}
	}
	return places
}
