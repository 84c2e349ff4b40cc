package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

// fileOptions are the FileOptions of sbridge.d.ts.
type fileOptions struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Ignore  []string `json:"ignore"`
	Missing []string `json:"missing"`
}

// A fileUse holds the arguments of a method that turns one file into another, as a command does.
type fileUse[Options any] struct {
	Model   int
	File    octets  `json:"file"`
	Options Options `json:"options"`
}

// openLike opens a file whose columns must be a model's. reading says how to treat gaps.
func (e *Engine) openLike(model *potential.Model, array octets, o fileOptions, reading table.Options) (*table.Reader, error) {
	file, err := e.readFile(array)
	if err != nil {
		return nil, err
	}
	reading.Columns, reading.Ignore, reading.Missing, reading.Size = o.Columns, o.Ignore, o.Missing, file.Size()
	return table.Open(file, cmp.Or(o.Name, unnamedTable), flow.LikeModel(reading, model))
}

// writeFlow returns the CSV of a flow, and the notes on it.
func (e *Engine) writeFlow(f flow.Flow) (text written, notes []string, err error) {
	var file bytes.Buffer
	incomplete, err := f.Write(context.Background(), &file, nil)
	if err != nil {
		return text, nil, err
	}
	notes = adviser.Notes(f.Rows.Notes)
	if incomplete > 0 {
		notes = append(notes, f.DescribeIncomplete(incomplete))
	}
	return e.text(file.Bytes()), notes, nil
}

func (e *Engine) transportFile(a fileUse[struct {
	fileOptions
	timeOptions
	periodOptions
	SkipIncomplete bool    `json:"skipIncomplete"`
	Seed           *uint64 `json:"seed"`
}]) (any, error) {
	o := a.Options
	model, err := e.model(a.Model)
	if err != nil {
		return nil, err
	}
	way, err := e.journey(a.Model, o.At, o.periodOptions)
	if err != nil {
		return nil, err
	}
	rows, err := e.openLike(model, a.File, o.fileOptions, table.Options{SkipIncomplete: o.SkipIncomplete})
	if err != nil {
		return nil, err
	}
	text, notes, err := e.writeFlow(flow.Transport(way, rows, 0, rng.New(or(o.Seed, defaultSeed))))
	return object{"text": text, "notes": notes}, err
}

func (e *Engine) imputeFile(a fileUse[fileOptions]) (any, error) {
	model, err := e.model(a.Model)
	if err != nil {
		return nil, err
	}
	rows, err := e.openLike(model, a.File, a.Options, table.Options{Gaps: true})
	if err != nil {
		return nil, err
	}
	f, gaps := flow.Impute(model, rows, 0, rng.New(defaultSeed))
	text, notes, err := e.writeFlow(f)
	return object{"text": text, "notes": append(notes, "filled "+option.Counted(gaps.Load(), "gap"))}, err
}

func (e *Engine) scoreFile(a fileUse[struct {
	fileOptions
	Below   *float64 `json:"below"`
	Explain bool     `json:"explain"`
}]) (any, error) {
	o := a.Options
	model, err := e.model(a.Model)
	switch {
	case err != nil:
		return nil, err
	case o.Below != nil && (*o.Below <= 0 || *o.Below >= 1):
		return nil, errors.New("below must be between 0 and 1")
	case o.Below != nil && !model.HasTail():
		return nil, errors.New("the model has no tail probabilities, so it cannot say which rows are unusual")
	}
	rows, err := e.openLike(model, a.File, o.fileOptions, table.Options{Gaps: flow.ScoresGaps(model)})
	if err != nil {
		return nil, err
	}
	text, notes, err := e.writeFlow(flow.Score(model, rows, flow.ScoreOptions{Below: or(o.Below, 0), Explain: o.Explain}))
	return object{"text": text, "notes": notes}, err
}
