package flow

import (
	"fmt"
	"math"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/table"
)

// ScoreOptions say what to write about each row. The zero value gives the scores of all.
type ScoreOptions struct {
	Starts  *table.Reader // if not nil, each row is scored as the end point from the same row here
	Below   float64       // if positive, only rows with a smaller tail are written; the model must have a tail
	Explain bool          // add the columns suspect and expected
}

// ScoresGaps reports whether a model can score a row that has gaps.
func ScoresGaps(model *potential.Model) bool { return model.Latent() || model.Bridge().Forgets() }

// Score returns the flow that says how likely each row is.
func Score(model *potential.Model, rows *table.Reader, o ScoreOptions) Flow {
	f, names := Flow{Model: model, Rows: rows}, []string{"log_density", "error"}
	if o.Starts != nil {
		f.Paired = &Pairing{Reader: o.Starts}
	}
	if model.HasTail() && f.Paired == nil {
		names = append(names, "tail")
	}
	f.Layout = table.Layout{Width: len(names), Names: names}
	if o.Explain {
		addExplanations(&f)
	}
	if o.Below > 0 {
		f.Layout.Keep = func(results []float64) bool { return results[2] < o.Below }
		f.Layout.Leading = []table.Leading{RowNumber("row")}
	}
	f.Compute = func(b *Batch) (err error) {
		if b.scores = resize(b.scores, b.n); f.Paired == nil {
			err = model.Score(b.scores, b.Rows.Values)
		} else {
			err = model.ScoreGiven(b.scores, b.Rows.Values, b.pairs)
		}
		for i, s := range b.scores {
			row := b.Results[i*f.Layout.Width:][:len(names)]
			if row[0], row[1] = s.LogDensity, s.Error; len(row) > 2 {
				row[2] = s.Tail
			}
		}
		if err == nil && o.Explain {
			err = explainBatch(b, model, f.Layout.Width)
		}
		return err
	}
	return f
}

// addExplanations gives the layout of scores the columns suspect and expected.
func addExplanations(f *Flow) {
	rows := RowLayout(f.Model, f.Rows, 0)
	for j := len(rows.Names); j < rows.Width; j++ {
		rows.Names = append(rows.Names, fmt.Sprint("x", j+1))
	}
	f.Layout.Levels = append(make([][]string, f.Layout.Width), rows.Names, nil)
	f.Layout.Names = append(f.Layout.Names, "suspect", "expected")
	f.Layout.Width, f.Layout.AnyColumn = len(f.Layout.Names), rows.Levels
}

// explainBatch fills the last two of each row's results.
func explainBatch(b *Batch, model *potential.Model, width int) error {
	b.explanations = resize(b.explanations, b.n)
	err := model.Explain(b.explanations, nil, b.Rows.Values)
	for i, e := range b.explanations {
		last := b.Results[(i+1)*width-2:]
		if last[0], last[1] = float64(e.Suspect), e.Expected; e.Suspect < 0 {
			last[0] = math.NaN()
		}
	}
	return err
}
