package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/modelfile"
	"github.com/sbridge/sbridge/potential/table"
)

// A shell runs command lines in a directory of its own, which starts with three models:
// model.json has the columns x and y, bridge.json is the same with a sampled start, and
// images.json has 2×2 images, a long horizon and tail probabilities.
type shell struct {
	*testing.T
	stdin string // of each command
}

var storedModels, _ = filepath.Abs("../../testdata")

func newShell(t *testing.T) *shell {
	s := &shell{T: t}
	model, images := s.read(filepath.Join(storedModels, "model-v1.json")), s.read(filepath.Join(storedModels, "model-v1-full.json"))
	t.Chdir(t.TempDir())
	s.write("model.json", model)
	s.write("bridge.json", strings.Replace(model, `"normal"`, `"sample"`, 1))
	s.write("images.json", images)
	return s
}

func (s *shell) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *shell) read(path string) string {
	s.Helper()
	text, err := os.ReadFile(path)
	s.check(err)
	return string(text)
}

func (s *shell) write(path, text string) {
	s.Helper()
	s.check(os.WriteFile(path, []byte(text), 0o666))
}

// try runs a line, whose words are split at spaces.
func (s *shell) try(line string) (status int, stdout, stderr string) {
	var out, messages bytes.Buffer
	status = run(context.Background(), strings.Fields(line), strings.NewReader(s.stdin), &out, &messages)
	return status, out.String(), messages.String()
}

// ok runs a line that must succeed.
func (s *shell) ok(line string) (stdout, stderr string) {
	s.Helper()
	status, stdout, stderr := s.try(line)
	if status != exitSuccess {
		s.Fatalf("%s: exit %d: %s", line, status, stderr)
	}
	return stdout, stderr
}

// out returns the standard output of a line that must succeed.
func (s *shell) out(line string) string {
	s.Helper()
	stdout, _ := s.ok(line)
	return stdout
}

// fails runs a line that must end with a status and a message.
func (s *shell) fails(line string, want int, message string) {
	s.Helper()
	if status, _, stderr := s.try(line); status != want || !strings.Contains(stderr, message) {
		s.Errorf("%s: exit %d with %q, want exit %d with %q", line, status, stderr, want, message)
	}
}

func (s *shell) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in\n%.2000s", part, text)
		}
	}
}

// values returns the numbers of a CSV or a .npy: those of the given columns, or all.
func (s *shell) values(text string, columns ...string) []float64 {
	s.Helper()
	reader, err := table.Open(strings.NewReader(text), "the output", table.Options{Columns: columns})
	s.check(err)
	all, err := reader.ReadAll()
	s.check(err)
	return all.Values
}

func (s *shell) model(path string) *potential.Model {
	s.Helper()
	model, err := modelfile.Read(strings.NewReader(s.read(path)))
	s.check(err)
	return model
}

func TestHelp(t *testing.T) {
	s := newShell(t)
	s.fails("", exitWrongCall, "Commands:")
	s.fails("fti", exitWrongCall, `no command "fti"`)
	s.fails("help fti", exitWrongCall, `no command "fti"`)
	s.contains(s.out("version"), " kernels, model file version 2")
	s.contains(s.out("--version"), "model file version 2")
	for _, cmd := range commands {
		s.contains(s.out("-h"), cmd.summary)
		help := s.out("help " + cmd.name)
		s.contains(help, "Usage: "+cmd.line(cmd.usage), "-threads N")
		if other := s.out(cmd.name + " a.csv -h"); other != help {
			t.Errorf("-h gives\n%s\nand help gives\n%s", other, help)
		}
		if len(cmd.examples) == 0 && cmd.name != "version" {
			t.Errorf("%s has no example", cmd.name)
		}
	}
}

func TestExamplesAreRightCalls(t *testing.T) {
	s := newShell(t)
	s.check(os.Remove("model.json")) // so that they stop at their first file
	for _, cmd := range []*command{fitCommand, sampleCommand, transportCommand, simulateCommand, scoreCommand} {
		for _, example := range cmd.examples {
			s.fails(cmd.name+" "+example, exitFailure, "cannot read")
		}
	}
}

func TestWrongCalls(t *testing.T) {
	s := newShell(t)
	const fit, sample, transport, simulate = "fit a.csv -o m.json ", "sample model.json -n 5 ", "transport model.json a.csv ", "simulate model.json "
	for line, message := range map[string]string{
		"fit a.csv":                               "-o is needed",
		"fit -o m.json":                           "TARGET is missing",
		"fit a.csv -o b.csv":                      "JSON and not a table",
		"fit a.csv -o - -json":                    "both write to standard output",
		"fit - -from - -o m.json":                 "only one file can be -",
		fit + "b.csv":                             `"b.csv" is one argument too many`,
		fit + "-eps 1 -sigma s.csv":               "-eps and -sigma",
		fit + "-at 0.5":                           "-at has no effect without -via",
		fit + "-via v.csv -at 0.5":                "-via has no effect without -from",
		fit + "-from x -via v":                    "-via needs -at",
		fit + "-from x -via v -at 1":              "between 0 and 1",
		fit + "-from x -via v -at .5 -b 0 -eps 1": "nothing left to choose",
		fit + "-from x -objective likelihood":     "the only -objective is coupling",
		fit + "-objective stationary -b -1":       "needs a positive -b",
		fit + "-k 0":                              "from 1 to 4096",
		fit + "-k 2.5":                            "whole number",
		fit + "-k 2 -k 3":                         "given twice",
		fit + "-k":                                "needs an argument",
		fit + "-eps 0":                            "positive",
		fit + "-T Inf":                            "positive",
		fit + "-b NaN":                            "finite",
		fit + "-m 1,,2":                           "finite",
		fit + "-pca 0":                            "whole number",
		fit + "-cov round":                        "one of diag, full",
		fit + "-cov=":                             "one of diag, full",
		fit + "-from=":                            "empty",
		fit + "-columns x -ignore y":              "-columns and -ignore",
		"sample model.json":                       "-n is needed",
		"sample model.json -n 0":                  "whole number",
		"sample model.json -n NaN":                "whole number",
		sample + "-skip -1":                       "whole number",
		sample + "-seed -1":                       "whole number",
		sample + "-threads 0":                     "whole number",
		sample + "-json":                          "not defined",
		sample + "-o a.csv -format npy":           "contradicts",
		sample + "-o a.NPY -format csv":           "contradicts",
		sample + "-o a.xlsx":                      "which format",
		transport + "-mean -draws 2":              "-mean and -draws",
		transport + "-mean -seed 2":               "-mean and -seed",
		transport + "-at 1.5":                     "from 0 to 1",
		transport + "-at -0.1":                    "from 0 to 1",
		transport + "-draws 0":                    "whole number",
		simulate:                                  "-n or -from is needed",
		simulate + "-n 3 -from a.csv":             "-n and -from",
		simulate + "-n 3 -method exact -steps 50": "-steps has no effect",
		simulate + "-n 3 -steps 5 -keep 6":        "at least -keep",
		simulate + "-n 3 -skip-incomplete":        "without -from",
		"score model.json":                        "ROWS is missing",
		"score model.json a.csv -seed 1":          "not defined",
		"score model.json a.csv -- -given b.csv":  `"-given" is one argument too many`,
	} {
		s.fails(line, exitWrongCall, message)
	}
}

func TestFlagsGoAnywhere(t *testing.T) {
	s := newShell(t)
	s.stdin = s.read("model.json")
	s.write("-odd.json", s.stdin)
	want := s.out("sample model.json -n 10 -seed 4")
	for _, line := range []string{"-n 10 -seed 4 model.json", "--seed=4 model.json -n 1e1", "-n 10 - -seed 4 -o -", "-n 10 -seed 4 -- -odd.json"} {
		if got := s.out("sample " + line); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", line, got, want)
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	s := newShell(t)
	s.write("a.csv", "x,y\n1,2\n")
	s.write("edited.json", strings.Replace(s.read("model.json"), "0.35", "-0.35", 1))
	for line, message := range map[string]string{
		"sample none.json -n 1":                 "cannot read none.json",
		"score model.json .":                    "cannot read .",
		"score a.csv model.json":                "a.csv: not a model file",
		"score edited.json a.csv":               "edited.json: mixture.variances[1]",
		"score images.json a.csv":               "the width is 2 where 4 is wanted",
		"sample model.json -n 1 -o no/such.csv": "cannot write no/such.csv",
		"sample bridge.json -n 1":               "no law of its own",
		"simulate bridge.json -n 1":             "give them with -from",
		"score bridge.json a.csv":               "give them with -given",
		"transport model.json a.csv -draws 1e7": "over the limit",
	} {
		s.fails(line, exitFailure, message)
	}
}

func TestProgressIsErasedBeforeAMessage(t *testing.T) {
	var terminal bytes.Buffer
	c := &call{stdout: standardOutput{io.Discard}, stderr: &terminal}
	c.progress("not a terminal")
	c.nextProgress = c.nextProgress.Add(1) // long past
	c.progress("%d rows", 5)
	c.note("done")
	if got, want := terminal.String(), "\r\r5 rows\r      \rnote: done\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
