package main

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/sbridge/sbridge/internal/jsonfmt"
	"github.com/sbridge/sbridge/linalg"
)

// lines are the text of a report: labels, each with something to its right.
type lines [][2]string

func (l *lines) add(label, format string, args ...any) {
	*l = append(*l, [2]string{label, fmt.Sprintf(format, args...)})
}

// format aligns the lines after a margin.
func (l lines) format(margin string) string {
	width := 0
	for _, line := range l {
		width = max(width, utf8.RuneCountInString(line[0]))
	}
	var text strings.Builder
	for _, line := range l {
		text.WriteString(strings.TrimRight(fmt.Sprintf("%s%-*s  %s", margin, width, line[0], line[1]), " ") + "\n")
	}
	return text.String()
}

// jsonFlag adds -json, for report.
func (o *options) jsonFlag() { o.toggle("json", "write the report as JSON") }

// report writes to standard output the text of a report or, under -json, its facts.
func (c *call) report(facts any, text string) error {
	c.endProgress()
	if c.given["json"] {
		return jsonfmt.Write(c.stdout, withNulls(reflect.ValueOf(facts)))
	}
	_, err := io.WriteString(c.stdout, text)
	return err
}

// withNulls returns a copy of a report that has nil for each NaN and infinity, which
// encoding/json would refuse. A nil slice becomes an empty one, and only tagged fields are kept.
func withNulls(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.Pointer, reflect.Interface:
		return withNulls(v.Elem())
	case reflect.Float64:
		if !linalg.Finite(v.Float()) {
			return nil
		}
	case reflect.Slice, reflect.Array:
		entries := make([]any, v.Len())
		for i := range entries {
			entries[i] = withNulls(v.Index(i))
		}
		return entries
	case reflect.Struct:
		var members object
		for field, value := range v.Fields() {
			name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
			empty := value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
			if name != "" && !(optional && empty) {
				members = append(members, member{name, withNulls(value)})
			}
		}
		return members
	}
	return v.Interface()
}

// An object is a JSON object whose members keep their order, as those of a map do not.
type object []member

type member struct {
	name  string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, m := range o {
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Sprintf("%q:%s", m.name, value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}
