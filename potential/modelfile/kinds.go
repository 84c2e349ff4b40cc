package modelfile

import (
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/sbridge/sbridge/potential"
)

// newKindObjects returns nil if every column is plain.
func newKindObjects(kinds []potential.Kind) (objects []kindObject) {
	if !slices.ContainsFunc(kinds, func(k potential.Kind) bool { return !reflect.ValueOf(k).IsZero() }) {
		return nil
	}
	for _, k := range kinds {
		o := kindObject{k.Levels, false, k.Values, k.Probabilities, k.Reach, k.Step, k.Low, k.High, (*mapObject)(k.Map), (*relationObject)(k.Relation)}
		if o.Latin1 = slices.ContainsFunc(k.Levels, isNotUTF8); o.Latin1 {
			o.Levels = nil
			for _, level := range k.Levels {
				o.Levels = append(o.Levels, fromLatin1(level))
			}
		}
		objects = append(objects, o)
	}
	return objects
}

func kindsOf(objects []kindObject, c *checker) (kinds []potential.Kind) {
	for j, o := range objects {
		for i := 0; o.Latin1 && i < len(o.Levels); i++ {
			level := toLatin1(o.Levels[i])
			if fromLatin1(level) != o.Levels[i] {
				c.fail(fmt.Sprintf("kinds[%d].levels[%d]", j, i), "%.40q is not Latin-1", o.Levels[i])
			}
			o.Levels[i] = level
		}
		kinds = append(kinds, potential.Kind{
			Levels: o.Levels, Values: o.Values, Probabilities: o.Probabilities, Reach: o.Reach,
			Step: o.Step, Low: o.Low, High: o.High, Map: (*potential.Map)(o.Map), Relation: (*potential.Relation)(o.Relation),
		})
	}
	return kinds
}

func isNotUTF8(text string) bool { return !utf8.ValidString(text) }

// fromLatin1 returns a character for each byte of raw. JSON can hold any bytes in that form.
func fromLatin1(raw string) string {
	var text []rune
	for _, b := range []byte(raw) {
		text = append(text, rune(b))
	}
	return string(text)
}

func toLatin1(text string) string {
	var raw []byte
	for _, r := range text {
		raw = append(raw, byte(r))
	}
	return string(raw)
}
