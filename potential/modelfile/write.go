package modelfile

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
)

// Write writes a model, with one line for each vector. It returns an error, and writes
// nothing, if the model's Columns, Shape or Fit are such that Read would refuse them.
func Write(w io.Writer, m *potential.Model) error {
	if err := checkLabels(m); err != nil {
		return err
	}
	process := m.Bridge().Process()
	file := object{{"format", formatName}, {"version", Version}}
	file.addIf(len(m.Columns) > 0, "columns", m.Columns)
	file.addIf(len(m.Shape) > 0, "shape", m.Shape)
	file = append(file, object{
		{"frame", frameObject(m.Frame())},
		{"process", object{{"b", process.B}, {"m", process.M}, {"sigma", squareValue(process.Sigma)}, {"T", process.T}}},
		{"source", sourceNames[m.Source()]},
		{"mixture", mixtureObject(m.Bridge().Mixture())},
	}...)
	if m.Fit != nil {
		file = append(file, member{"fit", recordObject(m.Fit)})
	}
	_, err := w.Write(append(appendValue(nil, file, 0), '\n'))
	return err
}

func frameObject(f potential.Frame) object {
	o := object{{"center", f.Center}, {"scale", f.Scale}}
	if f.Basis.Rows > 0 {
		o = append(o, member{"basis", rowList(f.Basis)}, member{"residual", f.Residual})
	}
	return o
}

func mixtureObject(v potential.Mixture) object {
	var weights []float64
	var means, spreads list
	name, diagonal := "covariances", v.IsDiagonal()
	if diagonal {
		name = "variances"
	}
	for _, c := range v {
		weights, means = append(weights, c.LogWeight), append(means, c.Mean)
		if diagonal {
			spreads = append(spreads, c.Covariance.Diag().Data)
		} else {
			spreads = append(spreads, rowList(c.Covariance.Matrix()))
		}
	}
	return object{{"log_weights", weights}, {"means", means}, {name, spreads}}
}

// recordObject leaves out a loss that is not finite, since JSON has no such numbers.
func recordObject(r *potential.Record) object {
	o := object{{"rows", r.Rows}}
	o.addIf(r.SourceRows > 0, "source_rows", r.SourceRows)
	o = append(o, member{"objective", r.Objective})
	o.addIf(linalg.Finite(r.Loss), "loss", r.Loss)
	o = append(o, object{{"iterations", r.Iterations}, {"converged", r.Converged}, {"stop", r.Stop}}...)
	o.addIf(r.HeldOutLoss != nil && linalg.Finite(*r.HeldOutLoss), "held_out_loss", r.HeldOutLoss)
	if q := r.HeldOut; q != nil {
		o = append(o, member{"held_out", object{{"probabilities", q.Probabilities}, {"scores", q.Scores}}})
	}
	return o
}

func squareValue(s linalg.Square) any {
	if s.IsDiagonal() {
		return s.Data
	}
	return rowList(s.Matrix())
}

func rowList(m linalg.Matrix) list {
	rows := make(list, m.Rows)
	for i := range rows {
		rows[i] = m.Row(i)
	}
	return rows
}

// An object or a list is written with a line for each entry, and any other value on one line.
type (
	object []member
	list   []any
	member struct {
		name  string
		value any
	}
)

func (o *object) addIf(wanted bool, name string, value any) {
	if wanted {
		*o = append(*o, member{name, value})
	}
}

func appendValue(b []byte, value any, depth int) []byte {
	switch v := value.(type) {
	case object:
		return appendLines(b, "{}", v, depth)
	case list:
		return appendLines(b, "[]", v, depth)
	case member:
		return appendValue(append(b, `"`+v.name+`": `...), v.value, depth)
	case []float64:
		b = append(b, '[')
		for i, x := range v {
			if i > 0 {
				b = append(b, ", "...)
			}
			b = strconv.AppendFloat(b, x, 'g', -1, 64)
		}
		return append(b, ']')
	}
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // a model holds only finite numbers
	}
	return append(b, text...)
}

func appendLines[T any](b []byte, brackets string, entries []T, depth int) []byte {
	margin := "\n" + strings.Repeat("  ", depth)
	b = append(b, brackets[0])
	for i, entry := range entries {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendValue(append(b, margin+"  "...), entry, depth+1)
	}
	return append(append(b, margin...), brackets[1])
}
