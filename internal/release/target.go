package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A target is a system and a processor. Its level is the oldest that it runs on.
type target struct{ name, goos, goarch, level string }

var targets = []target{
	{"darwin-arm64", "darwin", "arm64", "GOARM64=v8.0"},
	{"linux-386", "linux", "386", "GO386=sse2"},
	{"linux-amd64", "linux", "amd64", "GOAMD64=v1"},
	{"linux-arm64", "linux", "arm64", "GOARM64=v8.0"},
	{"linux-armv6", "linux", "arm", "GOARM=6"},
	{"linux-armv7", "linux", "arm", "GOARM=7"},
	{"linux-mips", "linux", "mips", "GOMIPS=softfloat"}, // most have no floating-point unit
	{"linux-riscv64", "linux", "riscv64", "GORISCV64=rva20u64"},
	{"wasip1-wasm", "wasip1", "wasm", "GOWASM="},
	{"windows-amd64", "windows", "amd64", "GOAMD64=v1"},
}

// choose returns the targets that are named, or all if none is.
func choose(names []string) ([]target, error) {
	var known []string
	var chosen []target
	for _, t := range targets {
		known = append(known, t.name)
		if len(names) == 0 || slices.Contains(names, t.name) {
			chosen = append(chosen, t)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no target %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// environment returns the variables of a build: the user's, less all that steer Go but
// for the place of its cache.
func (t target) environment(user []string) []string {
	env := slices.DeleteFunc(slices.Clone(user), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return name != "GOCACHE" && (strings.HasPrefix(name, "GO") || strings.HasPrefix(name, "CGO_"))
	})
	return append(env, "GOENV=off", "GOWORK=off", "GOTOOLCHAIN=local", "GOPROXY=off",
		"CGO_ENABLED=0", "GOOS="+t.goos, "GOARCH="+t.goarch, t.level)
}

// archive builds the command, and returns the name and the bytes of its archive.
func (t target) archive(source commit, version string) (name string, data []byte, err error) {
	program, extension, pack := "sbridge", ".tar.gz", packTar
	switch t.goos {
	case "windows":
		program, extension, pack = "sbridge.exe", ".zip", packZip
	case "wasip1":
		program = "sbridge.wasm"
	}
	_, err = output(source.dir, t.environment(os.Environ()), "go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -buildid= -X main.version="+version, "-o", program, "./cmd/sbridge")
	if err != nil {
		return "", nil, err
	}
	folder := "sbridge-" + version + "-" + t.name
	members := []member{{name: "LICENSE", mode: 0o644}, {name: "README.md", mode: 0o644}, {name: program, mode: 0o755}}
	for i, m := range members {
		members[i].name = folder + "/" + m.name
		if members[i].data, err = os.ReadFile(filepath.Join(source.dir, m.name)); err != nil {
			return "", nil, err
		}
	}
	data, err = pack(members, source.time)
	return folder + extension, data, err
}
