//go:build unix

package outfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start creates an output and writes "new" to it.
func start(t *testing.T, path string) *File {
	t.Helper()
	f, err := Create(path)
	must(t, err)
	_, err = io.WriteString(f, "new")
	must(t, err)
	return f
}

// check checks the content of a file, and the number of files in its directory.
func check(t *testing.T, path, want string, files int) {
	t.Helper()
	got, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(got) != want || len(entries) != files {
		t.Errorf("got %q among %v, want %q among %d files", got, entries, want, files)
	}
}

func TestReplacing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a", []byte("old"), 0o600))
	must(t, os.Chmod("a", 0o662))

	f := start(t, "a")
	check(t, "a", "old", 2)
	f.Discard()
	if f.Commit() == nil {
		t.Error("Commit succeeded after Discard")
	}
	check(t, "a", "old", 1)

	f = start(t, "a")
	must(t, f.Commit())
	f.Discard()
	check(t, "a", "new", 1)
	if info, _ := os.Stat("a"); info.Mode() != 0o662 {
		t.Errorf("the mode is now %v", info.Mode())
	}
}

func TestLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("d/e", 0o777))
	must(t, os.Symlink("d/e", "short"))
	must(t, os.Symlink("../a", "d/e/link"))
	for range 2 { // the target exists only the second time
		must(t, start(t, "short/link").Commit())
		check(t, "d/a", "new", 2)
	}
	if CheckDistinct("short/link", "other", "d/a") == nil {
		t.Error("a link to an input passed as distinct")
	}
	must(t, CheckDistinct("d/b", "d/a"))
}

func TestPipe(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	f := start(t, fmt.Sprint("/dev/fd/", w.Fd()))
	if _, err := f.Seek(0, io.SeekCurrent); err == nil {
		t.Error("Seek succeeded on a pipe")
	}
	must(t, f.Commit())
	must(t, w.Close())
	if got, _ := io.ReadAll(r); string(got) != "new" {
		t.Errorf("got %q", got)
	}
}

func TestFailures(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"absent/a", ".", ""} {
		if _, err := Create(path); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
			t.Errorf("%q: got %v", path, err)
		}
	}
	f := start(t, "a")
	must(t, os.MkdirAll("a/b", 0o777))
	if f.Commit() == nil {
		t.Error("replaced a directory")
	}
	check(t, "a", "", 1)
}
