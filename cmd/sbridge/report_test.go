package main

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
)

func TestJSONReportsSurviveAnyValue(t *testing.T) {
	facts := &struct {
		Name   string    `json:"name"`
		Loss   *float64  `json:"loss,omitempty"`
		Gaps   []float64 `json:"gaps"`
		Notes  []string  `json:"notes"`
		Absent float64   `json:"absent,omitempty"`
		hidden int
	}{Name: "a\xff", Loss: new(math.NaN()), Gaps: []float64{1, math.Inf(-1)}, hidden: 1}
	const want = `{"name":"a\ufffd","loss":null,"gaps":[1,null],"notes":[]}`
	if got, err := json.Marshal(withNulls(reflect.ValueOf(facts))); err != nil || string(got) != want {
		t.Errorf("got %s, with the error %v", got, err)
	}
}
