package table

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// A quietPipe fails a read that would have to wait.
type quietPipe struct{ arrived []byte }

func (p *quietPipe) Read(b []byte) (int, error) {
	if len(p.arrived) == 0 {
		return 0, errors.New("waited for more than has arrived")
	}
	n := copy(b, p.arrived)
	p.arrived = p.arrived[n:]
	return n, nil
}

func TestEachLineIsCutAsItArrives(t *testing.T) {
	named, wide := Options{Names: []string{"x", "y"}}, Options{Width: 2}
	for _, c := range []struct {
		options Options
		text    string // a bar ends each arrival
		want    string
	}{
		{named, "x,y\n1,2\n|3.5,4\n5,|6\n", "[1 2][3.5 4][5 6]"},
		{named, "# log\nat;y;x\r\n;kg;m\r\n10:00;2;1\r\n|10:01;4;3,5\r\n", "[1 2][3.5 4]"},
		{named, "1\t2\n|\n3,5\t4\n", "[1 2][3.5 4]"},
		{wide, "a b\n1 2\n|3.125 4\n", "[1 2][3.125 4]"},
		{wide, "2024-01-01T10:00,1.5,2\n|2024-01-01T10:01,3,4\n", "[1.5 2][3 4]"},
		{Options{Width: 3}, "booting\n1.5,2,3\n4,5,6\n|7,8,9\n", "[1.5 2 3 4 5 6][7 8 9]"},
		{Options{Width: 4}, "fw 1.2, ready\n1.5,2,3,4\n4,5,6,7\n", "[1.5 2 3 4 4 5 6 7]"},
		{Options{Width: 1}, "0\n|2\n", "[0][2]"},
	} {
		var pipe quietPipe
		var r *Reader
		var chunk Chunk
		var got string
		for part := range strings.SplitSeq(c.text, "|") {
			var err error
			if pipe.arrived = []byte(part); r == nil {
				r, err = Open(&pipe, "f", c.options)
			}
			if err == nil {
				_, err = r.Cut(&chunk, 0)
			}
			if err == nil {
				err = r.Parse(&chunk)
			}
			if err != nil {
				t.Fatalf("%q: %v", c.text, err)
			}
			got += fmt.Sprint(chunk.Values)
		}
		if got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}
