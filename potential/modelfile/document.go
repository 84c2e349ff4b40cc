package modelfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// A document is a parsed file. Nearly all of a file is arrays of numbers, and
// encoding/json would spend longer on them than a command spends on its rows. So they
// are lifted out and converted in parallel, and it parses the outline that is left.
type document struct {
	vectors []vector
	err     error // the first fault in a field; those after it may be its consequences
}

// A vector is an array that starts with a number. The outline has [i] for vector i.
type vector struct {
	text   []byte // between the brackets
	values []float64
	err    error
}

const space = " \t\r\n"

// parse returns the top of the document in text.
func parse(text []byte) (field, error) {
	d := new(document)
	outline, top := d.lift(text), field{document: d, present: true}
	if err := json.Unmarshal(outline, &top.value); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return top, fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(outline[:max(0, syntax.Offset-1)], []byte("\n")), err)
		}
		if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return top, fmt.Errorf("line %d: the %.40s is out of range", 1+bytes.Count(outline[:min(int(kind.Offset), len(outline))], []byte("\n")), kind.Value)
		}
		return top, err
	}
	parallel.Ranges(len(d.vectors), 16, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			v := &d.vectors[i]
			v.values, v.err = parseNumbers(v.text)
		}
	})
	return top, nil
}

// lift collects the vectors of text and returns its outline, which has as many lines.
func (d *document) lift(text []byte) (outline []byte) {
	quoted := false
	for len(text) > 0 {
		c := text[0]
		outline, text = append(outline, c), text[1:]
		switch {
		case c == '"':
			quoted = !quoted
		case c == '\\' && len(text) > 0:
			outline, text = append(outline, text[0]), text[1:]
		case c == '[' && !quoted && startsWithNumber(text):
			inside, _, _ := bytes.Cut(text, []byte("]"))
			outline = strconv.AppendInt(outline, int64(len(d.vectors)), 10)
			outline = append(outline, bytes.Repeat([]byte("\n"), bytes.Count(inside, []byte("\n")))...)
			d.vectors, text = append(d.vectors, vector{text: inside}), text[len(inside):]
		}
	}
	return outline
}

func startsWithNumber(text []byte) bool {
	text = bytes.TrimLeft(text, space)
	return len(text) > 0 && (text[0] == '-' || '0' <= text[0] && text[0] <= '9')
}

func parseNumbers(text []byte) ([]float64, error) {
	values := make([]float64, 0, 1+bytes.Count(text, []byte(",")))
	for entry := range bytes.SplitSeq(text, []byte(",")) {
		entry = bytes.TrimSpace(entry)
		x, err := strconv.ParseFloat(string(entry), 64)
		if err != nil || !(math.Abs(x) <= math.MaxFloat64) {
			return nil, fmt.Errorf("entry %d is %.40q, not a finite number", len(values)+1, entry)
		}
		values = append(values, x)
	}
	return values, nil
}

// A field is a place in a document. Asking it for what it does not hold records a fault
// in the document and gives a zero value, so a caller checks once, at the end.
type field struct {
	*document
	path    string // as in mixture.means[2]
	value   any
	present bool
}

func (f field) fail(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf("%s: %s", f.path, fmt.Sprintf(format, args...))
	}
}

// as returns the value of a field, of the type that what puts in words.
func as[T any](f field, what string) T {
	value, ok := f.value.(T)
	switch {
	case !f.present:
		f.fail("is missing")
	case f.value == nil:
		f.fail("is null, not %s", what)
	case !ok:
		f.fail("is not %s", what)
	}
	return value
}

func (f field) number() float64 { return as[float64](f, "a number") }
func (f field) text() string    { return as[string](f, "a string") }
func (f field) truth() bool     { return as[bool](f, "true or false") }
func (f field) count() int      { return f.whole(f.number()) }

func (f field) whole(x float64) int {
	if x < 0 || x != math.Floor(x) || x > min(1<<53, math.MaxInt) {
		f.fail("%g is not a count", x)
		return 0
	}
	return int(x)
}

// get returns a member of an object.
func (f field) get(name string) field {
	value, present := as[map[string]any](f, "an object")[name]
	if f.path != "" {
		name = f.path + "." + name
	}
	return field{f.document, name, value, present}
}

// only refuses other members than those named, since they may be misspelt ones.
func (f field) only(names ...string) {
	var unknown []string
	for name := range as[map[string]any](f, "an object") {
		if !slices.Contains(names, name) {
			unknown = append(unknown, name)
		}
	}
	if unknown != nil {
		f.get(fmt.Sprintf("%.40q", slices.Min(unknown))).fail("is not a field of version %d, which has %q there", Version, names)
	}
}

// anyLength is a length that every array has, unless it is empty.
const anyLength = -1

func (f field) checkLength(got, want int) {
	if want == anyLength && got == 0 {
		f.fail("is empty")
	} else if want != anyLength && got != want {
		f.fail("has %d entries, not %d", got, want)
	}
}

// lifted returns the vector that a field stands for, or nil.
func (f field) lifted() *vector {
	if entries, _ := f.value.([]any); len(entries) > 0 {
		if i, ok := entries[0].(float64); ok {
			return &f.vectors[int(i)]
		}
	}
	return nil
}

// list returns the entries of an array of n things other than numbers.
func (f field) list(n int) []field {
	if f.lifted() != nil {
		f.fail("cannot hold plain numbers")
		return nil
	}
	var entries []field
	for i, value := range as[[]any](f, "an array") {
		entries = append(entries, field{f.document, f.path + "[" + strconv.Itoa(i) + "]", value, true})
	}
	f.checkLength(len(entries), n)
	return entries
}

// numbers returns an array of n numbers.
func (f field) numbers(n int) []float64 {
	v := f.lifted()
	if v == nil {
		if entries := f.list(anyLength); len(entries) > 0 {
			entries[0].number() // to say what it is instead
		}
		return nil
	}
	if v.err != nil {
		f.fail("%v", v.err)
	}
	f.checkLength(len(v.values), n)
	return v.values
}

// positives returns an array of n numbers above zero.
func (f field) positives(n int) []float64 {
	values := f.numbers(n)
	if i := slices.IndexFunc(values, func(x float64) bool { return x <= 0 }); i >= 0 {
		f.fail("entry %d is %g; it must be positive", i+1, values[i])
	}
	return values
}

// matrix returns an array of rows.
func (f field) matrix(rows, cols int) linalg.Matrix {
	var all [][]float64
	for _, row := range f.list(rows) {
		all = append(all, row.numbers(cols))
	}
	if f.err != nil {
		return linalg.Matrix{}
	}
	return linalg.View(slices.Concat(all...), cols)
}

// symmetric returns a symmetric n×n matrix.
func (f field) symmetric(n int) linalg.Square {
	s := linalg.Square{N: n, Data: f.matrix(n, n).Data}
	if f.err == nil && !s.IsSymmetric() {
		f.fail("is not symmetric")
	}
	return s
}
