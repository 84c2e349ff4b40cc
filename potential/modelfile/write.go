package modelfile

import (
	"io"

	"github.com/sbridge/sbridge/internal/jsonfmt"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
)

// Write writes a model, with one line for each vector. It returns an error, and writes
// nothing, if the model's Columns, Shape, Missing or Fit are such that Read would refuse them.
func Write(w io.Writer, m *potential.Model) error {
	if err := checkLabels(m); err != nil {
		return err
	}
	return jsonfmt.Write(w, newFileObject(m))
}

func newFileObject(m *potential.Model) *fileObject {
	process := m.Bridge().Process()
	var sigma any = process.Sigma.Data
	if !process.Sigma.IsDiagonal() {
		sigma = rowsOf(process.Sigma.Matrix())
	}
	return &fileObject{
		Format: formatName, Version: Version, Columns: m.Columns, Shape: m.Shape, Missing: m.Missing,
		Frame:   newFrameObject(m.Frame()),
		Process: processObject{process.B, process.M, sigma, process.T},
		Source:  sourceNames[m.Source()],
		Mixture: newMixtureObject(m.Bridge().Mixture()),
		Kinds:   newKindObjects(m.Kinds()),
		Fit:     newFitObject(m.Fit),
	}
}

func newFrameObject(f potential.Frame) frameObject {
	return frameObject{f.Center, f.Scale, rowsOf(f.Basis), f.Residual}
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
	o := &fitObject{r.Rows, r.SourceRows, r.Objective, ifFinite(&r.Loss), r.Iterations, r.Converged, r.Stop, ifFinite(r.HeldOutLoss), (*quantilesObject)(r.HeldOut), nil, (*growthObject)(r.Growth)}
	if d := r.Detector; d != nil {
		o.Detector = &detectorObject{Center: d.Center, Scale: d.Scale, Prototypes: d.Prototypes, Shares: d.Shares, Variance: d.Variance}
		if len(d.Prototypes) > 0 {
			o.Detector.Closenesses = (*quantilesObject)(&d.Closenesses)
		}
		for _, q := range d.Ranks {
			o.Detector.Ranks = append(o.Detector.Ranks, quantilesObject(q))
		}
	}
	return o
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
