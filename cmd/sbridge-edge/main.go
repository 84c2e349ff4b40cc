// Sbridge-edge shows how a device uses a model that is built into its program. It
// watches a machine with eight sensors, and says of each reading how unusual it is.
//
// A reading is a line of eight numbers with commas between them. Each gets its answer at
// once: the line's number, the log-density, the tail probability, and "ok" or "alarm". An
// alarm also names the sensor that is most to blame, and what it should read. A dead
// sensor gives an empty cell, NaN or its error code, and the others are judged without it.
// If all are dead, the verdict is "silent".
//
//	go run ./cmd/sbridge-edge/readings -n 5 -seed 2 | go run ./cmd/sbridge-edge
//
// The model was fitted to that same synthetic machine. To remake it, run
//
//	go generate ./cmd/sbridge-edge
package main

//go:generate sh -c "go run ./readings | go run ../sbridge fit - -plain -cov diag -o model.json"

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/modelfile"
	"github.com/sbridge/sbridge/potential/table"
)

//go:embed model.json
var modelFile []byte

// falseAlarms is the share of ordinary readings that raise an alarm.
const falseAlarms = 0.001

// errorCode is what a sensor reads when it knows that it has failed.
const errorCode = "-999"

func main() {
	if err := watch(os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "sbridge-edge:", err)
		os.Exit(1)
	}
}

// watch answers each reading in in. It reports a garbled one, and carries on.
func watch(in io.Reader, out, complaints io.Writer) error {
	m, err := newMonitor()
	if err != nil {
		return err
	}
	readings, err := table.Open(in, "input", table.Options{
		Names: m.model.Columns, Width: m.model.Width(), Levels: m.model.Levels(),
		Gaps: true, Missing: append([]string{errorCode}, m.model.Missing...),
	})
	if err != nil {
		return err
	}
	for readings.Next() {
		answer, err := m.answer(readings)
		if err != nil {
			fmt.Fprintln(complaints, err)
		} else if _, err := out.Write(answer); err != nil {
			return err
		}
	}
	return readings.Err()
}

// A monitor holds all the memory that a reading needs, so that answering one allocates
// nothing. Goroutines can share the model, but each needs a monitor of its own.
type monitor struct {
	model       *potential.Model
	score       [1]potential.Score
	explanation [1]potential.Explanation
	text        []byte
}

func newMonitor() (*monitor, error) {
	model, err := modelfile.Read(bytes.NewReader(modelFile))
	if err != nil {
		return nil, err
	}
	if !model.HasTail() {
		return nil, errors.New("the model has no tail probabilities; fit it to one table, without -k")
	}
	if model.Columns == nil {
		return nil, errors.New("the model has no names for its sensors; fit it to a table with a header")
	}
	return &monitor{model: model}, nil
}

// answer returns the line of output for the current reading. It is valid until the next call.
func (m *monitor) answer(readings *table.Reader) ([]byte, error) {
	row, err := readings.Row()
	if err != nil {
		return nil, err
	}
	if err := m.model.Score(m.score[:], row); err != nil {
		return nil, fmt.Errorf("%s: %w", readings.Where(readings.Line()), err)
	}
	score := m.score[0]
	m.text = strconv.AppendInt(m.text[:0], readings.Line(), 10)
	m.text = strconv.AppendFloat(append(m.text, ','), score.LogDensity, 'g', 6, 64)
	m.text = strconv.AppendFloat(append(m.text, ','), score.Tail, 'g', 3, 64)
	switch {
	case !slices.ContainsFunc(row, func(cell float64) bool { return !math.IsNaN(cell) }):
		m.text = append(m.text, ",silent,,"...)
	case score.Tail < falseAlarms:
		err = m.appendAlarm(row)
	default:
		m.text = append(m.text, ",ok,,"...)
	}
	m.text = append(m.text, '\n')
	return m.text, err
}

// appendAlarm adds to the answer the suspect of a row, and the value expected there.
func (m *monitor) appendAlarm(row []float64) error {
	if err := m.model.Explain(m.explanation[:], nil, row); err != nil {
		return err
	}
	e := m.explanation[0]
	m.text = append(append(append(m.text, ",alarm,"...), m.model.Columns[e.Suspect]...), ',')
	if kinds := m.model.Kinds(); kinds != nil && kinds[e.Suspect].Levels != nil {
		m.text = append(m.text, kinds[e.Suspect].Levels[int(e.Expected)]...)
	} else {
		m.text = strconv.AppendFloat(m.text, e.Expected, 'g', 4, 64)
	}
	return nil
}
