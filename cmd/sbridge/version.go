package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/potential/modelfile"
)

var versionCommand = &command{
	name:    "version",
	summary: "print the version of this program, and of its model files",
	run:     runVersion,
}

// version is set by the linker for a release. Other builds use what the go command recorded.
var version string

// shortHash is the number of digits of a commit's hash that a pseudo-version holds.
const shortHash = 12

func runVersion(c *call) error {
	if _, err := c.parse(); err != nil {
		return err
	}
	built := version
	if info, ok := debug.ReadBuildInfo(); ok && built == "" {
		built = recordedVersion(info)
	}
	advice := ""
	if built == "" {
		built = "(devel)"
		advice = "This build did not record its commit. In a clone, use: go install -buildvcs=true ./cmd/sbridge\n"
	}
	_, err := fmt.Fprintf(c.stdout, "sbridge %s (%s, %s/%s, %s kernels, model file version %d)\n%s",
		built, runtime.Version(), runtime.GOOS, runtime.GOARCH, kernel.Name(), modelfile.Version, advice)
	return err
}

// recordedVersion returns the module's version, with the commit if that is known and is not
// part of the version already. It is empty if the go command recorded neither.
func recordedVersion(info *debug.BuildInfo) string {
	built := strings.TrimPrefix(info.Main.Version, "(devel)")
	for _, setting := range info.Settings {
		commit := setting.Value[:min(len(setting.Value), shortHash)]
		if setting.Key == "vcs.revision" && !strings.Contains(built, commit) {
			return strings.TrimSpace(built + " commit " + commit)
		}
	}
	return built
}
