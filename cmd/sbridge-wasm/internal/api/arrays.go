package api

import (
	"bytes"
	"errors"
	"fmt"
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
