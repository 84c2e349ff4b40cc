package api

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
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

func (e *Engine) array(values []float64) written {
	slot := e.host.NewFloats(len(values))
	e.host.WriteFloats(slot, 0, values)
	return written{slot}
}

// drawn returns n rows that draw makes from a stream. They reach the host in parts
// that stay in the processor's cache, so the module never holds them all.
func (e *Engine) drawn(n int64, width int, stream rng.Stream, draw func(dst []float64, stream rng.Stream) error) (written, error) {
	if err := checkSize(n, int64(width)); err != nil {
		return written{}, err
	}
	const partValues, fewestRows = 1 << 16, 512
	rows, step := int(n), max(partValues/width/fewestRows, 1)*fewestRows
	slot, buffer := e.host.NewFloats(rows*width), make([]float64, min(rows, step)*width)
	for first := 0; first == 0 || first < rows; first += step { // a call for no rows can still be wrong
		part := buffer[:min(rows-first, step)*width]
		if err := draw(part, stream.Skip(uint64(first))); err != nil {
			if bad, ok := errors.AsType[*potential.RowError](err); ok {
				bad.Row += first
			}
			return written{}, err
		}
		e.host.WriteFloats(slot, first*width, part)
	}
	return written{slot}, nil
}

func (e *Engine) text(data []byte) written { return written{e.host.WriteText(data)} }
