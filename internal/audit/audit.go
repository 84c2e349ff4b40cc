// Package audit checks what docs/audit.md promises about the source of this module.
//
// It reads every file itself, whatever its name or build constraint, so one run covers
// tests, every system and processor, and every set of tags.
package audit

import (
	"fmt"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

const module = "github.com/sbridge/sbridge"

// A Rule is a promise about the source.
type Rule string

const (
	StandardOnly Rule = "only the standard library and this module are used"
	NoCgo        Rule = "there is no cgo, and no object code"
	NoSystem     Rule = "numeric packages do not import the operating system or the network"
	PureGo       Rule = "a purego build has no assembly and no unsafe"
	Layered      Rule = "imports point down the list of layers in layers.go"
)

// A Finding is a place where a rule is broken.
type Finding struct {
	Rule       Rule
	File, What string
}

func (f Finding) String() string { return fmt.Sprintf("%s: %s, but %s", f.File, f.What, f.Rule) }

var (
	system = []string{"os", "net", "syscall", "plugin", "io/ioutil"}

	// Besides .go, these are the extensions that the go command compiles or links.
	assembly = []string{".s", ".S", ".sx"}
	foreign  = strings.Fields(".c .cc .cpp .cxx .m .f .F .for .f90 .swig .swigcxx .syso")
)

// glue is the one folder that may use unsafe in a purego build.
const glue = "cmd/sbridge-wasm"

// environment is the one file of a numeric package that may import os, to read GODEBUG.
const environment = "internal/kernel/godebug.go"

// Check returns the findings in the module whose root is tree.
func Check(tree fs.FS) ([]Finding, error) {
	a := auditor{tree: tree}
	if err := a.moduleFile(); err != nil {
		return nil, err
	}
	err := fs.WalkDir(tree, ".", a.visit)
	return a.findings, err
}

type auditor struct {
	tree     fs.FS
	findings []Finding
}

func (a *auditor) report(rule Rule, file, what string) {
	a.findings = append(a.findings, Finding{rule, file, what})
}

// moduleFile allows no directive that can bring in code. An import path with no dot in
// its first element can then only be the standard library's.
func (a *auditor) moduleFile() error {
	text, err := fs.ReadFile(a.tree, "go.mod")
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "//")
		if words := strings.Fields(line); len(words) > 0 && words[0] != "module" && words[0] != "go" {
			a.report(StandardOnly, "go.mod", fmt.Sprintf("has %q", strings.TrimSpace(line)))
		}
	}
	return err
}

func (a *auditor) visit(name string, entry fs.DirEntry, err error) error {
	switch base, extension := path.Base(name), path.Ext(name); {
	case err != nil:
		return err
	case name == ".git" && entry.IsDir():
		return fs.SkipDir
	case base == "vendor", base == "go.work", base == "go.mod" && name != base:
		a.report(StandardOnly, name, "brings in other modules")
	case entry.IsDir():
	case slices.Contains(foreign, extension):
		a.report(NoCgo, name, "is neither Go nor its assembly")
	case slices.Contains(assembly, extension):
		return a.impure(name, "is assembly that purego does not exclude")
	case extension == ".go":
		return a.goFile(name)
	}
	return nil
}

func (a *auditor) goFile(name string) error {
	text, err := fs.ReadFile(a.tree, name)
	if err != nil {
		return err
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		return err
	}
	numeric := file.Name.Name != "main" && !strings.HasSuffix(name, "_test.go") && !under(name, "cmd")
	for _, spec := range file.Imports {
		imported, err := strconv.Unquote(spec.Path.Value)
		host, _, _ := strings.Cut(imported, "/")
		switch what := "imports " + imported; {
		case imported == "C":
			a.report(NoCgo, name, what)
		case strings.Contains(host, ".") && !under(imported, module):
			a.report(StandardOnly, name, what)
		case name == environment && imported == "os":
			err = a.impure(name, what)
		case numeric && under(imported, system...):
			a.report(NoSystem, name, what)
		case importsUpward(name, imported):
			a.report(Layered, name, what)
		case imported == "unsafe" && path.Dir(name) != glue:
			err = a.impure(name, what)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// under reports whether a path is one of the roots, or lies below one.
func under(name string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(name+"/", root+"/") })
}

// impure reports a file unless its build constraint keeps it out of every purego build.
func (a *auditor) impure(name, what string) error {
	text, err := fs.ReadFile(a.tree, name)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			break // a constraint counts only above the code
		}
		if expr, err := constraint.Parse(line); err == nil && constraint.IsGoBuild(line) && !canBe(true, expr) {
			return nil
		}
	}
	a.report(PureGo, name, what)
	return nil
}

// canBe reports whether a constraint may have a value when purego is set and the other
// tags are unknown. It errs towards yes.
func canBe(value bool, expr constraint.Expr) bool {
	switch e := expr.(type) {
	case *constraint.NotExpr:
		return canBe(!value, e.X)
	case *constraint.AndExpr:
		x, y := canBe(value, e.X), canBe(value, e.Y)
		return x && y || !value && (x || y)
	case *constraint.OrExpr:
		x, y := canBe(value, e.X), canBe(value, e.Y)
		return x && y || value && (x || y)
	}
	return value || expr.String() != "purego"
}
