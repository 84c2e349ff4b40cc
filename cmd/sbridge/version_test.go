package main

import (
	"runtime/debug"
	"testing"
)

// .ci/install checks the version of real installations.
func TestRecordedVersion(t *testing.T) {
	const pseudo = "v0.0.0-20270104163800-0123456789ab"
	clone := []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}}
	for name, c := range map[string]struct {
		module   string
		settings []debug.BuildSetting
		want     string
	}{
		"the module cache":  {pseudo, nil, pseudo},
		"a changed clone":   {pseudo + "+dirty", clone, pseudo + "+dirty"},
		"a clone at a tag":  {"v1.2.0", clone, "v1.2.0 commit 0123456789ab"},
		"a commit alone":    {"(devel)", clone, "commit 0123456789ab"},
		"with buildvcs off": {"(devel)", nil, ""},
	} {
		if got := recordedVersion(&debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
