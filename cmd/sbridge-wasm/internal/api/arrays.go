package api

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/potential/fit"
)

// MaxValues bounds the numbers in one array. A module can address only 4 GiB.
const MaxValues = 1 << 26

// floats stands for a Float64Array that waits in a slot of the host.
type floats struct {
	Slot   int   `json:"$floats"`
	Length int64 `json:"$length"`
}

// octets stands for a Uint8Array that waits in a slot of the host.
type octets struct {
	Slot   int   `json:"$bytes"`
	Length int64 `json:"$length"`
}

// checkSize returns an error if some rows are too many for one array.
func checkSize(rows, width int64) error {
	if size := float64(rows) * float64(width); size > MaxValues {
		return fmt.Errorf("an array would hold %.0f numbers, and the limit is %d; work in parts", size, MaxValues)
	}
	return nil
}

// allocate returns room for some rows, unless they are too many.
func allocate(rows, width int64) ([]float64, error) {
	if err := checkSize(rows, width); err != nil {
		return nil, err
	}
	return make([]float64, rows*width), nil
}

func (e *Engine) readFloats(name string, array *floats) ([]float64, error) {
	if array == nil || array.Slot == 0 {
		return nil, fmt.Errorf("%s must be a Float64Array", name)
	}
	values, err := allocate(array.Length, 1)
	if err == nil {
		e.host.ReadFloats(values, array.Slot)
	}
	return values, err
}

func (e *Engine) readFile(array octets) (*bytes.Reader, error) {
	if array.Slot == 0 {
		return nil, errors.New("the file must be a string or a Uint8Array")
	}
	if array.Length > 8*MaxValues {
		return nil, fmt.Errorf("the file has %d bytes, and the limit is %d", array.Length, 8*MaxValues)
	}
	data := make([]byte, array.Length)
	e.host.ReadBytes(data, array.Slot)
	return bytes.NewReader(data), nil
}

// A written array or text stands in a reply for what is in a slot of the host.
type written struct {
	Slot int `json:"$slot"`
}

func (e *Engine) array(values []float64) written { return written{e.host.WriteFloats(values)} }

func (e *Engine) text(data []byte) written { return written{e.host.WriteText(data)} }

// A tableArgument is a Table of sbridge.d.ts.
type tableArgument struct {
	Rows    *floats  `json:"rows"`
	Width   *uint32  `json:"width"`
	Weights *floats  `json:"weights"`
	Columns []string `json:"columns"`
	Notes   []string `json:"notes"` // left by readTable, and not used
}

// table reads a table, whose width and names must not contradict those given, if any are.
func (e *Engine) table(name string, a *tableArgument, width int, columns []string) (t *fit.Table, err error) {
	if a == nil || width == 0 && (a.Width == nil || *a.Width == 0 || *a.Width > fit.MaxColumns) {
		return nil, fmt.Errorf("%s must be a table, {rows: Float64Array, width: number}, of width 1 to %d", name, fit.MaxColumns)
	}
	t = &fit.Table{Width: int(or(a.Width, uint32(width))), Columns: a.Columns}
	switch {
	case width > 0 && t.Width != width:
		return nil, fmt.Errorf("%s: the width is %d where %d is wanted", name, *a.Width, width)
	case t.Columns != nil && len(t.Columns) != t.Width:
		return nil, fmt.Errorf("%s: there are %d names for %d columns", name, len(t.Columns), t.Width)
	case t.Columns != nil && columns != nil && !slices.Equal(t.Columns, columns):
		return nil, fmt.Errorf("%s: the columns are %.40q where %.40q are wanted; readTable's option like puts them in order", name, t.Columns, columns)
	}
	if t.Rows, err = e.readFloats("rows", a.Rows); err != nil {
		return nil, err
	}
	if len(t.Rows)%t.Width != 0 {
		return nil, fmt.Errorf("%s: %d numbers do not make whole rows of %d", name, len(t.Rows), t.Width)
	}
	if a.Weights != nil {
		t.Weights, err = e.readFloats("weights", a.Weights)
	}
	return t, err
}
