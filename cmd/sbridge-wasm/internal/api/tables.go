package api

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/cmd/internal/shapes"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

// readOptions are the ReadOptions of sbridge.d.ts.
type readOptions struct {
	Name           string   `json:"name"`
	Columns        []string `json:"columns"`
	Ignore         []string `json:"ignore"`
	Weights        string   `json:"weights"`
	Group          string   `json:"group"`
	SkipIncomplete bool     `json:"skipIncomplete"`
	Plain          bool     `json:"plain"`
	Categorical    []string `json:"categorical"`
	Missing        []string `json:"missing"`
	Like           struct {
		Width   uint32     `json:"width"`
		Columns []string   `json:"columns"`
		Levels  levelLists `json:"levels"`
		Missing []string   `json:"missing"`
	} `json:"like"`
}

// unnamedTable stands for a file's name in messages, if none is given.
const unnamedTable = "the table"

// adviser points to the readOptions.
var adviser = option.Adviser{Columns: "the option columns", Ignore: "the option ignore", Weights: "the option weights", SkipIncomplete: "the option skipIncomplete"}

func (e *Engine) readTable(a struct {
	File    octets      `json:"file"`
	Options readOptions `json:"options"`
}) (any, error) {
	file, err := e.readFile(a.File)
	if err != nil {
		return nil, err
	}
	o, levels := a.Options, a.Options.Like.Levels.inGo()
	switch {
	case o.Categorical != nil && (o.Plain || o.Like.Width > 0):
		return nil, errors.New("categorical does not go with plain or like, which settle the kind of each column")
	case levels != nil && len(levels) != int(o.Like.Width):
		return nil, fmt.Errorf("like: there are %d lists of levels for %d columns", len(levels), o.Like.Width)
	case o.Like.Columns != nil && len(o.Like.Columns) != int(o.Like.Width):
		return nil, fmt.Errorf("like: there are %d names for %d columns", len(o.Like.Columns), o.Like.Width)
	}
	missing := slices.Concat(o.Like.Missing, o.Missing)
	reader, err := table.Open(file, cmp.Or(o.Name, unnamedTable), table.Options{
		Columns: o.Columns, Ignore: o.Ignore, Weights: o.Weights, Group: o.Group, SkipIncomplete: o.SkipIncomplete,
		Names: o.Like.Columns, Width: int(o.Like.Width), Levels: levels, Size: file.Size(),
		Gaps: !o.Plain, Missing: missing, Categories: !o.Plain, Categorical: o.Categorical,
	})
	if err != nil {
		return nil, err
	}
	all, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	if all.Format == table.NPY && o.Categorical != nil {
		return nil, errors.New("a .npy has no labels, so give categorical to fit")
	}
	notes := adviser.Notes(all.Notes)
	if all.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("%s: incomplete rows left out: %d", all.Name, all.Skipped))
	}
	result := object{"rows": e.array(all.Values), "width": all.Width, "columns": all.Names, "levels": listsOf(all.Levels), "missing": missing, "notes": notes}
	result["origin"] = e.describeOrigin(reader, all)
	if all.Weights != nil {
		result["weights"] = e.array(all.Weights)
	}
	if all.Groups != nil {
		result["groups"] = e.array(all.Groups)
	}
	if all.GroupLevels != nil {
		result["groupLevels"] = listsOf([][]string{all.GroupLevels})[0]
	}
	return result, nil
}

func (e *Engine) writeTable(a struct {
	Table *tableArgument `json:"table"`
}) (any, error) {
	t, err := e.table("table", a.Table, layout{})
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	layout := table.Layout{Width: t.Width, Names: t.Columns, Levels: t.Levels}
	if a.Table.Origin == nil || a.Table.Origin.File.Slot == 0 {
		err = table.Write(&file, layout, t.Rows)
	} else {
		err = e.writeInPlace(&file, layout, t.Rows, a.Table.Origin)
	}
	if err != nil {
		return nil, err
	}
	return e.text(file.Bytes()), nil
}

func (e *Engine) shapes(struct{}) (any, error) {
	var all []object
	for _, shape := range shapes.All(defaultSeed) {
		all = append(all, object{"name": shape.Name, "title": shape.Title})
	}
	return all, nil
}

func (e *Engine) shape(a struct {
	Name    string `json:"name"`
	N       uint32 `json:"n"`
	Options struct {
		Seed *uint64 `json:"seed"`
	} `json:"options"`
}) (any, error) {
	shape, err := shapes.Named(a.Name, defaultSeed) // the law is fixed, and the seed picks the draw
	if err != nil {
		return nil, err
	}
	if err := checkSize(int64(a.N), shapes.Width); err != nil {
		return nil, err
	}
	return object{"rows": e.array(shape.Sample(int(a.N), rng.New(or(a.Options.Seed, defaultSeed)))), "width": shapes.Width}, nil
}
