package modelfile

import (
	"fmt"
	"io"
	"reflect"

	"github.com/sbridge/sbridge/internal/jsonfmt"
	"github.com/sbridge/sbridge/potential"
)

// WriteChain is Write for the model of a time course.
func WriteChain(w io.Writer, c *potential.Chain) error {
	if err := checkChain(c); err != nil {
		return err
	}
	file := chainObject{
		Format: formatName, Version: Version, Columns: c.Columns, Missing: c.Missing,
		Frame: newFrameObject(c.Frame()), Times: c.Times(), Bend: c.Bend,
	}
	for _, list := range file.lists(c.Steps(), c.Backward(), c.Snapshots()) {
		for k, m := range list.models {
			if err := checkLabels(m); err != nil {
				return fmt.Errorf("%s[%d].%w", list.name, k, err)
			}
			o := newFileObject(m)
			*list.objects = append(*list.objects, bridgeObject{o.Process, o.Mixture, o.Kinds, o.Fit})
		}
	}
	return jsonfmt.Write(w, &file)
}

// A modelList is one of the three lists of models in a chain's file.
type modelList struct {
	name    string
	source  potential.Source
	objects *[]bridgeObject
	models  []*potential.Model
}

func (o *chainObject) lists(steps, backward, snapshots []*potential.Model) []modelList {
	return []modelList{
		{"steps", potential.SampledStart, &o.Steps, steps},
		{"backward", potential.SampledStart, &o.Backward, backward},
		{"snapshots", potential.NormalStart, &o.Snapshots, snapshots},
	}
}

func decodeChain(members map[string]any) (*potential.Chain, error) {
	var o chainObject
	if err := decode(reflect.ValueOf(&o).Elem(), members, "", false); err != nil {
		return nil, err
	}
	c := new(checker)
	frame := o.Frame.frame(c)
	if c.err != nil {
		return nil, c.err
	}
	if err := frame.Validate(); err != nil {
		return nil, fmt.Errorf("frame: %w", err)
	}
	lists := o.lists(nil, nil, nil)
	for i, list := range lists {
		for k, b := range *list.objects {
			file := fileObject{Process: b.Process, Source: sourceNames[list.source], Mixture: b.Mixture, Kinds: b.Kinds, Fit: b.Fit}
			m, err := file.modelIn(frame, c)
			if err != nil {
				return nil, fmt.Errorf("%s[%d]: %w", list.name, k, err)
			}
			lists[i].models = append(lists[i].models, m)
		}
	}
	chain, err := potential.NewChain(o.Times, lists[0].models, lists[1].models, lists[2].models)
	if err != nil {
		return nil, err
	}
	chain.Columns, chain.Missing, chain.Bend = o.Columns, o.Missing, o.Bend
	if err := checkChain(chain); err != nil {
		return nil, err
	}
	for _, step := range chain.Steps() {
		step.Columns = o.Columns
	}
	return chain, nil
}

// checkChain checks the fields of a chain that its constructor does not see.
func checkChain(c *potential.Chain) error {
	if !(c.Bend >= 0 && c.Bend <= potential.MaxBend) {
		return fmt.Errorf("bend: is %g; it must lie between 0 and %d", c.Bend, potential.MaxBend)
	}
	return checkNames(c.Columns, c.Missing, c.Width())
}
