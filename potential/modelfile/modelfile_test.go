package modelfile_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/modelfile"
	"github.com/sbridge/sbridge/rng"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func stored(name string) string {
	return strings.ReplaceAll(string(must(os.ReadFile("../../testdata/"+name))), "\r\n", "\n")
}

var diagonalFile, fullFile = stored("model-v1.json"), stored("model-v1-full.json")

func asVersion2(text string) string { return strings.Replace(text, `"version": 1`, `"version": 2`, 1) }

func read(text string) (*potential.Model, error) { return modelfile.Read(strings.NewReader(text)) }

func written(t testing.TB, m *potential.Model) string {
	t.Helper()
	var text strings.Builder
	if err := modelfile.Write(&text, m); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// contents is all that a model is made of.
type contents struct {
	Columns []string
	Shape   []int
	Frame   potential.Frame
	Process ou.Process
	Source  potential.Source
	Mixture potential.Mixture
	Fit     *potential.Record
}

func contentsOf(m *potential.Model) contents {
	return contents{m.Columns, m.Shape, m.Frame(), m.Bridge().Process(), m.Source(), m.Bridge().Mixture(), m.Fit}
}

func (c contents) model() *potential.Model {
	m := must(potential.NewModel(c.Frame, must(potential.NewBridge(c.Process, c.Mixture)), c.Source))
	m.Columns, m.Shape, m.Fit = c.Columns, c.Shape, c.Fit
	return m
}

func TestVersion1FilesOpenWhole(t *testing.T) {
	v := func(x ...float64) []float64 { return x }
	square := func(x ...float64) linalg.Square { return linalg.Square{N: 2, Data: x} }
	for text, want := range map[string]contents{
		diagonalFile: {
			Columns: []string{"x", "y"},
			Frame:   potential.Frame{Center: v(10, -2), Scale: v(2, 0.5)},
			Process: ou.Process{B: 1, M: v(0, 0.25), Sigma: square(1.5, 2), T: 2},
			Mixture: potential.Mixture{
				{LogWeight: -0.4, Mean: v(-1, 0.5), Covariance: square(0.2, 0.3)},
				{LogWeight: -1.1, Mean: v(1.4, -0.75), Covariance: square(0.35, 0.1)},
			},
		},
		fullFile: {
			Shape:   []int{2, 2},
			Frame:   potential.Frame{Center: v(1, 2, 3, 4), Scale: v(2, 2, 2, 2), Basis: linalg.View(v(0.5, 0.5, 0.5, 0.5, 1, -1, 0, 0), 4), Residual: 0.01},
			Process: ou.Process{B: 0.5, M: v(0.1, -0.2), Sigma: square(2, 0.5, 0.5, 1), T: 30},
			Mixture: potential.Mixture{
				{LogWeight: 0, Mean: v(-1, 0), Covariance: square(0.3, 0.1, 0.1, 0.2)},
				{LogWeight: -0.5, Mean: v(1, 0.5), Covariance: square(0.25, -0.05, -0.05, 0.4)},
			},
			Fit: &potential.Record{
				Rows: 400, Objective: "likelihood", Loss: 3.25, Iterations: 17, Converged: true, Stop: "the gradient vanished", HeldOutLoss: new(3.5),
				HeldOut: &potential.Quantiles{Probabilities: v(0.01, 0.1, 0.5, 0.99), Scores: v(-8, -5.5, -3.25, -1.75)},
			},
		},
	} {
		var compact, spread bytes.Buffer
		if err := errors.Join(json.Compact(&compact, []byte(text)), json.Indent(&spread, []byte(text), "", "\t")); err != nil {
			t.Fatal(err)
		}
		for _, form := range []string{text, compact.String(), "\uFEFF" + strings.ReplaceAll(spread.String(), "\n", "\r\n")} {
			if got := contentsOf(must(modelfile.Read(iotest.OneByteReader(strings.NewReader(form))))); !reflect.DeepEqual(got, want) {
				t.Errorf("read\n%+v\nwant\n%+v", got, want)
			}
		}
		if got := written(t, want.model()); got != asVersion2(text) {
			t.Errorf("wrote\n%s\nwant\n%s", got, text)
		}
	}
}

// The values are those of the release that wrote version 1.
func TestVersion1FilesGiveTheSameScoresAndMeans(t *testing.T) {
	for text, c := range map[string]struct{ rows, scores, means []float64 }{
		diagonalFile: {
			[]float64{10, -2, 7.5, -1.5}, []float64{-3.7354436390376664, -1.4425186522626252},
			[]float64{9.638746025095163, -1.9673714930769746, 8.8607575008186, -1.8624248501901295},
		},
		fullFile: {
			[]float64{3, 2, 4, 5.2}, []float64{-2.3781019273318984},
			[]float64{1.1326223459641558, 1.3775406753970607, 2.755081510680608, 3.755081510680608},
		},
	} {
		m, scores, got := must(read(text)), make([]potential.Score, len(c.scores)), make([]float64, len(c.rows))
		if err := errors.Join(m.Score(scores, c.rows), m.Mean(got, c.rows, 1)); err != nil {
			t.Fatal(err)
		}
		for _, s := range scores {
			got = append(got, s.LogDensity)
		}
		if want := append(c.means, c.scores...); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// randomContents returns a model whose numbers need all their digits.
func randomContents(d, k int, full bool) contents {
	random := rng.New(3).Rand()
	vector := func() []float64 {
		x := make([]float64, d)
		for i := range x {
			x[i] = math.Exp(random.NormFloat64())
		}
		return x
	}
	covariance := func() linalg.Square {
		if lean := vector(); full {
			return linalg.Diagonal(vector()).Full().AddOuter(0.3, lean, lean)
		}
		return linalg.Diagonal(vector())
	}
	c := contents{
		Frame:   potential.Frame{Center: linalg.Scale(-1e22, vector()), Scale: linalg.Scale(1e21, vector())},
		Process: ou.Process{B: random.Float64(), M: linalg.Scale(1e-30, vector()), Sigma: covariance(), T: 1 + random.Float64()},
		Source:  potential.SampledStart,
		Fit:     &potential.Record{Rows: 5, SourceRows: 7, Objective: "coupling", Loss: -random.Float64(), Stop: `[1, "\`},
	}
	for range k {
		c.Mixture = append(c.Mixture, potential.Component{LogWeight: random.NormFloat64(), Mean: vector(), Covariance: covariance()})
	}
	return c
}

func TestSavedModelGivesTheSameBits(t *testing.T) {
	for _, full := range []bool{false, true} {
		c := randomContents(3, 40, full)
		c.Columns = []string{`"[1, 2]`, `größe\`, "<b>\n"}
		before := c.model()
		after := must(read(written(t, before)))
		if got := contentsOf(after); !reflect.DeepEqual(got, c) {
			t.Errorf("read\n%+v\nwant\n%+v", got, c)
		}
		var ends [2][3]float64
		for i, m := range []*potential.Model{before, after} {
			if err := m.Transport(ends[i][:], c.Frame.Center, rng.New(1)); err != nil {
				t.Fatal(err)
			}
		}
		if ends[0] != ends[1] {
			t.Errorf("the saved model draws %v, and the one in memory %v", ends[1], ends[0])
		}
	}
}

func TestEditedFilesAreRefused(t *testing.T) {
	const variances = ",\n    \"variances\": [\n      [0.2, 0.3],\n      [0.35, 0.1]\n    ]"
	for file, edits := range map[string][]struct{ old, new, want string }{
		diagonalFile: {
			{"[0.35, 0.1]", "[0.35, -0.1]", "mixture.variances[1]: entry 2 is -0.1"},
			{"[0.35, 0.1]", "[0.35]", "mixture.variances[1]: has 1 entries, not 2"},
			{"[0.35, 0.1]", "[]", "mixture.variances[1]: is empty"},
			{"[0.35, 0.1]", "[[0.35, 0], [0, 0.1]]", "mixture.variances[1][0]: is not a number"},
			{"[-1, 0.5],", "", "mixture.means: has 1 entries, not 2"},
			{"[-1, 0.5]", "null", "mixture.means[0]: is null"},
			{"[-1, 0.5]", "[null, 0.5]", "mixture.means[0][0]: is null"},
			{"[-1, 0.5]", "[-1, null]", "mixture.means[0][1]: is null"},
			{"[-1, 0.5]", "[-1, NaN]", "mixture.means[0][1]: line 19 is not valid JSON"},
			{"[-1, 0.5]", "[-1, 0x1p3]", "mixture.means[0][2]: line 19 is not valid JSON"},
			{"[-1, 0.5]", "[-1, +1]", "mixture.means[0][1]: line 19 is not valid JSON"},
			{"[-1, 0.5]", "[-1, 1e999]", "mixture.means[0][1]: line 19 is not valid JSON: the number 1e999 is too large"},
			{"[-1, 0.5]", "[-1, 0.5,]", "mixture.means[0][2]: line 19"},
			{"[-1, 0.5]", "[-1 0.5]", "mixture.means[0][1]: line 19"},
			{"[-0.4, -1.1]", "[]", "mixture.log_weights: is empty"},
			{variances, "", "mixture: must have one of variances and covariances"},
			{variances, variances + `, "covariances": [[[1]]]`, "mixture: must have one of"},
			{`"b": 1,`, "", "process.b: is missing"},
			{`"b": 1`, `"b": null`, "process.b: is null"},
			{`"b": 1`, `"b": "1"`, "process.b: is not a number"},
			{`"b": 1`, `"b": 1e999`, "process.b: line 10"},
			{`"T": 2`, `"T": 0`, "process: the horizon T is 0"},
			{`"T": 2`, `"t": 2`, `process."t": is not a field`},
			{"[1.5, 2]", "[1.5, 0]", "process.sigma: entry 2 is 0"},
			{"[1.5, 2]", "[1.5, 0, 0, 2]", "process.sigma: has 4 entries"},
			{"[0, 0.25]", "0", "process.m: is not an array"},
			{"[2, 0.5]", "[2, -0.5]", "frame.scale: entry 2"},
			{"[2, 0.5]", `[2, 0.5], "residual": 1`, "frame: the frame has a residual but no basis"},
			{`"normal"`, `"uniform"`, `source: is "uniform"`},
			{`"source": "normal",`, "", "source: is missing"},
			{`"version": 1,`, `"version": 3, "layers": 3,`, "version: is 3"},
			{`"version": 1,`, "", "version: is missing"},
			{`"sbridge"`, `"other"`, "not a model file"},
			{`"x", "y"`, `"x"`, "columns: has 1 names"},
			{`"x", "y"`, `"x","x"`, `columns: has the name "x" twice`},
			{`"x", "y"`, `1,2`, "columns[0]: is not a string"},
			{"\n}\n", "\n}\n{}", "line 28 is not valid JSON"},
			{"\n}\n", "", "line 26 is not valid JSON"},
			{"[10, -2],", "[10,\n\n-2]", "line 9 is not valid JSON"},
			{diagonalFile, "", "not a model file"},
			{diagonalFile, "x,y\n1,2\n", "not a model file"},
		},
		kindsFile: {
			{`"step": 1`, `"stride": 1`, `kinds[2]."stride": is not a field`},
			{`"step": 1`, `"step": 0.3`, "kinds: column 3: the step is 0.3"},
			{`"low": 0`, `"low": null`, "kinds[2].low: is null"},
			{"    {},\n", "", "kinds: 2 of the 5 columns have a coordinate"},
			{"    {},\n", "{}, {},", "kinds: column 7: a relation needs"},
			{"Möller", "Müller", `kinds: column 2: levels: has the name "M\xfcller" twice`},
			{"Möller", "Łukasz", `kinds[1].levels[2]: "Łukasz" is not Latin-1`},
			{"[0.75, 0, 0.25]", "[0.75, 0, 0.5]", "kinds: column 2: row 1 of the probabilities"},
			{"[0.75, 0, 0.25],", "", "kinds: column 2: probabilities need"},
			{"[1, 5, 20]", "[1, 20, 5]", "kinds: column 4: a map needs"},
			{`"tolerance": 0.01`, `"tolerance": -1`, "kinds: column 6: a relation needs"},
			{`"T": 40`, `"T": 1`, "kinds: gaps, conditions, maps and categories need"},
			{`"normal"`, `"sample"`, "kinds: the model was fitted between two tables"},
			{`["-999"]`, "[-999]", "missing[0]: is not a string"},
			{`"gaps": 3`, `"gaps": 1`, "fit.detector: entry 3 of the ranks"},
			{"-9, -5,", "-5, -9,", "fit.detector: entry 3 of the ranks"},
		},
		bridgeFile: {
			{"[0.25]", "[0.25, 1]", "kinds: column 1: values need"},
			{"    {}\n", "{}, {}", "kinds: 3 of the 3 columns have a coordinate, where the frame has 2"},
		},
		fullFile: {
			{"[2, 2]", "[2,3]", "shape: [2 3] does not hold"},
			{"[2, 2]", "[-2,-2]", "shape[0]: -2 is not a count"},
			{"[2, 2]", "[1.6,2.5]", "shape[0]: 1.6 is not a count"},
			{"[1, -1, 0, 0]", "[1, -1, 0]", "frame.basis[1]: has 3 entries"},
			{"[1, -1, 0, 0]", "[1, 1, 0, 0]", "frame: row 2 of the basis"},
			{",\n    \"residual\": 0.01", "", "frame.residual: is missing"},
			{"[0.5, 1]\n", "[0.4, 1]", "process.sigma: is not symmetric"},
			{"[0.5, 1]\n", "[0.5, 0.1]", "sigma is not positive definite"},
			{"[0.1, 0.2]", "[0.2, 0.2]", "mixture.covariances[0]: is not symmetric"},
			{"[0.1, 0.2]", "[0.1]", "mixture.covariances[0][1]: has 1 entries"},
			{"[-0.05, 0.4]", "[-0.05, -0.4]", "component 2: a variance is not positive"},
			{`"rows": 400`, `"rows": null`, "fit.rows: is null"},
			{"-8, -5.5", "-5.5, -8", "fit.held_out: the held-out scores"},
		},
	} {
		for _, edit := range edits {
			_, err := read(strings.Replace(file, edit.old, edit.new, 1))
			if err == nil || !strings.Contains(err.Error(), edit.want) {
				t.Errorf("with %q for %q: got %v, want %q", edit.new, edit.old, err, edit.want)
			}
		}
	}
}

func TestEverySpellingOfJSONIsRead(t *testing.T) {
	text := strings.NewReplacer(`"version": 1`, `"\u0076ersion": 1.0`, "[2, 2]", "[ 2e0 ,\t20E-1 ]", `"rows"`, `"more": [1, [2, "]"], {}, null], "rows"`).Replace(fullFile)
	if got := written(t, must(read(text))); got != asVersion2(fullFile) {
		t.Errorf("read as\n%s", got)
	}
}

func TestFitMayHaveOtherMembersAndNoLoss(t *testing.T) {
	m := must(read(strings.Replace(fullFile, `"loss": 3.25`, `"seconds": [1, 2]`, 1)))
	if m = must(read(written(t, m))); !math.IsNaN(m.Fit.Loss) || m.Fit.Rows != 400 {
		t.Errorf("the record is %+v", m.Fit)
	}
}

func TestWriteRefusesWhatReadWould(t *testing.T) {
	m := must(read(diagonalFile))
	for _, m.Columns = range [][]string{{"x", "y", "z"}, {"x", "gr\xf6\xdfe"}} {
		var text bytes.Buffer
		if err := modelfile.Write(&text, m); err == nil || text.Len() > 0 {
			t.Errorf("%q: wrote %d bytes, with the error %v", m.Columns, text.Len(), err)
		}
	}
}

func TestReadReturnsTheReadersError(t *testing.T) {
	src := io.MultiReader(strings.NewReader(fullFile), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := modelfile.Read(src); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

// FuzzRead checks that whatever is accepted can be saved, read again and used.
func FuzzRead(f *testing.F) {
	f.Add(diagonalFile)
	f.Add(fullFile)
	f.Add(kindsFile)
	f.Add(bridgeFile)
	f.Add(written(f, randomContents(1, 1, false).model()))
	f.Fuzz(func(t *testing.T, text string) {
		m, err := read(text)
		if err != nil {
			return
		}
		saved := written(t, m)
		if again := written(t, must(read(saved))); again != saved || !json.Valid([]byte(saved)) {
			t.Fatalf("saved\n%s\nand then\n%s", saved, again)
		}
		end := make([]float64, m.Width())
		if err := m.Transport(end, make([]float64, m.Width()), rng.New(1)); err == nil && !linalg.Finite(end...) {
			t.Fatalf("moved to %v with no error", end)
		}
		if err := m.Sample(end, rng.New(1)); err == nil && !linalg.Finite(end...) {
			t.Fatalf("drew %v with no error", end)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, c := range map[string]contents{"diagonal": randomContents(512, 50, false), "full": randomContents(24, 250, true)} {
		text := written(b, c.model())
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				must(read(text))
			}
		})
	}
}
