package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func load(text string, options Options) (*Reader, *Table, error) {
	r, err := Open(strings.NewReader(text), "f", options)
	if err != nil {
		return nil, nil, err
	}
	table, err := r.ReadAll()
	return r, table, err
}

func mustLoad(t *testing.T, text string, options Options) (*Reader, *Table) {
	t.Helper()
	r, table, err := load(text, options)
	if err != nil {
		t.Fatal(err)
	}
	return r, table
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

// Every file holds the same three rows.
func TestKindsOfText(t *testing.T) {
	const rows = "1.5,-2\n3,0.25\n-5,600\n"
	want := []float64{1.5, -2, 3, 0.25, -5, 600}
	for _, c := range []struct{ kind, text, names, note string }{
		{"plain", "x,y\n" + rows, "x y", ""},
		{"no header", rows, "", ""},
		{"semicolons", "x;y\n1.5;-2\n3;0.25\n-5;600\n", "x y", ""},
		{"decimal commas", "x;y\n1,5;-2\n3;0,25\n-5;6,0E+02\n", "x y", ""},
		{"decimal commas, no header", "1,5;-2\n3;0,25\n-5;600\n", "", ""},
		{"decimal commas and tabs", "x\ty\n1,5\t-2\n3\t0,25\n-5\t600\n", "x y", ""},
		{"quoted decimal commas", "x,y\n\"1,5\",-2\n3,\"0,25\"\n-5,600\n", "x y", ""},
		{"bars", "x|y\n1.5|-2\n3|0.25\n-5|600\n", "x y", ""},
		{"spaces", "   x    y\n 1.5   -2 \n   3\t0.25\n  -5  600\n", "x y", ""},
		{"quoted and padded", "\"x\", \"y\"\n\"1.5\" , \" -2 \"\n  3,0.25  \n-5,\t+600\n", "x y", ""},
		{"other spellings", "x,y\n15e-1,−2\n3.,.25\n-5,6.0D+02\n", "x y", ""},
		{"CRLF, no last newline", "x,y\r\n1.5,-2\r\n3,0.25\r\n-5,600", "x y", ""},
		{"CR", "x,y\r1.5,-2\r3,0.25\r-5,600\r", "x y", ""},
		{"lines to skip", "# a 5\" disc\n\nx,y\n,\n1.5,-2\n  \n# 7,8\n#7\n3,0.25\n,,,\n-5,600\n\n", "x y", "skipped 4 lines among the rows, from line 6 on"},
		{"sep=", "sep=;\nx;y\n1,5;-2\n3;0,25\n-5;600\n", "x y", ""},
		{"title", "Run 7, on 2 May\nx,y\n" + rows, "x y", "line 1 is skipped"},
		{"padded title", "Results,\nRate,100\n,\nx,y\n" + rows, "x y", "lines 1 to 2 are skipped"},
		{"title, no header", "My results\n" + rows, "", "line 1 is skipped"},
		{"units", "x,y\n[m],[s]\n" + rows, "x y", "line 2 is skipped as units"},
		{"bare units", "x,y\nkg,m/s\n" + rows, "x y", "line 2 is skipped as units"},
		{"a label that is not a total", "tag,x,y\nTotal,1.5,-2\nb,3,0.25\nTotal,-5,600\n", "x y", "text: column 1"},
		{"trailing separator", "x,y,\n1.5,-2,\n3,0.25,\n-5,600,\n", "x y", ""},
		{"trailing separator in rows", "x,y\n1.5,-2,\n3,0.25,\n-5,600,\n", "x y", ""},
		{"trailing separator, no header", "1.5,-2,\n3,0.25,\n-5,600,\n", "", ""},
		{"byte-order mark", "\uFEFF" + rows, "", ""},
		{"accents and stray bytes", "é,\xe9t\n" + rows, "é \uFFFDt", "save the file as UTF-8"},
		{"repeated name", "x,x\n" + rows, "x x.1", "renamed"},
		{"savetxt", "# x y\n1.5 -2\n3 0.25\n-5 600\n", "x y", "comment above line 2"},
		{"pandas index", ",x,y\n0,1.5,-2\n1,3,0.25\n2,-5,600\n", "x y", "index: column 1"},
		{"pandas index, saved twice", ",Unnamed: 0,x,y\n0,7,1.5,-2\n1,4,3,0.25\n2,9,-5,600\n", "x y", "index: column 1, column 2"},
		{"pandas index, numbers as names", ",0,1\n9,1.5,-2\n4,3,0.25\n7,-5,600\n", "0 1", "index: column 1"},
		{"pandas index, fractions as names", ",0.5,7.5\n0,1.5,-2\n1,3,0.25\n2,-5,600\n", "0.5 7.5", "index: column 1"},
		{"pandas default names", "0,1\n1.5,-2.0\n3.0,0.25\n-5.0,600.0\n", "0 1", "line 1 is read as column names"},
		{"years as names", "land,2019,2020\nFR,1.5,-2.0\nDE,3.0,0.25\nIT,-5.0,600.0\n", "2019 2020", `text: column 1 ("land")`},
		{"write.csv", "\"\",\"x\",\"y\"\n\"1\",1.5,-2\n\"2\",3,0.25\n\"3\",-5,600\n", "x y", "index: column 1"},
		{"write.table", "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3 0.25\n\"3\" -5 600\n", "x y", "index: column 1"},
		{"labels and dates", "day,x,who,y\n01.02.2024,1.5,\"a,\n\"\"b\",-2\n2024-02-02 10:00,3,5\" pipe,0.25\n3 Feb 2024,-5,,600\n", "x y", `text: column 1 ("day"), column 3 ("who")`},
		{"labels, no header", "a,1.5,-2\nb,3,0.25\nc,-5,600\n", "", "text: column 1"},
		{"labels with #", "tag,x,y\n#a,1.5,-2\n# b,3,0.25\n# c, d, e\nd,-5,600\n", "x y", "skipped 1 line among the rows, line 4"},
		{"ids with #", "id,x,y\n#1001,1.5,-2\n#1002,3,0.25\n#1003,-5,600\n", "x y", "text: column 1"},
		{"ids with #, no header", "#1001,1.5,-2\n#1002,3,0.25\n#1003,-5,600\n", "", "text: column 1"},
		{"a name with #", "# of units,y\n" + rows, "# of units y", "comment above line 2"},
		{"prose in a comment", "# made by Ann, in May\n" + rows, "", ""},
		{"settings in comments", "# rate,100\n# gain,2\n" + rows, "", ""},
		{"logger", "TOA5,Ridge,CR1000,1234,Std.32\nTIMESTAMP,x,y\nTS,Volts,Deg C\n,Avg,Smp\n2024-01-01,1.5,-2\n2024-01-02,3,0.25\n2024-01-03,-5,600\n", "x y", "lines 3 to 4 are skipped as units"},
		{"logger, lines of one width", "Ridge,North\nx,y\nfathoms,stone\nAvg,Avg\n" + rows, "x y", "lines 3 to 4 are skipped as units"},
		{"joined files", "\uFEFFx,y\nkg,m\n1.5,-2\n\uFEFFx,y\nkg,m\n3,0.25\nx,y\r\nkg,m\r\n-5,600\n", "x y", "skipped 4 lines"},
		{"joined files, no header", "\uFEFF1.5,-2\n\uFEFF3,0.25\n-5,600\n", "", ""},
		{"three decimals", "x;y\n1,500;-2,000\n3,000;0,250\n-5;600\n", "x y", ""},
		{"empty column", "x,memo,y\n1.5,,-2\n3,,0.25\n-5,,600\n", "x y", `empty: column 2 ("memo")`},
	} {
		t.Run(c.kind, func(t *testing.T) {
			r, table := mustLoad(t, c.text, Options{})
			if !slices.Equal(table.Values, want) || strings.Join(r.Names, " ") != c.names {
				t.Errorf("got %q %v", r.Names, table.Values)
			}
			if notes := fmt.Sprint(r.Notes); !strings.Contains(notes, c.note) || c.note == "" && r.Notes != nil {
				t.Errorf("got notes %q, want %q", notes, c.note)
			}
			// A model of the table gets the same rows from a pipe, however the bytes arrive.
			for _, src := range []io.Reader{strings.NewReader(c.text), iotest.OneByteReader(strings.NewReader(c.text))} {
				piped, err := Open(src, "f", Options{Names: r.Names, Width: r.Width})
				if err == nil {
					table, err = piped.ReadAll()
				}
				if err != nil || !slices.Equal(table.Values, want) {
					t.Errorf("from a pipe: got %v, %v", table, err)
				}
			}
		})
	}
}

func TestFaultyText(t *testing.T) {
	long := "x,y\n" + strings.Repeat("1.5,2.5\n", 30000)
	for _, c := range []struct {
		text, message string
		incomplete    bool
	}{
		{"x,y\n1,2\n3,\n", `f, line 3, column 2 ("y"): the cell is empty`, true},
		{"x,y\nNA,NA\n3,4\n", `line 2, column 1 ("x"): if this line gives units, delete it; otherwise the value is "NA"`, true},
		{",x\n0,1\n1,2\nTotal,3\n\n", `line 4: the last row is labelled "total"`, false},
		{long + "Sum:,2\n", `line 30002, column 1 ("x"): the row is labelled "sum"`, false},
		{"nan,2\n3,4\n", `line 1, column 1: the value is "nan"`, true},
		{"x,y\n1,2\n3,-Inf\n", `line 3, column 2`, true},
		{"x,y\n1,2\n#N/A,4\n", `line 3, column 1`, true},
		{"x\n1\n\"\"\n", `line 3, column 1`, true},
		{"x,y\n1\n3,4\n5,6\n", `line 2, column 2 ("y"): the row ends after 1 of 2`, true},
		{"id,x,y\na\nb,3,4\n", `line 2, column 2`, true},
		{"x,y\n1,2\n3,4,5\n6,7\n", "line 3, column 3: the row goes on", false},
		{"x,y\n1,5,2,5\n3,5,4,5\n", "line 2, column 3", false},
		{"x\n1,5\n2,25\n", "sep=;", false},
		{"x,y\n1,2\n3,4o\n", `line 3, column 2 ("y"): "4o" is not a number`, false},
		{"x,y\n1,oops\n3,4\n", `line 2, column 2`, false},
		{"1,oops\n3,4\n5,6\n", `line 1, column 2`, false},
		{"x\n1.2.3\n4\n", `line 2, column 1`, false},
		{"x,y\n1,2\n,4o\n", `line 3, column 2`, false},
		{"x,y\n1,2\n3,0x1p2\n", `line 3, column 2`, false},
		{"x,y\n1,2\n3,1e200\n", `line 3, column 2 ("y"): 1e200 is beyond`, false},
		{"x,y\n1,2\n3,1e999\n", `1e999 is beyond`, false},
		{"x,y\n1,\"1,234\"\n3,\"5,678\"\n", "thousands separator", false},
		{"x;y\n1,5;1.234\n3;5\n", "thousands separator", false},
		{"x,y\n1,12%\n3,$5\n", `line 2, column 2 ("y"): "12%" is not a plain number`, false},
		{"x,y\n1,2\n\"3,4\n5,6\n", "line 3, column 1 (\"x\"): a quote is not closed", false},
		{long + "1,two\n", "line 30002, column 2", false},
		{"x,y\n" + strings.Repeat("1.5,\n", 30000) + "1,2\n", "line 30002, column 2", false},
		{"\xff\xfex\x00,\x00", "save it as UTF-8", false},
		{"x,y\n1,2\n#SPILL!,4\n", `line 3, column 1 ("x"): the value is "#SPILL!"`, true},
		{"x,y\n1,2\n#7,4\n", `line 3, column 1 ("x"): "#7" is not a number`, false},
		{"x;y\n1,234;5\n987;6\n", "thousands separator", false},
		{"x;y\n987;5\n1.234;6\n", "thousands separator", false},
		{"x;y\n" + strings.Repeat("987;5\n", 30000) + "1.234;6\n", "thousands separator", false},
		{"20,13\n19,05\n", `"20,13" on line 1 may be two numbers or one`, false},
		{"tag,x\na,1\nb,2\nSubtotal A,3\nc,4\n", `line 4, column 1 ("tag"): the row is labelled "Subtotal A"`, false},
		{"1 1:0.5 2:0.25\n0 1:0.75 2:1\n", "2 columns are text and only 1 can be used", false},
		{"PK\x03\x04", ".xlsx", false},
		{"", "empty", false},
		{"x,y\n", "no rows", false},
		{"x,y\na,b\n", "no rows of numbers", false},
	} {
		_, _, err := load(c.text, Options{})
		wantError(t, err, c.message)
		if e, ok := errors.AsType[*Error](err); !ok || e.Kind == ErrRead || e.Name != "f" {
			t.Errorf("%v: got %#v, want an Error about the text", c.message, err)
		}
		if errors.Is(err, ErrIncomplete) != c.incomplete {
			t.Errorf("%v: wrong as to ErrIncomplete", err)
		}
		if _, table, err := load(c.text, Options{SkipIncomplete: true}); (err == nil && table.Skipped == 1) != c.incomplete {
			t.Errorf("%.40q with SkipIncomplete: got %v", c.text, err)
		}
	}
}

func TestLimits(t *testing.T) {
	_, _, err := load(strings.Repeat("1", MaxLine+1<<20), Options{})
	wantError(t, err, "longer than the limit")
	_, _, err = load(strings.Repeat("1.5\n", 30000)+strings.Repeat("1", MaxLine+1<<20), Options{})
	wantError(t, err, "line 30001: a line is longer than the limit")
	_, _, err = load(strings.Repeat("1,", MaxColumns)+"1\n", Options{})
	wantError(t, err, "limit of 500000 columns")
}

func TestChoosingColumns(t *testing.T) {
	const text = "a,tag,b,c\n1,u,2,3\n"
	list := strings.Fields
	for _, c := range []struct {
		text    string
		options Options
		want    string // values, weights and carried names, or part of an error
	}{
		{text, Options{Columns: list("c 1")}, "[3 1] [] [tag b]"},
		{text, Options{Ignore: list("b")}, "[1 3] [] [tag b]"},
		{text, Options{Weights: "b"}, "[1 3] [2] [tag b]"},
		{text, Options{Names: list("c a")}, "[3 1] [] [tag b]"},
		{text, Options{Names: list("c a"), Columns: list("a c")}, "[3 1] [] [tag b]"},
		{text, Options{Names: list("p q"), Columns: list("b a")}, "[2 1] [] [tag c]"},
		{text, Options{Names: list("x1 x2 x3")}, "[1 2 3] [] [tag]"},
		{"u,1,2\n", Options{Names: list("p q")}, "[1 2] [] [column1]"},
		{"a,b\n1,True\n", Options{Columns: list("a b")}, "[1 1] [] []"},
		{"a,b\n1,True\n2,FALSE\n", Options{}, "[1 1 2 0] [] []"},
		{"room,mean load\nHall 2,4\nHall 3,7\n", Options{}, "[4 7] [] [room]"},
		{"a,b\nTrue,false\n", Options{}, "[1 0] [] []"},
		{"true,guess\n1,2\n", Options{Names: list("guess true")}, "[2 1] [] []"},
		{"\" A \",b\n1,2\n", Options{Names: list("B a")}, "[2 1] [] []"},
		{"\"1\",b\nu,3\n", Options{Names: list("b")}, "[3] [] [1]"},
		{"A,a\n1,2\n", Options{Names: list("a A")}, "[2 1] [] []"},
		{"a,b\nfathoms,stone\n1,2\n", Options{Names: list("b a")}, "[2 1] [] []"},
		{"Ab,aB\n1,2\n", Options{Names: list("ab")}, `no column is named "ab"`},
		{"a,b\n1,2\n", Options{Names: list("a A")}, `no column is named "A"`},
		{text, Options{Names: list("a z c")}, `no column is named "z"`},
		{text, Options{Names: list("p q")}, "wanted 2 (\"p\", \"q\") and found 3"},
		{text, Options{Names: list("a q"), Columns: list("b a")}, "in the place of"},
		{text, Options{Names: list("a b"), Ignore: list("b")}, `column 3 ("b") is needed`},
		{"0,1\n5,7\n", Options{Names: list("0 1")}, "[5 7] [] []"},
		{"a,b,x\nu,v,1\n", Options{Columns: list("x")}, "[1] [] [a b]"},
		{text, Options{Width: 2}, "the width is 3 where 2 is wanted"},
		{text, Options{Columns: list("z")}, `there is no column "z"`},
		{text, Options{Columns: list("tag")}, `"u" is not a number`},
		{text, Options{Columns: list("a"), Ignore: list("1")}, "given twice"},
		{text, Options{Ignore: list("a b c")}, "no column of numbers"},
		{"x,w\n1,2\n1,-2\n", Options{Weights: "w"}, `line 3, column 2 ("w"): the weight -2 is negative`},
		{"x,w\n1,0\n", Options{Weights: "w"}, "all zero"},
		{"x,y\n1,NA\n", Options{SkipIncomplete: true}, "none of the 1 rows"},
	} {
		r, table, err := load(c.text, c.options)
		if err != nil {
			wantError(t, err, c.want)
		} else if got := fmt.Sprint(table.Values, table.Weights, r.Carried); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.options, got, c.want)
		}
	}
}

func TestDoubts(t *testing.T) {
	for text, note := range map[string]string{
		"n,x\n1,4\n2,2\n3,7\n4,1\n":                 `column 1 ("n") looks like a row id`,
		"Date,x\n30001.5,4\n":                       `column 1 ("Date") looks like dates`,
		"n,x\n45301,4\n45292,2\n45310,7\n45292,1\n": `column 1 ("n") looks like dates`,
		"20,13\n19,5\n":                             "read as two numbers, though it may be one",
		"0,1\n5,7\n3,2\n":                           "may be the names that pandas gives",
		"0,1\n" + strings.Repeat("5,7\n3,2\n", 5):   "line 1 is read as column names",
		"x;y\n1,234;5\n2,345;6\n":                   "not a thousands separator",
		"ok,x\nTRUE,4\n":                            "read as 1 and 0",
		"n,x\n3,4\n2,2\n3,7\n4,-1\n12,12\n":         "line 6 is the sum of the rows above",
	} {
		if r, _ := mustLoad(t, text, Options{}); r.Width != 2 || len(r.Notes) != 1 || !strings.Contains(r.Notes[0].Text, note) {
			t.Errorf("%q: width %d, notes %q", text, r.Width, r.Notes)
		}
	}
}

// Each row holds its own line number, among lines that shift the count.
func TestLinesAcrossChunks(t *testing.T) {
	text, line, skipped := []byte("line,tag,w\n"), 2, int64(0)
	for i := range 40000 {
		switch {
		case i%1001 == 7:
			text, line = fmt.Appendf(text, "%d,\"a\n#b\n\",%[1]d\n\n", line), line+4
		case i%777 == 0:
			text, line, skipped = append(text, "NA,a,1\n"...), line+1, skipped+1
		default:
			text, line = fmt.Appendf(text, "%d,a,%[1]d\n", line), line+1
		}
	}
	r, err := Open(iotest.HalfReader(strings.NewReader(string(text))), "f", Options{Weights: "w", SkipIncomplete: true})
	if err != nil {
		t.Fatal(err)
	}
	table, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if table.Skipped != skipped || table.Rows != 40000-int(skipped) || !slices.Equal(table.Values, table.Weights) || len(table.runs) > 200 {
		t.Fatalf("%d rows in %d runs, %d skipped", table.Rows, len(table.runs), table.Skipped)
	}
	for i, x := range table.Values {
		if table.Line(i) != int64(x) {
			t.Fatalf("row %d is on line %v, not %d", i, x, table.Line(i))
		}
	}
}

func TestReadErrorIsNotAnEnd(t *testing.T) {
	broken := errors.New("broken")
	src := io.MultiReader(strings.NewReader(strings.Repeat("1.5,2.5\n", 30000)+"1.5,2"), iotest.ErrReader(broken))
	r, err := Open(src, "f", Options{})
	if err == nil {
		_, err = r.ReadAll()
	}
	if !errors.Is(err, broken) || !errors.Is(err, ErrRead) {
		t.Errorf("got %v", err)
	}
}
