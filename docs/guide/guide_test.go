package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
)

// A page is one file of the manual.
type page struct{ path, text string }

// A block is the code between two fences.
type block struct{ language, code string }

var (
	fenced       = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	callsSbridge = regexp.MustCompile(`(?m)^sbridge [a-z]+( |$)|go run \./(docs/guide|cmd/sbridge-edge)`)
)

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return page{path, strings.ReplaceAll(string(text), "\r\n", "\n")}
}

// manual returns the README and the pages under docs.
func manual(t *testing.T) (pages []page) {
	paths, _ := filepath.Glob("../*.md") // only a malformed pattern is an error
	for _, path := range append(paths, "../../README.md") {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

func (p page) blocks() (blocks []block) {
	for _, match := range fenced.FindAllStringSubmatch(p.text, -1) {
		blocks = append(blocks, block{match[1], match[2]})
	}
	return blocks
}

// code returns all of a page's blocks in one language.
func (p page) code(t *testing.T, language string) (code string) {
	t.Helper()
	for _, b := range p.blocks() {
		if b.language == language {
			code += b.code
		}
	}
	if code == "" {
		t.Fatalf("%s has no %s block", p.path, language)
	}
	return code
}

func (p page) prose() string { return fenced.ReplaceAllString(p.text, "") }

// needs skips a test unless it may start programs, and the given one is installed.
func needs(t *testing.T, program string) {
	t.Helper()
	expect.Long(t)
	if _, err := exec.LookPath(program); err != nil || runtime.GOARCH == "wasm" {
		t.Skip("this needs", program)
	}
}

// run runs a program in a folder, and returns all that it printed.
func run(t *testing.T, dir, program string, arguments ...string) string {
	t.Helper()
	command := exec.Command(program, arguments...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(arguments, " "), err, output)
	}
	return string(output)
}

// install builds the command, the edge example and this program, and puts them first on the PATH.
func install(t *testing.T) {
	needs(t, "go")
	bin := t.TempDir()
	run(t, ".", "go", "build", "-buildvcs=false", "-o", bin, "../../cmd/sbridge", "../../cmd/sbridge-edge", ".")
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// tables returns a new folder with the guides' tables.
func tables(t *testing.T) string {
	root := t.TempDir()
	run(t, root, "guide")
	return filepath.Join(root, folder)
}

// standInForGo lets a page's script run outside the clone, with the programs that install has built.
const standInForGo = `go() {
	case "$*" in
	"install ./cmd/sbridge" | "test ./...") ;;
	"run ./docs/guide") guide ;;
	"run ./docs/guide -drift") guide -drift ;;
	"run ./cmd/sbridge-edge") sbridge-edge ;;
	*) echo "no stand-in for: go $*"; return 1 ;;
	esac
}
`

// outline takes out of some output what may differ between machines: the numbers, and the spaces that align them.
func outline(output string) string {
	numbers := regexp.MustCompile(`-?\d[\d.]*(e[-+]\d+)?`)
	return strings.Join(strings.Fields(numbers.ReplaceAllString(output, "0")), " ")
}

// The sh blocks of a page that call sbridge run in order, as one script. It starts among the guides'
// tables, unless it writes them itself. It must print each line of the page's text blocks, numbers aside.
func TestCommandsRunAsWritten(t *testing.T) {
	needs(t, "sh")
	install(t)
	for _, p := range manual(t) {
		var script, shown string
		for _, b := range p.blocks() {
			switch {
			case b.language == "sh" && callsSbridge.MatchString(b.code):
				script += b.code
			case b.language == "text":
				shown += b.code
			}
		}
		if script == "" {
			continue
		}
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			dir := t.TempDir()
			if !strings.Contains(script, "go run ./docs/guide") {
				dir = tables(t)
			}
			printed := outline(run(t, dir, "sh", "-ec", standInForGo+script))
			for line := range strings.Lines(shown) {
				if !strings.Contains(printed, outline(line)) {
					t.Errorf("no command prints a line like %q", line)
				}
			}
		})
	}
}

func TestNoCommandIsOutsideAnShBlock(t *testing.T) {
	indented := regexp.MustCompile(`(?m)^ {4,}(\$ |\./)?sbridge .*`)
	for _, p := range manual(t) {
		for _, line := range indented.FindAllString(p.prose(), -1) {
			t.Errorf("%s: put %q in an sh block, so that it is run", p.path, line)
		}
		for _, b := range p.blocks() {
			if b.language != "sh" && callsSbridge.MatchString(b.code) {
				t.Errorf("%s: mark this block as sh, so that it is run:\n%s", p.path, b.code)
			}
		}
	}
}

func TestAuditPageCountsLines(t *testing.T) {
	needs(t, "sh")
	needs(t, "go")
	counts := run(t, "../..", "sh", "-ec", readPage(t, "../audit.md").blocks()[0].code)
	var use, fit, command int
	if _, err := fmt.Sscan(counts, &use, &fit, &command); err != nil || use == 0 || fit <= use || command <= fit {
		t.Errorf("got %q, want three rising counts", counts)
	}
}

func TestPythonOfTheGuidesRuns(t *testing.T) {
	needs(t, "python3")
	if exec.Command("python3", "-c", "import pandas").Run() != nil {
		t.Skip("this needs pandas")
	}
	install(t)
	const check = "assert new.shape == (1000, 7) and filled.shape == customers.shape and filled.notna().all().all()"
	run(t, tables(t), "python3", "-c", readPage(t, "../guides.md").code(t, "python")+check)
}

func TestROfTheGuidesRuns(t *testing.T) {
	needs(t, "Rscript")
	install(t)
	const check = `stopifnot(dim(new) == c(1000, 7), dim(filled) == dim(customers), !anyNA(filled), filled$plan != "")`
	dir := tables(t)
	writeFile(t, filepath.Join(dir, "guide.R"), readPage(t, "../guides.md").code(t, "r")+check)
	run(t, dir, "Rscript", "guide.R")
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestGoOfTheReadmeCompiles(t *testing.T) {
	needs(t, "go")
	const head = `package readme
		import ("context"; "io"; "github.com/sbridge/sbridge/potential/fit"; "github.com/sbridge/sbridge/potential/table"; "github.com/sbridge/sbridge/rng")
	`
	file := filepath.Join(t.TempDir(), "readme.go")
	writeFile(t, file, head+readPage(t, "../../README.md").code(t, "go"))
	run(t, ".", "go", "build", file)
}

// The program imports an internal package, so an overlay puts it where its page says to save it.
func TestGoOfTheTheoryPageCompiles(t *testing.T) {
	needs(t, "go")
	dir := t.TempDir()
	file, overlay := filepath.Join(dir, "main.go"), filepath.Join(dir, "overlay.json")
	writeFile(t, file, readPage(t, "../theory.md").code(t, "go"))
	writeFile(t, overlay, fmt.Sprintf(`{"Replace": {"cmd/targets/main.go": %q}}`, file))
	run(t, "../..", "go", "build", "-buildvcs=false", "-overlay", overlay, "-o", dir, "./cmd/targets")
}

// anchors returns the names by which links reach the headings of a page.
func (p page) anchors() (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, match := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.prose(), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	local := regexp.MustCompile(`(?:\]\(|src=")([\w./-]*)(?:#([\w-]+))?[)"]`)
	code := regexp.MustCompile("(?m)^ {4}.*|`[^`\n]*`")
	for _, p := range manual(t) {
		for _, match := range local.FindAllStringSubmatch(code.ReplaceAllString(p.prose(), ""), -1) {
			path, anchor := p.path, match[2]
			if match[1] != "" {
				path = filepath.Join(filepath.Dir(p.path), match[1])
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if anchor != "" && !slices.Contains(readPage(t, path).anchors(), anchor) {
				t.Errorf("%s: %s has no heading for #%s", p.path, path, anchor)
			}
		}
	}
}
