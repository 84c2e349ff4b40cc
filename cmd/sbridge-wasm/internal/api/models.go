package api

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/modelfile"
)

// keep gives a model a handle, and returns that with its file and its description.
func (e *Engine) keep(model *potential.Model) (object, error) {
	var file bytes.Buffer
	if err := modelfile.Write(&file, model); err != nil {
		return nil, err
	}
	e.issued++
	e.models[e.issued] = model
	return object{"handle": e.issued, "file": e.text(file.Bytes()), "about": describe(model)}, nil
}

// describe returns a Description of sbridge.d.ts.
func describe(model *potential.Model) object {
	mixture := model.Bridge().Mixture()
	kinds := slices.Repeat([]string{potential.Kind{}.String()}, model.Width())
	for j, kind := range model.Kinds() {
		kinds[j] = kind.String()
	}
	about := object{
		"kinds": kinds, "levels": listsOf(model.Levels()), "missing": model.Missing, "latent": model.Latent(),
		"width": model.Width(), "columns": model.Columns, "components": len(mixture),
		"covariance": "full", "source": "normal", "T": model.Bridge().Process().T,
	}
	if mixture.IsDiagonal() {
		about["covariance"] = "diag"
	}
	if model.Source() == potential.SampledStart {
		about["source"] = "sample"
	}
	return about
}

func (e *Engine) model(handle int) (*potential.Model, error) {
	if model := e.models[handle]; model != nil {
		return model, nil
	}
	return nil, fmt.Errorf("there is no model %d", handle)
}

func (e *Engine) load(a struct {
	File   octets `json:"file"`
	Course bool   `json:"course"`
}) (any, error) {
	file, err := e.readFile(a.File)
	if err != nil {
		return nil, err
	}
	model, chain, err := modelfile.ReadAny(file)
	switch {
	case err != nil:
		return nil, err
	case (chain != nil) != a.Course:
		return nil, errors.New("the model of a time course needs loadCourse, and any other needs load")
	case chain != nil:
		return e.keepChain(chain)
	}
	return e.keep(model)
}

func (e *Engine) free(a struct{ Model int }) (any, error) {
	delete(e.models, a.Model)
	delete(e.chains, a.Model)
	return nil, nil
}
