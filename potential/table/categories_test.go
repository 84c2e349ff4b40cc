package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"
)

var mixed = Options{Gaps: true, Categories: true}

// repeat returns n lines, each made from its index.
func repeat(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func TestCategoriesAndGaps(t *testing.T) {
	thrice := func(rows string) string { return strings.Repeat(rows, 3) }
	for _, c := range []struct {
		kind, text string
		options    Options
		want       string // the names, the levels and the first values
	}{
		{"by falling frequency", "x,c\n" + thrice("1,b\n,a\n2,a\n"), mixed, "[x c] [[] [a b]] [1 1 NaN 0 2 0"},
		{"NA and None", "x,c\n" + thrice("1,None\nNone,NA\n2,?\n3,a\n"), mixed, "[x c] [[] [? None a]] [1 1 NaN NaN 2 0"},
		{"None first", "x,c\n" + strings.Repeat("1,None\n", 20000) + thrice("2,a\n"), mixed, "[x c] [[] [None a]] [1 0"},
		{"truths", "x,c\n" + thrice("1,True\n2,False\n3,TRUE\n"), mixed, "[x c] [[] [True False]] [1 0 2 1 3 0"},
		{"ranges", "x,c\n" + thrice("1,18-24\n2,25-64\n3,65+\n"), mixed, "[x c] [[] [18-24 25-64 65+]] [1 0"},
		{"words alone", "a;b\n" + thrice("#f;New York\nv;Rome\n"), mixed, "[a b] [[#f v] [New York Rome]] [0 0 1 1"},
		{"words with no names", thrice("u,p\nv,q\nu,q\n"), mixed, "[] [[u v] [q p]] [0 1 1 0"},
		{"a name that is a level", "a,b\n" + thrice("a,p\nv,q\na,q\n"), mixed, "[a b] [[a v] [q p]] [0 1 1 0"},
		{"one column of words", "c\n" + thrice("u\nv\n"), mixed, "[c] [[u v]] [0 1"},
		{"numbers above gaps", "1.5,2\n" + thrice("NA,NA\n"), mixed, "[] [] [1.5 2 NaN NaN"},
		{"no-break spaces", "x,c\n" + thrice("1,a b\n2,a\u00a0b\n"), mixed, "[x c] [[] [a b]] [1 0 2 0"},
		{"forced", "x,zip\n1,01\n2,7\n3,7.0\n", Options{Categorical: []string{"zip"}}, "[x zip] [[] [7 01]] [1 1 2 0 3 0"},
		{"postcodes", "hour,zip\n" + thrice("01,02139\n12,10001\n12,02139\n"), mixed, "[hour zip] [[] [02139 10001]] [1 0 12 1"},
		{"late numbers", "x,y\n1,None\n" + strings.Repeat("1,\n", 40000) + "2,3.5\n", mixed, "[x y] [] [1 NaN 1 NaN"},
		{"late labels", "x,y\n" + strings.Repeat("1,\n", 40000) + thrice("2,a\n"), mixed, "[x y] [[] [a]] [1 NaN"},
		{"empty column", "x,y,z\n1,,NA\n2,,NA\n", mixed, "[x] [] [1 2]"},
		{"codes", "x,y\n-999.0,ERR\n2,ERR\n1e300,4\n", Options{Gaps: true, Missing: []string{"-999", "ERR", "1e300"}}, "[x y] [] [NaN NaN 2 NaN NaN 4]"},
		{"codes in a .npy", npyFile("<f4", "False", "3,", []float32{-99.9, 1, float32(math.NaN())}), Options{Gaps: true, Missing: []string{"-99.9"}}, "[] [] [NaN 1 NaN]"},
		{"skipping", "x,c,note\n1,,p\n,a,q\n" + thrice("2,a,\n"), Options{Gaps: true, Categories: true, SkipIncomplete: true}, "[x c] [[] [a]] [2 0 2 0 2 0]"},
		{"known levels", "c,x\n,\nb,1\nnew,2\n,\n", Options{Gaps: true, Names: []string{"x", "c"}, Levels: [][]string{nil, {"a", "b"}}}, "[x c] [[] [a b]] [NaN NaN 1 1 2 -1 NaN NaN]"},
		{"known levels by position", "r1,b,1\nr2,a,2\n", Options{Width: 2, Levels: [][]string{{"a", "b"}, nil}}, "[] [[a b] []] [1 1 0 2]"},
	} {
		_, table, err := load(c.text, c.options)
		if err != nil {
			t.Errorf("%s: %v", c.kind, err)
		} else if got := fmt.Sprint(table.Names, table.Levels, table.Values); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %.100s, want %s", c.kind, got, c.want)
		}
	}
}

func TestTextThatIsNoCategory(t *testing.T) {
	text := "x,id,visitor,day,c\n" + repeat(100_000, func(i int) string {
		return fmt.Sprintf("%d,u%d,v%d,2024-01-%02d,k%d", i%7, i, i/4, 1+i%28, i%40)
	})
	_, table := mustLoad(t, text, mixed)
	want := `[x c] [f: left out as ids or free text: column 2 ("id"), column 3 ("visitor") f: left out as dates or times: column 4 ("day")]`
	if got := fmt.Sprint(table.Names, table.Notes); got != want {
		t.Errorf("got %s", got)
	}
	_, table = mustLoad(t, "x,who\n"+repeat(400, func(i int) string { return fmt.Sprintf("%d,p%d", i%7, i/4) }), mixed)
	if table.Width != 1 {
		t.Error("an id that repeats four times is a category")
	}
	_, _, err := load(text, Options{Categorical: []string{"id"}})
	wantError(t, err, "cannot be a category")
}

func TestFaultsAmongCategories(t *testing.T) {
	for text, want := range map[string]string{
		"x,y\n1,2\n3,oops\n5,6\n7,8\n":                                 `line 3, column 2 ("y"): "oops" is not a number`,
		"x,y\n" + strings.Repeat("1,\n", 40000) + "1,oops\n1,2\n1,3\n": `line 40002, column 2 ("y"): "oops" is not a number`,
		"x,y\n1,2\n3,Inf\n":                                            `the value is "Inf"`,
		"x,y\n1,2\n3,4\n" + strings.Repeat("a footnote\n", 9):          "line 4",
		npyFile("<f8", "False", "1, 1, 2", []float64{1, math.NaN()}):   "row 1, column 2: the value is NaN",
		"x,y\n1,2\n3\n": "the row ends after 1 of 2 cells",
		strings.Repeat("1 3:1 11:1\n-1 5:1 7:1\n", 20): "2 columns are text",
	} {
		_, _, err := load(text, mixed)
		wantError(t, err, want)
	}
}

func TestLevelsReadBack(t *testing.T) {
	levels := [][]string{{"=1+1", "'=a", "-", "-5", `5" pipe`, "a,b", "#1", "two\nlines", "@x", "None"}}
	values := []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	text := encode(t, Layout{Width: 1, Names: []string{"c"}, Levels: levels}, values)
	if !strings.HasPrefix(text, "c\n'=1+1\n''=a\n'-\n-5\n") {
		t.Errorf("wrote %q", text)
	}
	if _, table := mustLoad(t, text, Options{Names: []string{"c"}, Levels: levels}); fmt.Sprint(table.Values) != fmt.Sprint(values) {
		t.Errorf("read %v from %q", table.Values, text)
	}
}

func TestKnownLevelsAllocateNothing(t *testing.T) {
	text := "x,c\n" + strings.Repeat("1.5,a\n,\"5\"\" pipe\"\nNA,new\n-999,\n", 20000)
	r, err := Open(strings.NewReader(text), "f", Options{Gaps: true, Missing: []string{"-999"}, Names: []string{"x", "c"}, Levels: [][]string{nil, {"a", `5" pipe`}}})
	if err != nil {
		t.Fatal(err)
	}
	if n := testing.AllocsPerRun(1000, func() { r.Next(); r.Next(); r.Next(); r.Next() }); n > 0 {
		t.Errorf("%g allocations for four rows", n)
	}
}

func TestPipeOfLevelsStartsAtOnce(t *testing.T) {
	pipe := io.MultiReader(strings.NewReader("x,y,c\n1,,new\n"), iotest.ErrReader(errors.New("waited for more")))
	r, err := Open(pipe, "f", Options{Gaps: true, Names: []string{"x", "y", "c"}, Levels: [][]string{nil, nil, {"a"}}})
	if err != nil || !r.Next() {
		t.Fatal(err)
	}
	if row, err := r.Row(); fmt.Sprint(row) != "[1 NaN -1]" {
		t.Error(row, err)
	}
}

func TestFill(t *testing.T) {
	r, err := Open(strings.NewReader("c;id;x\nnew;007;1,50\n;a,b;NA\n"), "f", Options{Gaps: true, Names: []string{"x", "c"}, Levels: [][]string{nil, {"a"}}})
	if err != nil {
		t.Fatal(err)
	}
	var (
		out   bytes.Buffer
		chunk Chunk
		block Block
	)
	w, _ := NewWriter(&out, Layout{Width: 2, Levels: r.Levels, Fill: r})
	r.Cut(&chunk, 0)
	if err := r.Parse(&chunk); err != nil {
		t.Fatal(err)
	}
	w.Encode(&block, 0, []float64{9, 0, 2.5, 0}, &chunk)
	if w.Write(&block); out.String() != "c,id,x\nnew,007,1.50\na,\"a,b\",2.5\n" {
		t.Errorf("wrote %q", &out)
	}
}
