package main

import (
	"bytes"
	"slices"
	"testing"
)

var (
	header       = []byte("\x00asm\x01\x00\x00\x00")
	otherSection = []byte{0, 2, 1, 'x'}
	twoSegments  = []byte{dataSection, 14, 2, 0, i32Const, 5, end, 1, 9, 0, i32Const, 1, end, 2, 7, 8}
)

func TestJoinSegmentsKeepsMemoryAndOtherSections(t *testing.T) {
	got, err := joinSegments(slices.Concat(header, otherSection, twoSegments, otherSection))
	joined := []byte{dataSection, 12, 1, 0, i32Const, 0, end, 6, 0, 7, 8, 0, 0, 9}
	if want := slices.Concat(header, otherSection, joined, otherSection); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestJoinSegmentsRefusesOtherForms(t *testing.T) {
	for name, module := range map[string][]byte{
		"empty":           nil,
		"truncated":       slices.Concat(header, twoSegments[:10]),
		"passive segment": slices.Concat(header, []byte{dataSection, 4, 1, 1, 1, 9}),
	} {
		if _, err := joinSegments(module); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
