package modelfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
)

// MaxBytes is the size of the largest file that Read accepts.
const MaxBytes = 1 << 30

var errNotModel = errors.New(`not a model file, which is a JSON object in UTF-8 with "format": "sbridge"`)

// ErrChain is what Read returns for the file of a time course.
var ErrChain = errors.New("the file holds a time course, which is a chain of models, where a single model is needed")

// Read reads a model, which must be all that r holds.
func Read(r io.Reader) (*potential.Model, error) {
	members, err := readMembers(r)
	if err != nil {
		return nil, err
	}
	if isChain(members) {
		return nil, ErrChain
	}
	return decodeModel(members)
}

// ReadAny reads a model or a chain, whichever r holds. The other is nil.
func ReadAny(r io.Reader) (*potential.Model, *potential.Chain, error) {
	members, err := readMembers(r)
	if err != nil {
		return nil, nil, err
	}
	if !isChain(members) {
		model, err := decodeModel(members)
		return model, nil, err
	}
	chain, err := decodeChain(members)
	return nil, chain, err
}

func isChain(members map[string]any) bool { return members["times"] != nil || members["steps"] != nil }

// readMembers returns the JSON object of a file whose format and version are known.
func readMembers(r io.Reader) (map[string]any, error) {
	text, err := readText(r, MaxBytes)
	if err != nil {
		return nil, err
	}
	members, err := parse(text)
	if err != nil {
		return nil, err
	}
	if members["format"] != formatName {
		return nil, errNotModel
	}
	if version, ok := members["version"].(float64); ok && (version < 1 || version > Version) {
		return nil, fmt.Errorf("version: is %v, and this release reads versions 1 to %d", version, Version)
	}
	return members, nil
}

func decodeModel(members map[string]any) (*potential.Model, error) {
	var file fileObject
	if err := decode(reflect.ValueOf(&file).Elem(), members, "", false); err != nil {
		return nil, err
	}
	c := new(checker)
	return file.modelIn(file.Frame.frame(c), c)
}

// modelIn returns the model that the other members describe in a frame.
func (o *fileObject) modelIn(frame potential.Frame, c *checker) (*potential.Model, error) {
	process := o.Process.process(c, frame.Dim())
	source := slices.Index(sourceNames, o.Source)
	if source < 0 {
		c.fail("source", "is %.40q, not one of %q", o.Source, sourceNames)
	}
	mixture := o.Mixture.mixture(c, frame.Dim())
	kinds := kindsOf(o.Kinds, c)
	if c.err != nil {
		return nil, c.err
	}
	if err := process.Validate(); err != nil {
		return nil, fmt.Errorf("process: %w", err)
	}
	bridge, err := potential.NewBridge(process, mixture)
	if err != nil {
		return nil, err // it names sigma or a component
	}
	model, err := potential.NewModel(frame, bridge, potential.Source(source))
	if err != nil {
		return nil, fmt.Errorf("frame: %w", err)
	}
	if kinds != nil {
		if model, err = model.WithKinds(kinds); err != nil {
			return nil, fmt.Errorf("kinds: %w", err)
		}
	}
	model.Columns, model.Shape, model.Missing, model.Fit = o.Columns, o.Shape, o.Missing, o.Fit.record()
	if err := checkLabels(model); err != nil {
		return nil, err
	}
	return model, nil
}

func (o frameObject) frame(c *checker) potential.Frame {
	frame := potential.Frame{
		Center:   o.Center,
		Scale:    c.positive("frame.scale", o.Scale, len(o.Center)),
		Basis:    c.matrix("frame.basis", o.Basis, len(o.Center)),
		Residual: o.Residual,
	}
	if frame.Dim() < frame.Width() && o.Residual == 0 {
		c.fail("frame.residual", "is missing or 0, but the basis drops dimensions")
	}
	return frame
}

func (o processObject) process(c *checker, d int) ou.Process {
	const path = "process.sigma"
	c.length("process.m", len(o.M), d)
	process := ou.Process{B: o.B, M: o.M, T: o.T}
	if entries, _ := o.Sigma.([]any); len(entries) > 0 && reflect.ValueOf(entries[0]).Kind() == reflect.Slice {
		var rows [][]float64
		c.err = cmp.Or(c.err, decode(reflect.ValueOf(&rows).Elem(), o.Sigma, path, false))
		process.Sigma = c.symmetric(path, rows, d)
	} else {
		var diagonal []float64
		c.err = cmp.Or(c.err, decode(reflect.ValueOf(&diagonal).Elem(), o.Sigma, path, false))
		process.Sigma = linalg.Diagonal(c.positive(path, diagonal, d))
	}
	return process
}

func (o mixtureObject) mixture(c *checker, d int) potential.Mixture {
	mixture := make(potential.Mixture, len(o.LogWeights))
	switch {
	case (o.Variances == nil) == (o.Covariances == nil):
		c.fail("mixture", "must have one of variances and covariances")
	case o.Variances != nil:
		c.length("mixture.variances", len(o.Variances), len(mixture))
	default:
		c.length("mixture.covariances", len(o.Covariances), len(mixture))
	}
	c.length("mixture.means", len(o.Means), len(mixture))
	for k := 0; k < len(mixture) && c.err == nil; k++ {
		c.length(fmt.Sprintf("mixture.means[%d]", k), len(o.Means[k]), d)
		mixture[k] = potential.Component{LogWeight: o.LogWeights[k], Mean: o.Means[k]}
		if o.Variances != nil {
			mixture[k].Covariance = linalg.Diagonal(c.positive(fmt.Sprintf("mixture.variances[%d]", k), o.Variances[k], d))
		} else {
			mixture[k].Covariance = c.symmetric(fmt.Sprintf("mixture.covariances[%d]", k), o.Covariances[k], d)
		}
	}
	return mixture
}

func (o *fitObject) record() *potential.Record {
	if o == nil {
		return nil
	}
	r := &potential.Record{
		Rows: o.Rows, SourceRows: o.SourceRows, Objective: o.Objective, Loss: *cmp.Or(o.Loss, new(math.NaN())),
		Iterations: o.Iterations, Converged: o.Converged, Stop: o.Stop,
		HeldOutLoss: o.HeldOutLoss, HeldOut: (*potential.Quantiles)(o.HeldOut), Growth: (*potential.Growth)(o.Growth),
	}
	if d := o.Detector; d != nil {
		r.Detector = &potential.Detector{Center: d.Center, Scale: d.Scale, Prototypes: d.Prototypes, Shares: d.Shares, Variance: d.Variance}
		r.Detector.Closenesses = potential.Quantiles(*cmp.Or(d.Closenesses, new(quantilesObject)))
		for _, q := range d.Ranks {
			r.Detector.Ranks = append(r.Detector.Ranks, potential.Quantiles(q))
		}
	}
	return r
}
