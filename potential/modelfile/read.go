package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/plainjson"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
)

// MaxBytes is the size of the largest file that Read accepts.
const MaxBytes = 1 << 30

var errNotModel = errors.New(`not a model file, which is a JSON object in UTF-8 with "format": "sbridge"`)

// Read reads a model, which must be all that r holds.
func Read(r io.Reader) (*potential.Model, error) {
	text, err := readText(r, MaxBytes)
	if err != nil {
		return nil, err
	}
	value, err := plainjson.Parse(text)
	if err != nil {
		return nil, err
	}
	top := &field{document: new(document), value: value, present: true}
	if top.get("format").value != formatName {
		return nil, errNotModel
	}
	if version := top.get("version"); version.number() != Version {
		version.fail("is %v, and this release reads only version %d", version.value, Version)
	}
	return readModel(top)
}

// readText returns all of r but a byte-order mark. It gives up early on what is not a
// JSON object, since that may be a large table that was given by mistake.
//
// A file over the limit is refused by its size. Anything else is read in blocks, which
// are joined only at the end, so that a refusal takes no more memory than the limit.
func readText(r io.Reader, limit int64) ([]byte, error) {
	const mark, headBytes, largestBlock = "\uFEFF", 256, 1 << 20
	block, ended, err := readBlock(r, headBytes)
	if err != nil {
		return nil, err
	}
	if head := bytes.TrimLeft(block, mark+plainjson.Space); len(block) == 0 || len(head) > 0 && head[0] != '{' {
		return nil, errNotModel
	}
	blocks, length, stated := [][]byte{block}, int64(len(block)), statedSize(r)
	if !ended && stated > length && stated <= limit {
		// One block then holds it all, and there is nothing to join.
		r, blocks, length = io.MultiReader(bytes.NewReader(block), r), nil, 0
	}
	for !ended && max(length, stated) <= limit {
		if block, ended, err = readBlock(r, max(stated+1-length, min(length, largestBlock))); err != nil {
			return nil, err
		}
		blocks, length = append(blocks, block), length+int64(len(block))
	}
	if max(length, stated) > limit {
		return nil, fmt.Errorf("the file is over the limit of %d bytes for a model", limit)
	}
	if len(blocks) > 1 {
		block = bytes.Join(blocks, nil)
	}
	return bytes.TrimPrefix(block, []byte(mark)), nil
}

// readBlock reads n bytes, or fewer if r ends. Unlike io.ReadFull, it keeps the end of r
// apart from an io.ErrUnexpectedEOF of r's own.
func readBlock(r io.Reader, n int64) (block []byte, ended bool, err error) {
	block = make([]byte, 0, n)
	for len(block) < cap(block) && err == nil {
		var got int
		got, err = r.Read(block[len(block):cap(block)])
		block = block[:len(block)+got]
	}
	if err == io.EOF {
		return block, true, nil
	}
	return block, false, err
}

// statedSize returns the size of a regular file, and 0 for any other reader.
func statedSize(r io.Reader) int64 {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

func readModel(top *field) (*potential.Model, error) {
	top.only("format", "version", "columns", "shape", "frame", "process", "source", "mixture", "fit")
	frame := readFrame(top.get("frame"))
	process := readProcess(top.get("process"), frame.Dim())
	source := readSource(top.get("source"))
	mixture := readMixture(top.get("mixture"), frame.Dim())
	columns, shape, record := readColumns(top.get("columns")), readShape(top.get("shape")), readRecord(top.get("fit"))
	if top.err != nil {
		return nil, top.err
	}
	if err := process.Validate(); err != nil {
		return nil, fmt.Errorf("process: %w", err)
	}
	bridge, err := potential.NewBridge(process, mixture)
	if err != nil {
		return nil, err // it names sigma or a component
	}
	model, err := potential.NewModel(frame, bridge, source)
	if err != nil {
		return nil, fmt.Errorf("frame: %w", err)
	}
	model.Columns, model.Shape, model.Fit = columns, shape, record
	if err := checkLabels(model); err != nil {
		return nil, err
	}
	return model, nil
}

func readFrame(f *field) (frame potential.Frame) {
	f.only("center", "scale", "basis", "residual")
	frame.Center = f.get("center").numbers(anyLength)
	frame.Scale = f.get("scale").positives(frame.Width())
	if basis := f.get("basis"); basis.present {
		frame.Basis = basis.matrix(anyLength, frame.Width())
	}
	if residual := f.get("residual"); residual.present || frame.Dim() < frame.Width() {
		frame.Residual = residual.number()
	}
	return frame
}

func readProcess(f *field, d int) ou.Process {
	f.only("b", "m", "sigma", "T")
	process := ou.Process{B: f.get("b").number(), M: f.get("m").numbers(d), T: f.get("T").number()}
	if sigma := f.get("sigma"); sigma.vector() != nil {
		process.Sigma = linalg.Diagonal(sigma.positives(d))
	} else {
		process.Sigma = sigma.symmetric(d)
	}
	return process
}

func readSource(f *field) potential.Source {
	source := slices.Index(sourceNames, f.text())
	if source < 0 {
		f.fail("is %.40q, not one of %q", f.value, sourceNames)
	}
	return potential.Source(source)
}

func readMixture(f *field, d int) potential.Mixture {
	f.only("log_weights", "means", "variances", "covariances")
	spreads, read := f.get("variances"), func(f *field) linalg.Square { return linalg.Diagonal(f.positives(d)) }
	if full := f.get("covariances"); full.present == spreads.present {
		f.fail("must have one of variances and covariances")
	} else if full.present {
		spreads, read = full, func(f *field) linalg.Square { return f.symmetric(d) }
	}
	weights := f.get("log_weights").numbers(anyLength)
	means, covariances := f.get("means").list(len(weights)), spreads.list(len(weights))
	if f.err != nil {
		return nil
	}
	mixture := make(potential.Mixture, len(weights))
	for k := range mixture {
		mixture[k] = potential.Component{LogWeight: weights[k], Mean: means[k].numbers(d), Covariance: read(covariances[k])}
	}
	return mixture
}

func readColumns(f *field) (names []string) {
	if f.present {
		for _, name := range f.list(anyLength) {
			names = append(names, name.text())
		}
	}
	return names
}

func readShape(f *field) (shape []int) {
	if f.present {
		for _, n := range f.numbers(anyLength) {
			shape = append(shape, f.whole(n))
		}
	}
	return shape
}

// readRecord passes over members that it does not know, and requires none.
func readRecord(f *field) *potential.Record {
	if !f.present {
		return nil
	}
	r := &potential.Record{Loss: math.NaN()}
	optional(&r.Rows, f.get("rows"), (*field).count)
	optional(&r.SourceRows, f.get("source_rows"), (*field).count)
	optional(&r.Objective, f.get("objective"), (*field).text)
	optional(&r.Loss, f.get("loss"), (*field).number)
	optional(&r.Iterations, f.get("iterations"), (*field).count)
	optional(&r.Converged, f.get("converged"), (*field).truth)
	optional(&r.Stop, f.get("stop"), (*field).text)
	if loss := f.get("held_out_loss"); loss.present {
		r.HeldOutLoss = new(loss.number())
	}
	if q := f.get("held_out"); q.present {
		r.HeldOut = &potential.Quantiles{Probabilities: q.get("probabilities").numbers(anyLength), Scores: q.get("scores").numbers(anyLength)}
	}
	return r
}

func optional[T any](dst *T, f *field, read func(*field) T) {
	if f.present {
		*dst = read(f)
	}
}
