package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
)

// nameOf names an input for a message.
func nameOf(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// open opens an input until the call ends. The size is 0 unless it is a regular file.
func (c *call) open(path string) (src io.Reader, size int64, err error) {
	if src = c.stdin; path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, 0, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		c.mutex.Lock()
		src, c.opened = file, append(c.opened, file)
		c.mutex.Unlock()
	}
	if file, ok := src.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, 0, fmt.Errorf("cannot read %s: it is a directory", nameOf(path))
		} else if err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	return src, size, nil
}

// loadModel reads a model file, and refuses that of a time course.
func (c *call) loadModel(path string) (*potential.Model, error) {
	model, chain, err := c.loadAny(path)
	if chain != nil {
		return nil, fmt.Errorf("%s: is the model of a time course, which has a bridge for each step and no one law; "+
			"transport, sample, simulate and plot take it. Here, fit one snapshot or one pair of them", nameOf(path))
	}
	return model, err
}

// needLaw returns an error for a model with a sampled start, which ends with what to do instead.
func needLaw(model *potential.Model, path, instead string) error {
	if model.Source() == potential.NormalStart {
		return nil
	}
	return fmt.Errorf("%s: %w; %s", nameOf(path), potential.ErrNoLaw, instead)
}

// tableFlags adds -columns, -ignore, -missing and, if it is given a usage, -skip-incomplete.
// parse fills in the result.
func (o *options) tableFlags(skipUsage string) *table.Options {
	columns := declare(o, "columns", nil, "use only the columns `A,B`, by name or by number from 1", listOf(nonEmpty))
	ignore := declare(o, "ignore", nil, "leave out the columns `A,B`", listOf(nonEmpty))
	missing := declare(o, "missing", nil, "take the values `A,B`, such as -999, for gaps", listOf(nonEmpty))
	skip := new(bool)
	if skipUsage != "" {
		skip = o.toggle("skip-incomplete", skipUsage)
	}
	o.conflict("columns", "ignore", "-columns already leaves out all that it does not list")
	chosen := new(table.Options)
	o.rules = append(o.rules, func() error {
		chosen.Columns, chosen.Ignore, chosen.Missing, chosen.SkipIncomplete = *columns, *ignore, *missing, *skip
		return nil
	})
	return chosen
}

// adviser points to the flags of tableFlags, and to -weights.
var adviser = option.Adviser{Columns: "-columns", Ignore: "-ignore", Weights: "-weights", SkipIncomplete: "-skip-incomplete"}

// explain returns the text of an error, with the flags that would help if it is a table's.
func explain(err error) string {
	if errors.Is(err, table.ErrRowCount) {
		return err.Error() + "; write to a file with -o, or write CSV"
	}
	if errors.Is(err, table.ErrNotNumber) {
		return adviser.Explain(err) + ". If it marks a gap, give it to -missing; if it is a level, fit with -categorical"
	}
	return adviser.Explain(err)
}

// passOn tells the user the notes that a table has gained since the last call.
func (c *call) passOn(reader *table.Reader) {
	if c.notesSaid == nil {
		c.notesSaid = make(map[*table.Reader]int)
	}
	for _, text := range adviser.Notes(reader.Notes[c.notesSaid[reader]:]) {
		c.note("%s", text)
	}
	c.notesSaid[reader] = len(reader.Notes)
}

// Usages of -skip-incomplete: for a command that reads whole tables, and for one that streams.
const (
	leaveOutIncomplete = "leave out rows with a missing value"
	blankIncomplete    = "give a row with a missing value an empty result"
)

// likeTable returns options for a table whose columns must be those of another.
func likeTable(options table.Options, other *table.Table) table.Options {
	options.Names, options.Width, options.Levels = other.Names, other.Width, other.Levels
	return options
}

// openTable reads the top of a table, and passes on the notes about its columns.
func (c *call) openTable(path string, options table.Options) (*table.Reader, error) {
	src, size, err := c.open(path)
	if err != nil {
		return nil, err
	}
	options.Size = size
	return c.startTable(src, path, options)
}

// startTable is openTable for an input that is already open.
func (c *call) startTable(src io.Reader, path string, options table.Options) (*table.Reader, error) {
	options.MaxBytes = memoryLeft(os.DirFS("/"))
	reader, err := table.Open(src, nameOf(path), options)
	if err != nil {
		return nil, err
	}
	c.passOn(reader)
	return reader, nil
}

// readTable reads a whole table, and says what it leaves out.
func (c *call) readTable(path string, options table.Options) (*table.Table, error) {
	reader, err := c.openTable(path, options)
	if err != nil {
		return nil, err
	}
	c.noteUnmatched(reader, options)
	return c.readRows(reader)
}

// noteUnmatched names the columns that are left out, if the user has not chosen so or been told.
func (c *call) noteUnmatched(reader *table.Reader, options table.Options) {
	chosenByHand := options.Columns != nil || options.Ignore != nil || options.Weights != "" || options.Group != ""
	if len(reader.Carried) > 0 && len(reader.Notes) == 0 && !chosenByHand {
		c.note("%s: left out as having no match: %s", reader.Name, someOf("%.40q", reader.Carried))
	}
}

// readRows reads all the rows of an open table.
func (c *call) readRows(reader *table.Reader) (*table.Table, error) {
	all, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	c.passOn(reader)
	if all.Skipped > 0 {
		c.note("%s: left out %s", reader.Name, counted(all.Skipped, "incomplete row"))
	}
	return all, nil
}
