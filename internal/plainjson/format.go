package plainjson

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// Format returns the JSON of a value made of structs, slices, arrays, pointers, strings,
// bools, signed integers and float64s. It ends in a newline.
//
// A struct shows the fields that have a json tag, which gives the name and perhaps
// omitempty. An array of plain values takes one line. A number that is not finite is null.
func Format(value any) []byte { return append(appendValue(nil, reflect.ValueOf(value), "\n"), '\n') }

// appendValue appends v, whose further lines start with margin.
func appendValue(b []byte, v reflect.Value, margin string) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Interface:
		return appendValue(b, v.Elem(), margin)
	case kind == reflect.Struct:
		return appendObject(b, v, margin)
	case kind == reflect.Slice || kind == reflect.Array:
		return appendArray(b, v, margin)
	case kind == reflect.String:
		return appendString(b, v.String())
	case kind == reflect.Bool:
		return strconv.AppendBool(b, v.Bool())
	case v.CanInt():
		return strconv.AppendInt(b, v.Int(), 10)
	case v.IsValid() && math.Abs(v.Float()) <= math.MaxFloat64:
		return strconv.AppendFloat(b, v.Float(), 'g', -1, 64)
	}
	return append(b, "null"...)
}

func appendObject(b []byte, v reflect.Value, margin string) []byte {
	b = append(b, '{')
	inner, comma := margin+"  ", ""
	for i := range v.NumField() {
		name, optional := strings.CutSuffix(v.Type().Field(i).Tag.Get("json"), ",omitempty")
		if field := v.Field(i); name != "" && !(optional && isEmpty(field)) {
			b, comma = appendValue(append(b, comma+inner+`"`+name+`": `...), field, inner), ","
		}
	}
	return append(b, margin+"}"...)
}

func isEmpty(v reflect.Value) bool {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return v.IsNil()
	case v.CanInt():
		return v.Int() == 0
	case v.CanFloat():
		return v.Float() == 0
	}
	return v.Len() == 0
}

func appendArray(b []byte, v reflect.Value, margin string) []byte {
	inner, open, between, end := margin+"  ", "[", ", ", "]"
	if kind := v.Type().Elem().Kind(); v.Len() > 0 && (kind == reflect.Struct || kind == reflect.Slice) {
		open, between, end = "["+inner, ","+inner, margin+"]"
	}
	b = append(b, open...)
	for i := range v.Len() {
		if i > 0 {
			b = append(b, between...)
		}
		b = appendValue(b, v.Index(i), inner)
	}
	return append(b, end...)
}

// appendString appends s in quotes. Bytes that are not UTF-8 become U+FFFD.
func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	for _, r := range s {
		switch {
		case r < ' ':
			b = fmt.Appendf(b, `\u%04x`, r)
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		default:
			b = append(b, string(r)...)
		}
	}
	return append(b, '"')
}
