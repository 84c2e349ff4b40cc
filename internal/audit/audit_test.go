package audit

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const root = "../.."

func TestThisModule(t *testing.T) {
	findings, err := Check(os.DirFS(root))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findings {
		t.Error(f)
	}
}

func TestPlantedFiles(t *testing.T) {
	const allowed Rule = ""
	source := func(constraint, imported string) string {
		if constraint != "" {
			constraint = "//go:build " + constraint + "\n\n"
		}
		return constraint + "package p\n\nimport _ \"" + imported + "\"\n"
	}
	for _, c := range []struct {
		want       Rule
		file, text string
	}{
		{StandardOnly, "ou/a.go", source("", "example.com/x")},
		{StandardOnly, "ou/a_test.go", source("", "golang.org/x/sys/cpu")},
		{StandardOnly, "cmd/a/a_plan9_arm.go", source("rare", "example.com/x")},
		{StandardOnly, ".ci/a.go", source("ignore", module+"-fork")},
		{StandardOnly, "go.mod", "module m\nrequire example.com/x v1.0.0\n"},
		{StandardOnly, "go.mod", "module m\nreplace dotless => ../x\n"},
		{StandardOnly, "go.work", "use ../x\n"},
		{StandardOnly, "cmd/a/go.mod", "module a\n"},
		{StandardOnly, "vendor/modules.txt", ""},
		{allowed, "go.mod", "// no require\nmodule m\n\ngo 1.26\n"},
		{allowed, "ou/a.go", source("", module+"/linalg")},

		{NoCgo, "cmd/a/a.go", source("cgo", "C")},
		{NoCgo, "ou/a.c", ""},
		{NoCgo, "ou/a_windows.syso", ""},

		{NoSystem, "ou/a.go", source("", "os")},
		{NoSystem, "potential/fit/a_windows.go", source("", "os/exec")},
		{NoSystem, "internal/new/a.go", source("", "net")},
		{NoSystem, "rng/a.go", source("", "net/http")},
		{NoSystem, environment, source("!purego", "os/exec")},
		{NoSystem, "internal/kernel/a.go", source("!purego", "os")},
		{PureGo, environment, source("", "os")},
		{allowed, environment, source("!purego", "os")},
		{allowed, "ou/a_test.go", source("", "os")},
		{allowed, "cmd/internal/outfile/a.go", source("", "os")},
		{allowed, "internal/kernel/gen/a.go", "package main\nimport \"os\"\n"},

		{Layered, "sde/a.go", source("", module+"/cmd/internal/outfile")},
		{Layered, "potential/a.go", source("", module+"/potential/distance")},
		{Layered, "potential/fit/a_arm.go", source("rare", module+"/potential/table")},
		{Layered, "potential/fit/internal/b/a.go", source("", module+"/potential/fit")},
		{Layered, "internal/kernel/a.go", source("", module+"/linalg")},
		{Layered, "internal/forms/a.go", source("", module+"/ou")},
		{Layered, "unlisted/a.go", source("", module+"/linalg")},
		{Layered, "cmd/a/a.go", source("", module+"/unlisted")},
		{allowed, "internal/forms/a.go", source("", module+"/linalg")},
		{allowed, "potential/fit/a.go", source("", module+"/potential/fit/internal/b")},
		{allowed, "potential/a_test.go", source("", module+"/potential/fit")},

		{PureGo, "ou/a.go", source("", "unsafe")},
		{PureGo, "ou/a.go", source("!purego || riscv64", "unsafe")},
		{PureGo, "ou/a.go", source("!(purego && amd64)", "unsafe")},
		{PureGo, "ou/a.go", source("", "unsafe") + "//go:build !purego\n"},
		{PureGo, glue + "/serve/a.go", source("", "unsafe")},
		{PureGo, "ou/a_s390x.s", "TEXT ·f(SB), 0, $0\n"},
		{PureGo, "ou/a.s", "//go:build purego\n"},
		{PureGo, glue + "/a.s", ""},
		{allowed, "ou/a.go", source("!purego && (amd64 || arm64)", "unsafe")},
		{allowed, "ou/a.go", source("!(purego || wasm)", "unsafe")},
		{allowed, "ou/a.s", "// Generated.\r\n\r\n//go:build !purego\r\n"},
		{allowed, glue + "/a.go", source("", "unsafe")},
	} {
		tree := fstest.MapFS{"go.mod": {Data: []byte("module " + module)}}
		tree[c.file] = &fstest.MapFile{Data: []byte(c.text)}
		findings, err := Check(tree)
		got := allowed
		for _, f := range findings {
			got += f.Rule
		}
		if err != nil || got != c.want {
			t.Errorf("%s with %q: found %v, error %v; want to break %q", c.file, c.text, findings, err, c.want)
		}
	}
}

func TestAWrongRootIsAnError(t *testing.T) {
	if _, err := Check(os.DirFS(".")); err == nil {
		t.Error("a folder with no go.mod passed")
	}
}

// The go command gives a second opinion, and sees what comes in through the standard library.
func TestWhatTheProgramsLink(t *testing.T) {
	if err := exec.Command("go", "version").Run(); err != nil {
		t.Skip("the go command cannot run here:", err)
	}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "-f", "{{.ImportPath}} {{.Standard}}", "./cmd/sbridge", "./cmd/sbridge-edge")
		list.Dir, list.Env, list.Stderr = root, append(os.Environ(), "GOOS="+goos, "GOARCH=arm64", "CGO_ENABLED=1"), os.Stderr
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		words := strings.Fields(string(out))
		if !slices.Contains(words, module+"/potential") {
			t.Fatalf("go list printed %q", out)
		}
		for pair := range slices.Chunk(words, 2) {
			name, standard := pair[0], pair[1] == "true"
			if !standard && !under(name, module) || under(name, "net", "os/exec", "plugin", "runtime/cgo") {
				t.Errorf("on %s the programs link %s", goos, name)
			}
		}
	}
}
