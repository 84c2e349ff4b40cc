package main

import (
	"bytes"
	"io"
	"slices"

	"github.com/sbridge/sbridge/potential/table"
)

// A preview is a table whose top has been seen, so that its columns can decide how it is read.
type preview struct {
	call  *call
	path  string
	size  int64
	seen  *table.Reader // with no columns if the top is faulty, which reading then reports
	whole io.Reader     // the file from its start
}

func (c *call) previews(paths []string, reading table.Options) (all []*preview, err error) {
	for _, path := range paths {
		src, size, err := c.open(path)
		if err != nil {
			return nil, err
		}
		top := new(bytes.Buffer)
		seen, err := table.Open(io.TeeReader(src, top), nameOf(path), table.Options{Ignore: reading.Ignore, SkipIncomplete: true, Size: size})
		if err != nil {
			seen = new(table.Reader)
		}
		whole := io.MultiReader(top, src)
		if file, ok := src.(io.Seeker); ok && size > 0 && path != "-" {
			if _, err := file.Seek(0, io.SeekStart); err == nil {
				whole = src // so that a .npy is read in parallel
			}
		}
		all = append(all, &preview{c, path, size, seen, whole})
	}
	return all, nil
}

// read reads the whole table, and says what it leaves out.
func (p *preview) read(options table.Options) (*table.Table, error) {
	options.Size = p.size
	reader, err := p.call.startTable(p.whole, p.path, options)
	if err != nil {
		return nil, err
	}
	p.call.noteUnmatched(reader, options)
	return p.call.readRows(reader)
}

// dropUnsharedCategories takes out of t the categories that another table lacks, such as labels
// that a model's samples do not have.
func (c *call) dropUnsharedCategories(t *table.Table, others []*preview) {
	var kept []int
	var dropped []string
	for j, levels := range t.Levels {
		lacks := func(p *preview) bool {
			if p.seen.Names == nil {
				return p.seen.Width > 0 && p.seen.Width+len(p.seen.Carried) < t.Width
			}
			return !slices.Contains(p.seen.Names, t.Names[j]) && !slices.Contains(p.seen.Carried, t.Names[j])
		}
		if levels != nil && t.Names != nil && slices.ContainsFunc(others, lacks) {
			dropped = append(dropped, t.Names[j])
		} else {
			kept = append(kept, j)
		}
	}
	if dropped == nil || kept == nil {
		return
	}
	c.note("%s: left out as having no match: %s", t.Name, someOf("%.40q", dropped))
	t.Values, t.Names, t.Levels = keepColumns(t.Values, t.Width, kept), keepColumns(t.Names, t.Width, kept), keepColumns(t.Levels, t.Width, kept)
	if t.Width = len(kept); !slices.ContainsFunc(t.Levels, func(levels []string) bool { return levels != nil }) {
		t.Levels = nil
	}
}

// keepColumns returns the picked columns of rows of the given width.
func keepColumns[T any](rows []T, width int, picks []int) []T {
	kept := make([]T, 0, len(rows)/width*len(picks))
	for row := range slices.Chunk(rows, width) {
		for _, j := range picks {
			kept = append(kept, row[j])
		}
	}
	return kept
}
