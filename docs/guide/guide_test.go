package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
)

// fenced returns the code of a page's blocks in one language.
func fenced(t *testing.T, page, language string) (code string) {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	for _, rest := range strings.Split(string(text), "```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		code += block
	}
	if code == "" {
		t.Fatalf("%s has no %s block", page, language)
	}
	return code
}

func run(t *testing.T, program string, arguments ...string) {
	t.Helper()
	if testing.Short() || runtime.GOARCH == "wasm" {
		t.Skip("this starts other programs")
	}
	if output, err := exec.Command(program, arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", filepath.Base(program), strings.Join(arguments, " "), err, output)
	}
}

func TestCommandsOfTheManualSucceed(t *testing.T) {
	expect.Long(t)
	script := fenced(t, "../../README.md", "sh") + fenced(t, "../guides.md", "sh")
	sbridge := filepath.Join(t.TempDir(), "sbridge.exe")
	run(t, "go", "build", "-buildvcs=false", "-o", sbridge, "../../cmd/sbridge")
	t.Chdir(t.TempDir())
	for line := range strings.Lines(strings.ReplaceAll(script, "go run ./cmd/sbridge ", "sbridge ")) {
		line, _, _ = strings.Cut(line, "#")
		switch program, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case program == "sbridge":
			run(t, sbridge, strings.Fields(rest)...)
		case program == "cd":
			t.Chdir(rest)
		case rest == "run ./docs/guide":
			if err := writeTables(); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestGoOfTheReadmeCompiles(t *testing.T) {
	const head = `package readme
		import ("context"; "io"; "github.com/sbridge/sbridge/potential/fit"; "github.com/sbridge/sbridge/potential/table"; "github.com/sbridge/sbridge/rng")
	`
	file := filepath.Join(t.TempDir(), "readme.go")
	if err := os.WriteFile(file, []byte(head+fenced(t, "../../README.md", "go")), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, "go", "build", file)
}

func TestClaimsAboutDriftHold(t *testing.T) {
	expect.Long(t)
	for i, holds := range []func(comparison) bool{
		func(e comparison) bool { return max(e.standardised, e.balanced) < e.uncorrected/10 },
		func(e comparison) bool { return max(e.quantiles, e.balanced) < 0.8*e.standardised },
		func(e comparison) bool { return min(e.standardised, e.quantiles, e.balanced) > e.relaxed+0.3 },
		func(e comparison) bool { return e.relaxed < 0.7*min(e.standardised, e.quantiles, e.balanced) },
	} {
		if e, err := changes[i].errors(); err != nil || !holds(e) {
			t.Errorf("%s: %+v, %v", changes[i].name, e, err)
		}
	}
}
