package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A commit has been written out to dir.
type commit struct {
	dir, hash string
	time      time.Time
	dirty     bool // whether the working tree differs from it
}

// export writes into dir the commit that is checked out in the repository around from.
func export(from, dir string) (commit, error) {
	root, err := output(from, nil, "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return commit{}, fmt.Errorf("run this in a clone of sbridge: %w", err)
	}
	git := func(args ...string) ([]byte, error) {
		verbatim := []string{"-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", "core.attributesFile="}
		return output(strings.TrimSpace(string(root)), nil, "git", append(verbatim, args...)...)
	}
	header, err := git("log", "-1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return commit{}, err
	}
	var hash string
	var seconds int64
	if _, err := fmt.Sscan(string(header), &hash, &seconds); err != nil {
		return commit{}, err
	}
	changes, err := git("status", "--porcelain")
	if err != nil {
		return commit{}, err
	}
	packed, err := git("archive", "--format=zip", "-0", hash)
	if err != nil {
		return commit{}, err
	}
	files, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return commit{}, err
	}
	return commit{dir, hash, time.Unix(seconds, 0).UTC(), len(changes) > 0}, os.CopyFS(dir, files)
}

// output runs a program in dir and returns what it prints. A nil env is this program's own.
func output(dir string, env []string, program string, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stderr = dir, env, &complaints
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command, err, bytes.TrimSpace(complaints.Bytes()))
	}
	return out, nil
}
