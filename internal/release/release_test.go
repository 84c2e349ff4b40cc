package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// These tests compile nothing. .ci/release builds whole releases, and compares them.

var date = time.Date(2020, 2, 29, 12, 0, 0, 0, time.UTC)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestArchivesKeepModesAndTakeTheGivenDate(t *testing.T) {
	members := []member{{"v/LICENSE", 0o644, []byte("terms")}, {"v/sbridge", 0o755, []byte("code")}}
	compare := func(want member, name string, info fs.FileInfo, content io.Reader) {
		t.Helper()
		data, err := io.ReadAll(content)
		check(t, err)
		if name != want.name || info.Mode() != want.mode || !info.ModTime().Equal(date) || !bytes.Equal(data, want.data) {
			t.Errorf("%s came back as %s, %v, with %q", want.name, name, info, data)
		}
	}
	tarred, err := packTar(members, date)
	check(t, err)
	stream, err := gzip.NewReader(bytes.NewReader(tarred))
	check(t, err)
	zipped, err := packZip(members, date)
	check(t, err)
	folder, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	check(t, err)
	tape := tar.NewReader(stream)
	for i, m := range members {
		header, err := tape.Next()
		check(t, err)
		compare(m, header.Name, header.FileInfo(), tape)
		file, err := folder.File[i].Open()
		check(t, err)
		compare(m, folder.File[i].Name, folder.File[i].FileInfo(), file)
	}
}

func TestExportTakesTheCommitAsItIsStored(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	for _, variable := range os.Environ() { // a git hook has some that name another repository
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_COMMITTER_DATE", "2020-02-29T21:00:00+09:00")
	repository, exported := t.TempDir(), t.TempDir()
	file, below := filepath.Join(repository, "file"), filepath.Join(repository, "below")
	check(t, os.Mkdir(below, 0o777))
	check(t, os.WriteFile(file, []byte("stored\n"), 0o666))
	for _, line := range []string{"init", "add file", "-c user.name=test -c user.email= commit -m Add", "config core.autocrlf true"} {
		_, err := output(repository, nil, "git", strings.Fields(line)...)
		check(t, err)
	}
	check(t, os.WriteFile(file, []byte("edited since\n"), 0o666))

	source, err := export(below, exported)
	check(t, err)
	text, err := os.ReadFile(filepath.Join(exported, "file"))
	check(t, err)
	if string(text) != "stored\n" || !source.dirty || source.time != date {
		t.Errorf("exported %q from %+v", text, source)
	}
}

func TestTheUsersSettingsDoNotReachTheCompiler(t *testing.T) {
	kept := []string{"PATH=/bin", "GOCACHE=/cache"}
	dropped := []string{"GOFLAGS=-tags=purego", "GOEXPERIMENT=nogreenteagc", "GOFIPS140=latest", "CGO_ENABLED=1", "GOAMD64=v3"}
	for _, target := range targets {
		if got, want := target.environment(slices.Concat(dropped, kept)), slices.Concat(kept, target.environment(nil)); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", target.name, got, want)
		}
	}
}

func TestArguments(t *testing.T) {
	if all, err := choose(nil); err != nil || !slices.Equal(all, targets) {
		t.Errorf("with no names: %v, %v", all, err)
	}
	if some, err := choose([]string{"linux-mips", "linux-386", "linux-mips"}); err != nil || len(some) != 2 || some[0].goarch != "386" {
		t.Errorf("with two names: %v, %v", some, err)
	}
	if _, err := choose([]string{"linux/arm"}); err == nil || !strings.Contains(err.Error(), "linux-armv7") {
		t.Errorf("with a wrong name: %v", err)
	}
	if err := release(t.TempDir(), "v1/rc 2", nil); err == nil || !strings.Contains(err.Error(), "only letters") {
		t.Errorf("with a wrong version: %v", err)
	}
}
