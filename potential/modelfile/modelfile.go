// Package modelfile saves and loads a [potential.Model] or a [potential.Chain] as JSON.
//
// A model that is written and read again gives the same results, bit for bit. A file
// that does not describe a model is refused, with an error that names the field at
// fault. docs/model-file.md specifies the format.
package modelfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
)

// Version is the version of the format that Write writes, and the latest that Read reads.
const Version = 2

const formatName = "sbridge"

var sourceNames = []string{potential.NormalStart: "normal", potential.SampledStart: "sample"}

// checkLabels checks the fields of a model that its constructor does not see.
func checkLabels(m *potential.Model) error {
	if err := checkNames(m.Columns, m.Missing, m.Width()); err != nil {
		return err
	}
	size := 1.0 // a float, which cannot wrap around
	for _, n := range m.Shape {
		size *= float64(max(n, 0))
	}
	if len(m.Shape) > 0 && size != float64(m.Width()) {
		return fmt.Errorf("shape: %v does not hold the model's %d columns", m.Shape, m.Width())
	}
	if m.Fit == nil {
		return nil
	}
	if g := m.Fit.Growth; g != nil && !(g.Exponent > 0 && g.Exponent <= 1 && linalg.Finite(g.Offset)) {
		return fmt.Errorf("fit.growth: has the exponent %g and the offset %g; the exponent must lie in (0, 1], and the offset be finite", g.Exponent, g.Offset)
	}
	return checkQuantiles(m.Fit, m.Width())
}

func checkNames(columns, missing []string, width int) error {
	if err := potential.CheckNames(columns, width); err != nil {
		return fmt.Errorf("columns: %w", err)
	}
	for _, name := range columns {
		if isNotUTF8(name) {
			return fmt.Errorf("columns: the name %.40q is not UTF-8, so JSON cannot hold it; rename the column", name)
		}
	}
	if i := slices.IndexFunc(missing, isNotUTF8); i >= 0 {
		return fmt.Errorf("missing: the code %.40q is not UTF-8, so JSON cannot hold it", missing[i])
	}
	return nil
}

func checkQuantiles(r *potential.Record, width int) error {
	if r.HeldOut != nil {
		if err := r.HeldOut.Validate(); err != nil {
			return fmt.Errorf("fit.held_out: %w", err)
		}
	}
	if r.Detector == nil {
		return nil
	}
	if err := r.Detector.Validate(width); err != nil {
		return fmt.Errorf("fit.detector: %w", err)
	}
	if r.HeldOut == nil {
		return errors.New("fit.detector: needs fit.held_out")
	}
	return nil
}
