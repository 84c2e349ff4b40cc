package modelfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sbridge/sbridge/internal/plainjson"
	"github.com/sbridge/sbridge/linalg"
)

// A document keeps the first fault in its fields. Those after it may be its consequences.
type document struct{ err error }

// A field is a place in a document. Asking it for what it does not hold records a fault
// in the document and gives a zero value, so a caller checks once, at the end.
type field struct {
	*document
	path    string // as in mixture.means[2]
	value   any
	present bool
}

func (f *field) fail(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf("%s: %s", f.path, fmt.Sprintf(format, args...))
	}
}

// as returns the value of a field, of the type that what puts in words.
func as[T any](f *field, what string) T {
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

func (f *field) number() float64 { return as[float64](f, "a number") }
func (f *field) text() string    { return as[string](f, "a string") }
func (f *field) truth() bool     { return as[bool](f, "true or false") }
func (f *field) count() int      { return f.whole(f.number()) }

func (f *field) whole(x float64) int {
	if x < 0 || x != math.Floor(x) || x > min(1<<53, math.MaxInt) {
		f.fail("%g is not a count", x)
		return 0
	}
	return int(x)
}

// get returns a member of an object.
func (f *field) get(name string) *field {
	value, present := as[map[string]any](f, "an object")[name]
	if f.path != "" {
		name = f.path + "." + name
	}
	return &field{f.document, name, value, present}
}

// only refuses other members than those named, since they may be misspelt ones.
func (f *field) only(names ...string) {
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

func (f *field) checkLength(got, want int) {
	if want == anyLength && got == 0 {
		f.fail("is empty")
	} else if want != anyLength && got != want {
		f.fail("has %d entries, not %d", got, want)
	}
}

// vector returns the array of numbers that a field holds, or nil.
func (f *field) vector() *plainjson.Numbers {
	v, _ := f.value.(*plainjson.Numbers)
	return v
}

// list returns the entries of an array of n things other than numbers.
func (f *field) list(n int) []*field {
	if f.vector() != nil {
		f.fail("cannot hold plain numbers")
		return nil
	}
	var entries []*field
	for i, value := range as[[]any](f, "an array") {
		entries = append(entries, &field{f.document, f.path + "[" + strconv.Itoa(i) + "]", value, true})
	}
	f.checkLength(len(entries), n)
	return entries
}

// numbers returns an array of n numbers.
func (f *field) numbers(n int) []float64 {
	v := f.vector()
	if v == nil {
		if entries := f.list(anyLength); len(entries) > 0 {
			entries[0].number() // to say what it is instead
		}
		return nil
	}
	if v.Err != nil {
		f.fail("%v", v.Err)
	}
	f.checkLength(len(v.Values), n)
	return v.Values
}

// positives returns an array of n numbers above zero.
func (f *field) positives(n int) []float64 {
	values := f.numbers(n)
	if i := slices.IndexFunc(values, func(x float64) bool { return x <= 0 }); i >= 0 {
		f.fail("entry %d is %g; it must be positive", i+1, values[i])
	}
	return values
}

// matrix returns an array of rows.
func (f *field) matrix(rows, cols int) linalg.Matrix {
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
func (f *field) symmetric(n int) linalg.Square {
	s := linalg.Square{N: n, Data: f.matrix(n, n).Data}
	if f.err == nil && !s.IsSymmetric() {
		f.fail("is not symmetric")
	}
	return s
}
