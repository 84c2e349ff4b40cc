//go:build unix

package outfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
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

func TestDescriptorsAreWrittenWhereTheyStand(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, mode := range []int{os.O_APPEND, 0} { // >> and >
		log, err := os.OpenFile("log", os.O_WRONLY|os.O_CREATE|os.O_TRUNC|mode, 0o666)
		must(t, err)
		name := fmt.Sprint("/dev/fd/", log.Fd())
		must(t, os.Symlink(name, "link"))
		log.WriteString("before ")
		must(t, start(t, name).Commit())
		must(t, start(t, "link").Commit())
		log.WriteString(" after")
		must(t, log.Close())
		must(t, os.Remove("link"))
		check(t, "log", "before newnew after", 1)
	}
	input, err := os.Open("log")
	must(t, err)
	defer input.Close()
	if _, err := Create(fmt.Sprint("/dev/fd/", input.Fd())); err == nil {
		t.Error("a descriptor that is open for reading was accepted")
	}
	for path, want := range map[string]bool{"-": true, "/dev/stdout": true, "/dev/fd/1": true, "/dev/stderr": false, "1": false, "log": false} {
		if IsStandardOutput(path) != want {
			t.Errorf("IsStandardOutput(%q) is not %v", path, want)
		}
	}
}

func TestOverwriting(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, old := range []string{"", "o", "old", "much older"} {
		must(t, os.WriteFile("a", []byte(old), 0o666))
		f := start(t, "a")
		f.inPlace = true
		check(t, "a", old, 2)
		must(t, f.Commit())
		check(t, "a", "new", 1)
	}
	f := start(t, "a")
	f.inPlace = true
	must(t, os.WriteFile("b", []byte("other"), 0o666))
	must(t, os.Rename("b", "a"))
	if f.Commit() == nil {
		t.Error("overwrote another file than the one that Create saw")
	}
	check(t, "a", "other", 1)
}

func TestTheOwnerStays(t *testing.T) {
	const owner, group, stranger = 12345, 12346, 12347
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		user   int
		folder os.FileMode
	}{{0, 0o777}, {stranger, 0o777}, {stranger, 0o777 | os.ModeSticky}} {
		must(t, os.Chmod(".", c.folder))
		must(t, os.WriteFile("a", []byte("older"), 0o666))
		must(t, os.Chmod("a", 0o666))
		if os.Geteuid() != 0 || os.Chown("a", owner, group) != nil || syscall.Seteuid(c.user) != nil {
			t.Skip("only root can act as several users")
		}
		func() {
			defer syscall.Seteuid(0)
			must(t, start(t, "a").Commit())
		}()
		check(t, "a", "new", 1)
		info, err := os.Stat("a")
		must(t, err)
		if s := info.Sys().(*syscall.Stat_t); s.Uid != owner || s.Gid != group || info.Mode() != 0o666 {
			t.Errorf("%+v: the file is now %d:%d, %v", c, s.Uid, s.Gid, info.Mode())
		}
		must(t, os.Remove("a"))
	}
}
