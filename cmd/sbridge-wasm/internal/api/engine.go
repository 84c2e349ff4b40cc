// Package api holds the operations of the WebAssembly module. It knows nothing of
// JavaScript, so it builds and is tested on every target.
//
// A call names an operation and brings its arguments as JSON. The reply is JSON too:
// {"result": …} or {"error": "…"}. Arrays stay out of both. They wait in numbered
// slots of the [Host], and the JSON gives the slot.
package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
)

// A Host is the other side of a call.
type Host interface {
	ReadFloats(dst []float64, slot int)
	ReadBytes(dst []byte, slot int)
	NewFloats(n int) (slot int)
	WriteFloats(slot, at int, src []float64)
	WriteText(src []byte) (slot int)
	Progress(fit.Progress) (proceed bool)
}

// An Engine serves the calls of one host, one at a time, and holds its models.
type Engine struct {
	host   Host
	models map[int]*potential.Model
	chains map[int]*potential.Chain // for the handles that are time courses
	issued int                      // the last handle
}

// NewEngine returns an engine with no models.
func NewEngine(host Host) *Engine {
	return &Engine{host: host, models: map[int]*potential.Model{}, chains: map[int]*potential.Chain{}}
}

type operation func(e *Engine, arguments string) (any, error)

// An object is a result with named parts.
type object = map[string]any

var operations = map[string]operation{
	"fit":            decoding((*Engine).fit),
	"load":           decoding((*Engine).load),
	"free":           decoding((*Engine).free),
	"sample":         decoding((*Engine).sample),
	"transport":      decoding((*Engine).transport),
	"mean":           decoding((*Engine).mean),
	"growth":         decoding((*Engine).growth),
	"drift":          decoding((*Engine).drift),
	"simulate":       decoding((*Engine).simulate),
	"explain":        decoding((*Engine).explain),
	"score":          decoding((*Engine).score),
	"impute":         decoding((*Engine).impute),
	"fates":          decoding((*Engine).fates),
	"sampleCourse":   decoding((*Engine).sampleCourse),
	"simulateCourse": decoding((*Engine).simulateCourse),
	"readTable":      decoding((*Engine).readTable),
	"readHeader":     decoding((*Engine).readHeader),
	"transportFile":  decoding((*Engine).transportFile),
	"imputeFile":     decoding((*Engine).imputeFile),
	"scoreFile":      decoding((*Engine).scoreFile),
	"writeTable":     decoding((*Engine).writeTable),
	"shapes":         decoding((*Engine).shapes),
	"shape":          decoding((*Engine).shape),
	"kernels":        func(*Engine, string) (any, error) { return kernel.Name(), nil },
}

// Call carries out an operation and returns its reply. It never panics.
func (e *Engine) Call(name, arguments string) (reply string) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = failure(fmt.Errorf("internal error: %v", cause))
		}
	}()
	result, err := operations[name](e, arguments)
	if err != nil {
		return failure(err)
	}
	text, err := json.Marshal(object{"result": result})
	if err != nil {
		return failure(err)
	}
	return string(text)
}

func failure(err error) string {
	text, _ := json.Marshal(object{"error": adviser.Explain(err)}) // a string always encodes
	return string(text)
}

// decoding returns the operation that decodes its arguments into an A, and calls do.
func decoding[A any](do func(*Engine, A) (any, error)) operation {
	return func(e *Engine, text string) (any, error) {
		var arguments A
		if err := decode(&arguments, text); err != nil {
			return nil, err
		}
		return do(e, arguments)
	}
}

func decode(dst any, text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(dst); err != nil {
		return explain(err)
	}
	return nil
}

// explain rewords an error of the decoder for a caller who wrote JavaScript, and no JSON.
func explain(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return errors.New(strings.Replace(err.Error(), "json: unknown field", "there is no option or property", 1))
	}
	wanted := "an object"
	switch t := mismatch.Type; {
	case t == reflect.TypeFor[floats]():
		wanted = "a Float64Array"
	case t == reflect.TypeFor[octets]():
		wanted = "a string or a Uint8Array"
	case t.Kind() == reflect.Slice:
		wanted = "an array"
	case t.Kind() == reflect.String:
		wanted = "a string"
	case t.Kind() == reflect.Bool:
		wanted = "true or false"
	case t.Kind() == reflect.Float64:
		wanted = "a number"
	case t.Kind() == reflect.Uint32:
		wanted = "a whole number from 0 to 2^32 − 1"
	case t.Kind() == reflect.Uint64:
		wanted = "a whole number from 0 to 2^53 − 1"
	}
	name := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
	return fmt.Errorf("%s must be %s (found: %s)", name, wanted, mismatch.Value)
}

// choose returns the value that has a name, or 0 if the option was not given.
func choose[T ~int](key, name string, names option.Names[T]) (T, error) {
	if value, ok := names.Find(name); ok || name == "" {
		return value, nil
	}
	return 0, fmt.Errorf("%s is %.40q; choose from %s", key, name, names)
}

// or returns the value of an option, or its default if it was not given.
func or[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// defaultSeed is also the command's.
const defaultSeed uint64 = 1
