package audit

import (
	"path"
	"slices"
	"strings"
)

// layers lists the folders from the top down. A package is in the layer of the nearest
// folder that holds it, and may import from that layer and those after it.
var layers = [][]string{
	{"cmd", "docs", ".ci"},
	{"cmd/internal"},
	{"potential/theory", "potential/modelfile", "potential/table"},
	{"potential/fit"},
	{"potential/fit/internal"},
	{"potential/distance"},
	{"potential"},
	{"sde", "ou", "opt", "rng", "linalg"},
	{"internal"},
}

// upwardImports are the exceptions: helpers that are built on matrices and random streams.
var upwardImports = map[string][]string{
	"internal/block": {"linalg"},
	"internal/forms": {"linalg"},
	"internal/quad":  {"linalg", "rng"},
}

// layerOf returns the place of a folder in layers, or -1 if it has none.
func layerOf(dir string) int {
	for ; dir != "." && dir != "/"; dir = path.Dir(dir) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, dir) }); i >= 0 {
			return i
		}
	}
	return -1
}

// importsUpward reports whether a file's import is from a higher layer, or either has no
// layer. Tests may import from any.
func importsUpward(file, imported string) bool {
	to, own := strings.CutPrefix(imported, module+"/")
	from := path.Dir(file)
	if !own || strings.HasSuffix(file, "_test.go") || slices.Contains(upwardImports[from], to) {
		return false
	}
	return layerOf(from) < 0 || layerOf(to) < layerOf(from)
}
