package main

import (
	"context"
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

// hotPackages hold the inner loops. Elsewhere, inlining only makes the module larger.
var hotPackages = []string{"linalg", "rng", "internal/block", "internal/cluster", "internal/forms", "internal/kernel", "internal/rowset"}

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
	return compile(ctx, filepath.Join(dir, "sbridge.wasm"))
}

func compile(ctx context.Context, path string) error {
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-gcflags=all=-l", "-gcflags=math/...="}
	for _, name := range hotPackages {
		args = append(args, "-gcflags="+repository+"/"+name+"=") // the last flag that matches holds
	}
	if _, err := goTool(ctx, append(args, "-o", path, modulePackage)...); err != nil {
		return err
	}
	module, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if module, err = joinSegments(module); err != nil {
		return err
	}
	return os.WriteFile(path, module, 0o666)
}

// goTool runs the go command for the js/wasm target, and returns what it prints.
func goTool(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Env, command.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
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
