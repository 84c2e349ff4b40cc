package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	repository    = "github.com/sbridge/sbridge"
	modulePackage = repository + "/cmd/sbridge-wasm"
)

// coldPackages leave the heavy arithmetic to others, so they are compiled without inlining,
// which makes the module smaller.
var coldPackages = []string{
	"encoding/json/...", "fmt", "reflect", "time", "os", "syscall/...", "context", "io/...", "internal/poll", "internal/fmtsort",
	repository + "/cmd/...", repository + "/potential/modelfile", repository + "/potential/table",
	repository + "/potential", repository + "/potential/fit", repository + "/potential/fit/internal/framing", repository + "/potential/fit/internal/kinds",
}

// build writes the static files into dir, over those of an earlier build.
func build(ctx context.Context, dir string) error {
	source, err := goTool(ctx, "list", "-f", "{{.Dir}}", modulePackage)
	if err != nil {
		return fmt.Errorf("%w; run this inside the sbridge repository", err)
	}
	root, err := goTool(ctx, "env", "GOROOT")
	if err != nil {
		return err
	}
	web := filepath.Join(source, "web")
	err = fs.WalkDir(os.DirFS(web), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return copyFile(filepath.Join(dir, name), filepath.Join(web, name))
	})
	if err != nil {
		return err
	}
	// Go's glue must come from the same release as the compiler.
	if err := copyFile(filepath.Join(dir, "wasm_exec.js"), filepath.Join(root, "lib", "wasm", "wasm_exec.js")); err != nil {
		return err
	}
	if err := copyFile(filepath.Join(dir, "LICENSE"), filepath.Join(source, "..", "..", "LICENSE")); err != nil {
		return err
	}
	// The glue and the runtime are under Go's licence, which some distributions keep elsewhere.
	if err := copyFile(filepath.Join(dir, "LICENSE-Go"), filepath.Join(root, "LICENSE")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(dir, "sbridge.wasm")}
	for _, pattern := range coldPackages {
		args = append(args, "-gcflags="+pattern+"=-l")
	}
	_, err = goTool(ctx, append(args, modulePackage)...)
	return err
}

// goTool runs the go command for the js/wasm target, and returns what it prints.
func goTool(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	// Go 1.27 builds encoding/json on its version 2, which would make the module a tenth larger.
	command.Env, command.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "GOEXPERIMENT=nojsonv2"), os.Stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}

func copyFile(to, from string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o666)
}
