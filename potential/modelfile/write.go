package modelfile

import (
	"io"

	"github.com/sbridge/sbridge/internal/plainjson"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
)

// These are the objects of a file, as it is written.
type (
	fileObject struct {
		Format  string        `json:"format"`
		Version int           `json:"version"`
		Columns []string      `json:"columns,omitempty"`
		Shape   []int         `json:"shape,omitempty"`
		Frame   frameObject   `json:"frame"`
		Process processObject `json:"process"`
		Source  string        `json:"source"`
		Mixture mixtureObject `json:"mixture"`
		Fit     *fitObject    `json:"fit,omitempty"`
	}
	frameObject struct {
		Center   []float64   `json:"center"`
		Scale    []float64   `json:"scale"`
		Basis    [][]float64 `json:"basis,omitempty"`
		Residual float64     `json:"residual,omitempty"`
	}
	processObject struct {
		B     float64   `json:"b"`
		M     []float64 `json:"m"`
		Sigma any       `json:"sigma"` // a diagonal, or rows
		T     float64   `json:"T"`
	}
	mixtureObject struct {
		LogWeights  []float64     `json:"log_weights"`
		Means       [][]float64   `json:"means"`
		Variances   [][]float64   `json:"variances,omitempty"`
		Covariances [][][]float64 `json:"covariances,omitempty"`
	}
	fitObject struct {
		Rows        int              `json:"rows"`
		SourceRows  int              `json:"source_rows,omitempty"`
		Objective   string           `json:"objective"`
		Loss        *float64         `json:"loss,omitempty"`
		Iterations  int              `json:"iterations"`
		Converged   bool             `json:"converged"`
		Stop        string           `json:"stop"`
		HeldOutLoss *float64         `json:"held_out_loss,omitempty"`
		HeldOut     *quantilesObject `json:"held_out,omitempty"`
	}
	quantilesObject struct {
		Probabilities []float64 `json:"probabilities"`
		Scores        []float64 `json:"scores"`
	}
)

// Write writes a model, with one line for each vector. It returns an error, and writes
// nothing, if the model's Columns, Shape or Fit are such that Read would refuse them.
func Write(w io.Writer, m *potential.Model) error {
	if err := checkLabels(m); err != nil {
		return err
	}
	frame, process := m.Frame(), m.Bridge().Process()
	var sigma any = process.Sigma.Data
	if !process.Sigma.IsDiagonal() {
		sigma = rowsOf(process.Sigma.Matrix())
	}
	_, err := w.Write(plainjson.Format(&fileObject{
		Format: formatName, Version: Version, Columns: m.Columns, Shape: m.Shape,
		Frame:   frameObject{frame.Center, frame.Scale, rowsOf(frame.Basis), frame.Residual},
		Process: processObject{process.B, process.M, sigma, process.T},
		Source:  sourceNames[m.Source()],
		Mixture: newMixtureObject(m.Bridge().Mixture()),
		Fit:     newFitObject(m.Fit),
	}))
	return err
}

func newMixtureObject(v potential.Mixture) (o mixtureObject) {
	diagonal := v.IsDiagonal()
	for _, c := range v {
		o.LogWeights, o.Means = append(o.LogWeights, c.LogWeight), append(o.Means, c.Mean)
		if diagonal {
			o.Variances = append(o.Variances, c.Covariance.Diag().Data)
		} else {
			o.Covariances = append(o.Covariances, rowsOf(c.Covariance.Matrix()))
		}
	}
	return o
}

func newFitObject(r *potential.Record) *fitObject {
	if r == nil {
		return nil
	}
	return &fitObject{r.Rows, r.SourceRows, r.Objective, ifFinite(&r.Loss), r.Iterations, r.Converged, r.Stop, ifFinite(r.HeldOutLoss), (*quantilesObject)(r.HeldOut)}
}

// ifFinite leaves out a loss that is not finite, since JSON has no such numbers.
func ifFinite(loss *float64) *float64 {
	if loss == nil || !linalg.Finite(*loss) {
		return nil
	}
	return loss
}

func rowsOf(m linalg.Matrix) [][]float64 {
	rows := make([][]float64, m.Rows)
	for i := range rows {
		rows[i] = m.Row(i)
	}
	return rows
}
