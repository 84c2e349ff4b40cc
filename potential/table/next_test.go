package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// A sensor gives the same line at every read.
type sensor string

func (s sensor) Read(b []byte) (int, error) { return copy(b, s), nil }

func TestNextAllocatesNothing(t *testing.T) {
	for _, c := range []struct{ header, line string }{
		{"", "1.5,-2.25\n"},
		{"", "1 2\n"},
		{"y;x\n", "1,5;2\r\n"},
		{"at,x,y\n", "2024-01-01T10:00:00.5,1,True\n"},
	} {
		r, err := Open(io.MultiReader(strings.NewReader(c.header+c.line), sensor(c.line)), "f", Options{Names: []string{"x", "y"}})
		if err != nil {
			t.Fatal(err)
		}
		allocations := testing.AllocsPerRun(100, func() {
			if !r.Next() {
				t.Fatal(r.Err())
			}
			if _, err := r.Row(); err != nil {
				t.Fatal(err)
			}
		})
		if allocations != 0 {
			t.Errorf("%q: %v allocations a row", c.line, allocations)
		}
	}
}

func TestNextSkipsIncompleteRowsAndStopsAtAFailure(t *testing.T) {
	r, err := Open(&quietPipe{[]byte("1,2\n3,NA\n5,6\n")}, "f", Options{Width: 2, SkipIncomplete: true})
	if err != nil {
		t.Fatal(err)
	}
	var got string
	for r.Next() {
		row, err := r.Row()
		got += fmt.Sprintln(r.Line(), row, err)
	}
	if got != "1 [1 2] <nil>\n3 [5 6] <nil>\n" || !errors.Is(r.Err(), ErrRead) || r.Next() {
		t.Errorf("got %q and %v", got, r.Err())
	}
}
