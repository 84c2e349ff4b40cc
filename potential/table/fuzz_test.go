package table

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

// checkFile checks that a file is refused, or gives usable values that survive being
// written as CSV and read again. It returns those values.
func checkFile(t *testing.T, file string, size int64) []float64 {
	options := Options{SkipIncomplete: true, Size: size}
	r, table, err := load(file, options)
	if err != nil {
		return nil
	}
	if len(table.Values) != table.Rows*r.Width || slices.ContainsFunc(table.Values, func(x float64) bool { return !(math.Abs(x) <= MaxMagnitude) }) {
		t.Fatalf("%d rows of %d: %v", table.Rows, r.Width, table.Values)
	}
	r, _ = Open(strings.NewReader(file), "f", options)
	var text strings.Builder
	if err := stream(&text, r, Layout{}, 3); err != nil {
		t.Fatal(err)
	}
	names := r.Names
	for j := len(names); j < r.Width; j++ {
		names = append(names, placeholder(j))
	}
	_, again, err := load(text.String(), Options{SkipIncomplete: true, Names: names})
	if errors.Is(err, ErrSummary) {
		return table.Values // carried cells are written first, where Total marks a row of totals
	}
	if err != nil || !slices.Equal(again.Values, table.Values) || again.Skipped != table.Skipped {
		t.Fatalf("wrote %v as %q, and read %v, %v", table, text.String(), again, err)
	}
	return table.Values
}

// Fuzz with -fuzzminimizetime 20x. By default, each input that reaches new code is
// shortened for up to a minute, during which nothing else is tried.
func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		"A,00\x000\n0,\n", "r s\n\n4'\x96: 놘\xab\n,pr 2eu\x8casߓ', 2",
		"0,1\nA\n.0,00", "p\x1a;\n1;", ",\xa6\nl\n3,5", "a;);5;-\n-\r\n1;3;1;3;4", ";a;b\r\n*;1,5;-\r\n1;3;4",
		";a\r\r\x00;1", "\n: \xab\n,pr 4, 2", ";a;;1\n*\r\n1;3;\xdd", ";a;2\r\nJ;1,5;b\r\n1", "' r,p\n4,=as\xdf2eu 2",
		";\x88;1\n\xd4\n1;3", ",,-\n,,\xdd\n,,-\na,b,5,True", ";;b\n;\x88;0\x0e\n1;2;13;4", ";a;b\n*;1a5;-\n1,;b\r\n*;3;4",
		"\n\na,T\r\r\r\r\rb\nc,3", "746,Total,3\n", "ab\na;\n1;b\nc;3;",
		"tag,Len,ok\n,kg,-\na,1.2345678901234567e-05,True\nTotal,3,false\n",
		"x,y\n1,2\n3,NA\n", "sep=;\r\nTitle\r\n;a;b\r\n0;1,5;2\r\n1;3;4", "# x y\n 1  2\n3\t4\n",
		"\"a\" \"b\"\n\"1\" 2 3\n", "tag,x,\n\"=a\n\"\"\",1e5,\n#b,-2,\n", "\uFEFF0,1\n[m],[s]\n.5,1.5\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) { checkFile(t, file, 0) })
}

func FuzzNPY(f *testing.F) {
	f.Add(npyFile("<f8", "False", "2, 1", []float64{1, math.NaN()}))
	f.Add(npyFile(">i2", "True", "1, 2, 2", []int16{1, 2, 3, -4}))
	f.Add(npyFile("<f2", "False", "3,", []uint16{1, 0x3c00, 0x7c00}))
	f.Fuzz(func(t *testing.T, file string) {
		if !strings.HasPrefix(file, npyMagic) {
			t.Skip("text has its own target")
		}
		if a, b := checkFile(t, file, 0), checkFile(t, file, int64(len(file))); !slices.Equal(a, b) {
			t.Fatalf("%v as a stream, but %v as a file", a, b)
		}
	})
}
