package modelfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
)

// parse returns the JSON object in text. An error names its line and its field.
func parse(text []byte) (object map[string]any, err error) {
	if err = json.Unmarshal(text, &object); err == nil {
		return object, nil
	}
	end := len(text)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		end = int(e.Offset)
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if e.Type.Kind() != reflect.Float64 {
			return nil, errNotModel
		}
		end, err = min(end, int(e.Offset)), fmt.Errorf("the %.40s is too large", e.Value)
	}
	err = fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:max(end-1, 0)], []byte("\n")), err)
	if path, _ := findBadToken(json.NewDecoder(bytes.NewReader(text[:end]))); path != "" {
		err = fmt.Errorf("%.80s: %w", strings.TrimPrefix(path, "."), err)
	}
	return nil, err
}

// findBadToken reads one value, and returns the path within it of the first token that cannot be read.
func findBadToken(d *json.Decoder) (path string, found bool) {
	token, err := d.Token()
	if open, ok := token.(json.Delim); ok {
		for i := 0; d.More(); i++ {
			step := fmt.Sprintf("[%d]", i)
			if open == '{' {
				if token, err = d.Token(); err != nil {
					return "", true
				}
				step = "." + strings.Trim(fmt.Sprintf("%.40q", token), `"`)
			}
			if path, found := findBadToken(d); found {
				return step + path, true
			}
		}
		_, err = d.Token()
	}
	return "", err != nil
}

// decode stores a parsed value in dst, which is at the given path, such as mixture.means[2].
//
// It is stricter than json.Unmarshal. It refuses null, an empty array, a negative int, a
// missing member that is not tagged omitempty, and an unknown member, which may be a
// misspelt one. Under a field tagged lenient, members may be missing or unknown.
func decode(dst reflect.Value, value any, path string, lenient bool) error {
	switch dst.Kind() {
	case reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		return decode(dst.Elem(), value, path, lenient)
	case reflect.Struct:
		if members, ok := value.(map[string]any); ok {
			return decodeObject(dst, members, path, lenient)
		}
	case reflect.Slice:
		if entries, ok := value.([]any); ok {
			return decodeArray(dst, entries, path, lenient)
		}
	case reflect.Int:
		if x, ok := value.(float64); ok {
			if x < 0 || x != math.Floor(x) || x > min(1<<53, math.MaxInt) {
				return fmt.Errorf("%s: %g is not a count", path, x)
			}
			dst.SetInt(int64(x))
			return nil
		}
	default:
		if v := reflect.ValueOf(value); value != nil && v.Type().AssignableTo(dst.Type()) {
			dst.Set(v)
			return nil
		}
	}
	if value == nil {
		return fmt.Errorf("%s: is null, not %s", path, kindNames[dst.Kind()])
	}
	return fmt.Errorf("%s: is not %s", path, kindNames[dst.Kind()])
}

var kindNames = map[reflect.Kind]string{
	reflect.Struct: "an object", reflect.Slice: "an array", reflect.Interface: "a value",
	reflect.Int: "a number", reflect.Float64: "a number", reflect.String: "a string", reflect.Bool: "true or false",
}

func decodeArray(dst reflect.Value, entries []any, path string, lenient bool) error {
	if len(entries) == 0 {
		return fmt.Errorf("%s: is empty", path)
	}
	dst.Set(reflect.MakeSlice(dst.Type(), len(entries), len(entries)))
	numbers, _ := dst.Interface().([]float64)
	for i, entry := range entries {
		if x, ok := entry.(float64); ok && numbers != nil {
			numbers[i] = x // nearly all of a model, so it is spared the cost of a path
		} else if err := decode(dst.Index(i), entry, fmt.Sprintf("%s[%d]", path, i), lenient); err != nil {
			return err
		}
	}
	return nil
}

func decodeObject(dst reflect.Value, members map[string]any, path string, lenient bool) error {
	if path != "" {
		path += "."
	}
	var names []string
	for field := range dst.Type().Fields() {
		names = append(names, strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !lenient && !slices.Contains(names, name) {
			return fmt.Errorf("%s%.40q: is not a field of version %d, which has %q there", path, name, Version, names)
		}
	}
	for i, name := range names {
		tag := dst.Type().Field(i).Tag
		if value, present := members[name]; present {
			if err := decode(dst.Field(i), value, path+name, lenient || tag.Get("decode") == "lenient"); err != nil {
				return err
			}
		} else if !lenient && !strings.HasSuffix(tag.Get("json"), ",omitempty") {
			return fmt.Errorf("%s%s: is missing", path, name)
		}
	}
	return nil
}
