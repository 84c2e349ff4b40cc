// Sbridge-edge shows how a device uses a model that is built into its program. It
// watches a machine with eight sensors, and says of each reading how unusual it is.
//
// A reading is a line of eight numbers with commas between them. Each gets its answer at
// once: the line's number, the log-density, the tail probability, and "ok" or "alarm".
//
//	go run ./cmd/sbridge-edge/readings -n 5 -seed 2 | go run ./cmd/sbridge-edge
//
// The model was fitted to that same synthetic machine. To remake it, run
//
//	go generate ./cmd/sbridge-edge
package main

//go:generate sh -c "go run ./readings | go run ../sbridge fit - -cov diag -o model.json"

import (
	"bufio"
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/modelfile"
)

//go:embed model.json
var modelFile []byte

// falseAlarms is the share of ordinary readings that raise an alarm.
const falseAlarms = 0.001

func main() {
	if err := watch(os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "sbridge-edge:", err)
		os.Exit(1)
	}
}

// watch answers each line of in. It reports a garbled one, and carries on.
func watch(in io.Reader, out, complaints io.Writer) error {
	m, err := newMonitor()
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(in)
	for number := int64(1); lines.Scan(); number++ {
		answer, err := m.answer(number, lines.Bytes())
		if err != nil {
			fmt.Fprintf(complaints, "line %d: %v\n", number, err)
		} else if _, err := out.Write(answer); err != nil {
			return err
		}
	}
	return lines.Err()
}

// A monitor holds all the memory that a reading needs, so that answering one allocates
// nothing. Goroutines can share the model, but each needs a monitor of its own.
type monitor struct {
	model *potential.Model
	row   []float64
	score [1]potential.Score
	text  []byte
}

func newMonitor() (*monitor, error) {
	model, err := modelfile.Read(bytes.NewReader(modelFile))
	if err != nil {
		return nil, err
	}
	if !model.HasTail() {
		return nil, errors.New("the model has no tail probabilities; fit it to one table, without -k")
	}
	return &monitor{model: model, row: make([]float64, model.Width())}, nil
}

// answer returns the line of output for a line of input. It is valid until the next call.
func (m *monitor) answer(number int64, line []byte) ([]byte, error) {
	if err := parse(m.row, line); err != nil {
		return nil, err
	}
	if err := m.model.Score(m.score[:], m.row); err != nil {
		return nil, err
	}
	score, verdict := m.score[0], ",ok\n"
	if score.Tail < falseAlarms {
		verdict = ",alarm\n"
	}
	m.text = strconv.AppendInt(m.text[:0], number, 10)
	m.text = strconv.AppendFloat(append(m.text, ','), score.LogDensity, 'g', 6, 64)
	m.text = strconv.AppendFloat(append(m.text, ','), score.Tail, 'g', 3, 64)
	m.text = append(m.text, verdict...)
	return m.text, nil
}

// parse fills row with the numbers of a line.
func parse(row []float64, line []byte) (err error) {
	comma := []byte{','}
	if n := bytes.Count(line, comma) + 1; n != len(row) {
		return fmt.Errorf("want %d fields, not %d", len(row), n)
	}
	for i := range row {
		var field []byte
		field, line, _ = bytes.Cut(line, comma)
		if row[i], err = strconv.ParseFloat(string(bytes.TrimSpace(field)), 64); err != nil {
			return fmt.Errorf("field %d, %.40q, is not a number", i+1, field)
		}
	}
	return nil
}
