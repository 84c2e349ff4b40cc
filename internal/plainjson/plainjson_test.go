package plainjson_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/plainjson"
)

// plain gives the arrays of numbers in a value the type that encoding/json gives them.
func plain(value any) (_ any, err error) {
	switch v := value.(type) {
	case *plainjson.Numbers:
		var entries []any
		for _, x := range v.Values {
			entries = append(entries, x)
		}
		return entries, v.Err
	case []any:
		for i := 0; i < len(v) && err == nil; i++ {
			v[i], err = plain(v[i])
		}
	case map[string]any:
		for name := range v {
			if v[name], err = plain(v[name]); err != nil {
				break
			}
		}
	}
	return value, err
}

var texts = []string{
	`{"a": [1, -2.5e3, 0], "b": {"c": [[0], [1,` + "\n" + `2], []], "d": {}}, "": [null, true, false, "x", [0], 0]}`,
	`["\"\\\/\b\f\n\r\t", "[1, 2]", "\u00e9é", "\ud83d\ude00😀", "\ud83d", "\ude00x", "` + "\xff" + `", ":,", ""]`,
	`{"twice": [1], "twice": [2], "last":3}`, " 12 ", "-0", `"\\"`, "null", "[ ]", "[[ 0 ]]",
}

func TestParseAgreesWithEncodingJSON(t *testing.T) {
	for _, text := range texts {
		var want any
		got, err := plainjson.Parse([]byte(text))
		got, inArray := plain(got)
		if err := errors.Join(err, inArray, json.Unmarshal([]byte(text), &want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %#v and the error %v, want %#v", text, got, err, want)
		}
	}
}

// FuzzParse checks that the two parsers read alike, and accept alike but for the forms of numbers.
func FuzzParse(f *testing.F) {
	for _, text := range texts {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var want any
		got, err := plainjson.Parse(text)
		got, inArray := plain(got)
		switch ours, theirs := errors.Join(err, inArray), json.Unmarshal(text, &want); {
		case ours == nil && theirs == nil && !reflect.DeepEqual(got, want):
			t.Errorf("got %#v, want %#v", got, want)
		case (ours == nil) != (theirs == nil) && !bytes.ContainsAny(text, "0123456789-") && len(text) < 200:
			t.Errorf("the error is %v, where encoding/json has %v", ours, theirs)
		}
	})
}

func TestParseNamesTheLineAtFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "line 1 is not valid JSON",
		"{\"a\": [1,\n2],\n\n}":    "line 4 is not valid JSON",
		"[\"a\",\n\"b\n\"]":        "line 2 is not valid JSON",
		"[1, 2":                    "line 1 is not valid JSON",
		"{\n\"a\": 1e999\n}":       `line 2 is not valid JSON: there is "1e999\n}" where a finite number should be`,
		`{"a" 1}`:                  "where a colon should be",
		`{a: 1}`:                   "where a name in quotes should be",
		`[true false]`:             "where a comma or ] should be",
		`[true,]`:                  "where a value should be",
		`"C:\data"`:                "where an escape should be",
		`"\u12"`:                   "where an escape should be",
		`"abc`:                     "the text ends where a closing quote should be",
		"{}\n{}":                   "line 2 is not valid JSON: there is \"{}\" where the end of the text should be",
		strings.Repeat("[", 20000): "less nesting",
	} {
		if _, err := plainjson.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestFormat(t *testing.T) {
	type point struct {
		X float64 `json:"x"`
	}
	got := string(plainjson.Format(&struct {
		Names    []string    `json:"names"`
		Pair     [2]int64    `json:"pair"`
		Rows     [][]float64 `json:"rows"`
		Points   []point     `json:"points"`
		None     []point     `json:"none"`
		Any      any         `json:"any"`
		Null     *point      `json:"null"`
		Zero     *float64    `json:"zero,omitempty"`
		Absent   *float64    `json:"absent,omitempty"`
		Empty    []int       `json:"empty,omitempty"`
		Untagged int
	}{
		Names: []string{"a", "é\"\\\n\xff"}, Pair: [2]int64{-1, 1 << 60}, Rows: [][]float64{{0.1, 1e21}, {math.NaN(), math.Inf(-1)}},
		Points: []point{{2}}, Any: true, Zero: new(0.0), Empty: []int{},
	}))
	const want = `{
  "names": ["a", "é\"\\\u000a�"],
  "pair": [-1, 1152921504606846976],
  "rows": [
    [0.1, 1e+21],
    [null, null]
  ],
  "points": [
    {
      "x": 2
    }
  ],
  "none": [],
  "any": true,
  "null": null,
  "zero": 0
}
`
	if got != want || !json.Valid([]byte(got)) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func FuzzFormatString(f *testing.F) {
	f.Add("\x00\x1f\x7f\"\\<\u2028😀\xc3")
	f.Fuzz(func(t *testing.T, s string) {
		var got string
		if err := json.Unmarshal(plainjson.Format(s), &got); err != nil || got != string([]rune(s)) {
			t.Errorf("%q comes back as %q, with the error %v", s, got, err)
		}
	})
}
