package table

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/parallel"
)

// stream copies each row of r to dst layout.Repeat times.
func stream(dst io.Writer, r *Reader, layout Layout, maxRows int) error {
	layout.Width, layout.Names, layout.Carried, layout.Rows = r.Width, r.Names, r.Carried, r.Rows
	w, err := NewWriter(dst, layout)
	if err != nil {
		return err
	}
	type job struct {
		in      Chunk
		results []float64
		out     Block
	}
	err = parallel.Pipeline(
		func(j *job) (bool, error) { return r.Cut(&j.in, maxRows) },
		func(j *job) error {
			if err := r.Parse(&j.in); err != nil {
				return err
			}
			results := j.in.Values
			if layout.Repeat > 1 {
				j.results = j.results[:0]
				for row := range slices.Chunk(j.in.Values, r.Width) {
					j.results = append(j.results, slices.Repeat(row, layout.Repeat)...)
				}
				results = j.results
			}
			w.Encode(&j.out, j.in.First, results, &j.in)
			return nil
		},
		func(j *job) error { return w.Write(&j.out) })
	if err != nil {
		return err
	}
	return w.Finish()
}

func convert(dst io.Writer, text string, layout Layout) error {
	r, err := Open(strings.NewReader(text), "f", Options{SkipIncomplete: true})
	if err != nil {
		return err
	}
	return stream(dst, r, layout, 2)
}

func encode(t testing.TB, layout Layout, values []float64) string {
	var file bytes.Buffer
	layout.Rows = int64(len(values) / layout.Width)
	w, err := NewWriter(&file, layout)
	if err != nil {
		t.Fatal(err)
	}
	var b Block
	w.Encode(&b, 0, values, nil)
	if err := errors.Join(w.Write(&b), w.Finish()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestWritingCSV(t *testing.T) {
	leading := []Leading{{"t", func(row int64, k int) float64 { return float64(row)*1e6 + float64(k) }}}
	for _, c := range []struct {
		in     string
		layout Layout
		want   string
	}{
		{"1,2\nNA,3\n1e-7,1e16\n", Layout{}, "x1,x2\n1,2\n\"\",\n1e-07,10000000000000000\n"},
		{",=x,@tag\n-1,1,=1+1\n5,2,\"a,\"\"b\"\n6,,#c\n", Layout{}, ",'@tag,\"'=x\"\n-1,'=1+1,1\n5,\"a,\"\"b\",2\n6,\"#c\",\n"},
		{"t;x\na;1,5\nb;NA\nc;3\n", Layout{Repeat: 2, Leading: leading},
			"t,t.1,x\n0,a,1.5\n1,a,1.5\n1000000,b,\n1000001,b,\n2000000,c,3\n2000001,c,3\n"},
	} {
		var got strings.Builder
		if err := convert(&got, c.in, c.layout); err != nil || got.String() != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.in, got.String(), err, c.want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{0, 1, math.Copysign(0, -1), 5e-324, 1e150, -1e-4}
	for len(values) < 6000 {
		values = append(values, random.NormFloat64()*math.Pow(10, float64(random.IntN(60)-30)))
	}
	sameBits := func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) }
	for _, names := range [][]string{
		{"x"}, {"7"}, {"NA"}, {"two words"}, {"sep=;"}, {"0", "1"}, {"2.5", "x"}, {"#a", "b\nc"}, {"1,5", "2"},
		{"=a", "'=a", "'a"}, {"-1", "+b", " c "}, {"a;b", "c\"d", "é\tf"},
	} {
		for _, format := range []Format{CSV, NPY} {
			r, table, err := load(encode(t, Layout{Format: format, Width: len(names), Names: names}, values), Options{})
			if err != nil || !slices.EqualFunc(table.Values, values, sameBits) || format == CSV && !slices.Equal(r.Names, names) {
				t.Errorf("format %d, names %q: not read back; error %v", format, names, err)
			}
		}
	}
}

func TestNPYOfUnknownLength(t *testing.T) {
	const text = "1,2\nNA,4\n5,6\n"
	if err := convert(io.Discard, text, Layout{Format: NPY}); err != ErrRowCount {
		t.Errorf("with no Seek: got %v", err)
	}
	nan := math.NaN()
	data := string(appendFloats(nil, []float64{1, 2, 1, 2, nan, nan, nan, nan, 5, 6, 5, 6}))
	for want, shape := range map[string][]int{"(3, 2, 2)": {2, 2}, "(6, 2)": nil, "(12,)": {}} {
		file, err := os.Create(filepath.Join(t.TempDir(), "a.npy"))
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(convert(file, text, Layout{Format: NPY, Repeat: 2, Shape: shape}), file.Close()); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(file.Name())
		if header, ok := strings.CutSuffix(string(got), data); !ok || len(header)%64 != 0 || !strings.Contains(header, want) {
			t.Errorf("shape %s: got %q", want, got)
		}
	}
}

func TestChunksReuseTheirBuffers(t *testing.T) {
	text := "tag,x\n" + strings.Repeat("a,1.5\n", 20000)
	r, err := Open(strings.NewReader(text), "f", Options{Size: int64(len(text))})
	if err != nil {
		t.Fatal(err)
	}
	w, _ := NewWriter(io.Discard, Layout{Width: 1, Carried: r.Carried})
	var c Chunk
	var b Block
	allocations := testing.AllocsPerRun(20, func() {
		if _, err := r.Cut(&c, 500); errors.Join(err, r.Parse(&c)) != nil || c.Rows != 500 {
			t.Fatal("no chunk of 500 rows")
		}
		w.Encode(&b, c.First, c.Values, &c)
	})
	if allocations > 0 {
		t.Errorf("%v allocations for each chunk", allocations)
	}
}
